// From tf32 to each other float type.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @ftof_tf32() {
  %x = constant <tf32: [
    1.00390625, 1.01171875, 1.0625, 65536.0, -1.52587890625e-5, -0.0, 0x3FC00, 0x3FE00
  ]> : tile<8xtf32>
  %f32 = ftof %x : tile<8xtf32> -> tile<8xf32>
  //! want %f32: 1.00390625 1.01171875 1.0625 65536 -1.5258789e-05 -0 inf nan
  %f64 = ftof %x : tile<8xtf32> -> tile<8xf64>
  //! want %f64: 1.00390625 1.01171875 1.0625 65536 -1.52587890625e-05 -0 inf nan
  %f16 = ftof %x : tile<8xtf32> -> tile<8xf16>
  //! want %f16: 1.00390625 1.01171875 1.0625 inf -1.526e-05 -0 inf nan
  %f16_zero = ftof %x rounding<zero> : tile<8xtf32> -> tile<8xf16>
  //! want %f16_zero: 1.00390625 1.01171875 1.0625 65504 -1.526e-05 -0 inf nan
  %bf16 = ftof %x : tile<8xtf32> -> tile<8xbf16>
  //! want %bf16: 1 1.015625 1.0625 65536 -1.53e-05 -0 inf nan
  %bf16_zero = ftof %x rounding<zero> : tile<8xtf32> -> tile<8xbf16>
  //! want %bf16_zero: 1 1.0078125 1.0625 65536 -1.53e-05 -0 inf nan
  %f8E4M3FN = ftof %x : tile<8xtf32> -> tile<8xf8E4M3FN>
  //! want %f8E4M3FN: 1 1 1 448 -0 -0 448 nan
  %f8E5M2 = ftof %x : tile<8xtf32> -> tile<8xf8E5M2>
  //! want %f8E5M2: 1 1 1 57344 -1.53e-05 -0 57344 nan
  return
}
