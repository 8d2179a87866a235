// From bf16 to each other float type.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @ftof_bf16() {
  %x = constant <bf16: [1.0625, 1.125, 65536.0, -3.39e+38, 8.94e-8, 9.18e-41, 0x7F80, 0x7FC0]> : tile<8xbf16>
  %f32 = ftof %x : tile<8xbf16> -> tile<8xf32>
  //! want %f32: 1.0625 1.125 65536 -3.3895314e+38 8.940697e-08 9.1835e-41 inf nan
  %f64 = ftof %x : tile<8xbf16> -> tile<8xf64>
  //! want %f64:
  //!   1.0625 1.125 65536 -3.3895313892515355e+38 8.940696716308594e-08 9.183549615799121e-41 inf nan
  %f16 = ftof %x : tile<8xbf16> -> tile<8xf16>
  //! want %f16: 1.0625 1.125 inf -inf 1.19e-07 0 inf nan
  %f16_zero = ftof %x rounding<zero> : tile<8xbf16> -> tile<8xf16>
  //! want %f16_zero: 1.0625 1.125 65504 -65504 5.96e-08 0 inf nan
  %tf32 = ftof %x : tile<8xbf16> -> tile<8xtf32>
  //! want %tf32: 1.0625 1.125 65536 -3.3895314e+38 8.940697e-08 9.1835e-41 inf nan
  %f8E4M3FN = ftof %x : tile<8xbf16> -> tile<8xf8E4M3FN>
  //! want %f8E4M3FN: 1 1.125 448 -448 0 0 448 nan
  %f8E5M2 = ftof %x : tile<8xbf16> -> tile<8xf8E5M2>
  //! want %f8E5M2: 1 1 57344 -57344 0 0 57344 nan
  return
}
