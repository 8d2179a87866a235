// From f16 to each other float type.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @ftof_f16() {
  %x = constant <f16: [1.004, 1.012, 1.0625, 65504.0, 5.96e-08, -0.0, 0xFC00, 0x7E00]> : tile<8xf16>
  %f32 = ftof %x : tile<8xf16> -> tile<8xf32>
  //! want %f32: 1.00390625 1.01171875 1.0625 65504 5.9604645e-08 -0 -inf nan
  %f32_up = ftof %x rounding<positive_inf> : tile<8xf16> -> tile<8xf32>
  //! want %f32_up: 1.00390625 1.01171875 1.0625 65504 5.9604645e-08 -0 -inf nan
  %f64 = ftof %x : tile<8xf16> -> tile<8xf64>
  //! want %f64: 1.00390625 1.01171875 1.0625 65504 5.9604644775390625e-08 -0 -inf nan
  %bf16 = ftof %x : tile<8xf16> -> tile<8xbf16>
  //! want %bf16: 1 1.015625 1.0625 65536 5.96e-08 -0 -inf nan
  %bf16_zero = ftof %x rounding<zero> : tile<8xf16> -> tile<8xbf16>
  //! want %bf16_zero: 1 1.0078125 1.0625 65280 5.96e-08 -0 -inf nan
  %tf32 = ftof %x : tile<8xf16> -> tile<8xtf32>
  //! want %tf32: 1.00390625 1.01171875 1.0625 65504 5.9604645e-08 -0 -inf nan
  %f8E4M3FN = ftof %x : tile<8xf16> -> tile<8xf8E4M3FN>
  //! want %f8E4M3FN: 1 1 1 448 0 -0 -448 nan
  %f8E5M2 = ftof %x : tile<8xf16> -> tile<8xf8E5M2>
  //! want %f8E5M2: 1 1 1 57344 0 -0 -57344 nan
  return
}
