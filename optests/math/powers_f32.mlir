// Powers and arc tangents in f32, with the special cases of C. fpowi squares and multiplies, so its bits are
// fixed.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @powers_f32() {
  %x = constant <f32: [
    2.0, 1.5, -2.0, -2.0, 0.0, -0.0, -0.0, 1.0, 0x7FC00000, -1.0, 0.5, 0xFF800000, 0x7F800000, -3.0, 0.0,
    0.75
  ]> : tile<16xf32>
  %y = constant <f32: [
    0.5, -2.5, 3.0, 0.5, 0.0, -1.0, 3.0, 0x7FC00000, 0.0, 0x7F800000, 0xFF800000, 3.0, 0xFF800000, 2.0,
    -0.0, 7.0
  ]> : tile<16xf32>
  %pow = fpowf %x, %y : tile<16xf32>
  //! want %pow within 4 ulp: 1.4142135 0.36288738 -8 nan 1 -inf -0 1 1 1 inf -inf 0 9 1 0.13348389
  %angle = atan2 %x, %y : tile<16xf32>
  //! want %angle within 4 ulp:
  //!   1.3258177 2.6011732 -0.58800256 -1.3258177 0 -3.1415927 -0 nan nan -0 3.1415927 -1.5707964 2.3561945
  //!   -0.98279375 3.1415927 0.10673568

  %base = constant <f32: [1.1, -1.1, 0.9, 2.0, -1.0, -0.0, 0x7FC00000, 0x7F800000]> : tile<8xf32>
  %n = constant <i32: [31, 7, -64, -128, 2147483647, -3, 0, -2]> : tile<8xi32>
  %powi = fpowi %base, %n : tile<8xf32>, tile<8xi32>
  //! want %powi: 19.194357 -1.9487174 848.1648 0 -1 -inf 1 0
  return
}
