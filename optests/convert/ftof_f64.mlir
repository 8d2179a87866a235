// From f64 with one rounding. The first five lie just above a tie, which going through f32 would hide.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @ftof_f64() {
  %x = constant <f64: [
    1.0004882812509095, 1.0039062500009095, 1.0625000000009095, 1.1250000000009095, 1.0000000596046457,
    -0.1, 1.0e39, -1.0e300, 1.0e-46, -1.0e-320, 7.1e-46, 65519.999, -0.0, 0x7FF0000000000000,
    0xFFF0000000000000, 0x7FF8000000000000
  ]> : tile<16xf64>
  %f32 = ftof %x : tile<16xf64> -> tile<16xf32>
  //! want %f32: 1.0004883 1.00390625 1.0625 1.125 1.0000001 -0.1 inf -inf 0 -0 1.4e-45 65520 -0 inf -inf nan
  %f32_zero = ftof %x rounding<zero> : tile<16xf64> -> tile<16xf32>
  //! want %f32_zero:
  //!   1.0004883 1.00390625 1.0625 1.125 1 -0.099999994 3.4028235e+38 -3.4028235e+38 0 -0 0 65519.996 -0 inf
  //!   -inf nan
  %f32_down = ftof %x rounding<negative_inf> : tile<16xf64> -> tile<16xf32>
  //! want %f32_down:
  //!   1.0004883 1.00390625 1.0625 1.125 1 -0.1 3.4028235e+38 -inf 0 -1.4e-45 0 65519.996 -0 inf -inf nan
  %f32_up = ftof %x rounding<positive_inf> : tile<16xf64> -> tile<16xf32>
  //! want %f32_up:
  //!   1.0004884 1.0039064 1.0625001 1.1250001 1.0000001 -0.099999994 inf -3.4028235e+38 1.4e-45 -0 1.4e-45
  //!   65520 -0 inf -inf nan
  %f16 = ftof %x : tile<16xf64> -> tile<16xf16>
  //! want %f16: 1.001 1.00390625 1.0625 1.125 1 -0.1 inf -inf 0 -0 0 65504 -0 inf -inf nan
  %f16_zero = ftof %x rounding<zero> : tile<16xf64> -> tile<16xf16>
  //! want %f16_zero: 1 1.00390625 1.0625 1.125 1 -0.1 65504 -65504 0 -0 0 65504 -0 inf -inf nan
  %bf16 = ftof %x : tile<16xf64> -> tile<16xbf16>
  //! want %bf16: 1 1.0078125 1.0625 1.125 1 -0.1 inf -inf 0 -0 0 65536 -0 inf -inf nan
  %bf16_zero = ftof %x rounding<zero> : tile<16xf64> -> tile<16xbf16>
  //! want %bf16_zero: 1 1 1.0625 1.125 1 -0.0996 3.39e+38 -3.39e+38 0 -0 0 65280 -0 inf -inf nan
  %tf32 = ftof %x : tile<16xf64> -> tile<16xtf32>
  //! want %tf32: 1.0009766 1.00390625 1.0625 1.125 1 -0.099975586 inf -inf 0 -0 0 65504 -0 inf -inf nan
  %tf32_zero = ftof %x rounding<zero> : tile<16xf64> -> tile<16xtf32>
  //! want %tf32_zero:
  //!   1 1.00390625 1.0625 1.125 1 -0.099975586 3.4011621e+38 -3.4011621e+38 0 -0 0 65504 -0 inf -inf nan
  %f8E4M3FN = ftof %x : tile<16xf64> -> tile<16xf8E4M3FN>
  //! want %f8E4M3FN: 1 1 1.125 1.125 1 -0.1015625 448 -448 0 -0 0 448 -0 448 -448 nan
  %f8E5M2 = ftof %x : tile<16xf64> -> tile<16xf8E5M2>
  //! want %f8E5M2: 1 1 1 1.25 1 -0.09375 57344 -57344 0 -0 0 57344 -0 57344 -57344 nan
  return
}
