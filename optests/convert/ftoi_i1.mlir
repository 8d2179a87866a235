// To i1 the card tests for non-zero. For tf32 and the 8-bit formats it tests the bits, so -0 is true.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @ftoi_i1() {
  %x_f32 = constant <f32: [0.0, -0.0, 0.5, -1.0, 2.0, 0x7FC00000, 256.0, 1.0]> : tile<8xf32>
  %from_f32 = ftoi %x_f32 unsigned : tile<8xf32> -> tile<8xi1>
  //! want %from_f32: 0 0 1*6
  %x_f16 = constant <f16: [0.0, -0.0, 0.5, -1.0, 2.0, 0x7E00, 256.0, 1.0]> : tile<8xf16>
  %from_f16 = ftoi %x_f16 unsigned : tile<8xf16> -> tile<8xi1>
  //! want %from_f16: 0 0 1*6
  %x_tf32 = constant <tf32: [0.0, -0.0, 0.5, -1.0, 2.0, 0x3FE00, 256.0, 1.0]> : tile<8xtf32>
  %from_tf32 = ftoi %x_tf32 unsigned : tile<8xtf32> -> tile<8xi1>
  //! want %from_tf32: 0 1*7
  %x_f8E4M3FN = constant <f8E4M3FN: [0.0, -0.0, 0.5, -1.0, 2.0, 0x7F, 256.0, 1.0]> : tile<8xf8E4M3FN>
  %from_f8E4M3FN = ftoi %x_f8E4M3FN unsigned : tile<8xf8E4M3FN> -> tile<8xi1>
  //! want %from_f8E4M3FN: 0 1*7
  return
}
