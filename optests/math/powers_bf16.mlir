// Powers and arc tangents in bf16, with the special cases of C. fpowi squares and multiplies, so its bits are
// fixed.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @powers_bf16() {
  %x = constant <bf16: [
    2.0, 1.5, -2.0, -2.0, 0.0, -0.0, -0.0, 1.0, 0x7FC0, -1.0, 0.5, 0xFF80, 0x7F80, -3.0, 0.0, 0.75
  ]> : tile<16xbf16>
  %y = constant <bf16: [
    0.5, -2.5, 3.0, 0.5, 0.0, -1.0, 3.0, 0x7FC0, 0.0, 0x7F80, 0xFF80, 3.0, 0xFF80, 2.0, -0.0, 7.0
  ]> : tile<16xbf16>
  %pow = fpowf %x, %y : tile<16xbf16>
  //! want %pow within 1 ulp: 1.4140625 0.36328125 -8 nan 1 -inf -0 1 1 1 inf -inf 0 9 1 0.134
  %angle = atan2 %x, %y : tile<16xbf16>
  //! want %angle within 1 ulp:
  //!   1.328125 2.59375 -0.59 -1.328125 0 -3.140625 -0 nan nan -0 3.140625 -1.5703125 2.359375 -0.984375
  //!   3.140625 0.107

  %base = constant <bf16: [1.1, -1.1, 0.9, 2.0, -1.0, -0.0, 0x7FC0, 0x7F80]> : tile<8xbf16>
  %n = constant <i32: [31, 7, -64, -128, 2147483647, -3, 0, -2]> : tile<8xi32>
  %powi = fpowi %base, %n : tile<8xbf16>, tile<8xi32>
  //! want %powi: 20 -1.96875 948 0 -1 -inf 1 0
  return
}
