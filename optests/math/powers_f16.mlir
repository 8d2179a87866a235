// Powers and arc tangents in f16, with the special cases of C. fpowi squares and multiplies, so its bits are
// fixed.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @powers_f16() {
  %x = constant <f16: [
    2.0, 1.5, -2.0, -2.0, 0.0, -0.0, -0.0, 1.0, 0x7E00, -1.0, 0.5, 0xFC00, 0x7C00, -3.0, 0.0, 0.75
  ]> : tile<16xf16>
  %y = constant <f16: [
    0.5, -2.5, 3.0, 0.5, 0.0, -1.0, 3.0, 0x7E00, 0.0, 0x7C00, 0xFC00, 3.0, 0xFC00, 2.0, -0.0, 7.0
  ]> : tile<16xf16>
  %pow = fpowf %x, %y : tile<16xf16>
  //! want %pow within 1 ulp: 1.4140625 0.3628 -8 nan 1 -inf -0 1 1 1 inf -inf 0 9 1 0.1335
  %angle = atan2 %x, %y : tile<16xf16>
  //! want %angle within 1 ulp:
  //!   1.326 2.6015625 -0.588 -1.326 0 -3.140625 -0 nan nan -0 3.140625 -1.5703125 2.35546875 -0.983
  //!   3.140625 0.10675

  %base = constant <f16: [1.1, -1.1, 0.9, 2.0, -1.0, -0.0, 0x7E00, 0x7C00]> : tile<8xf16>
  %n = constant <i32: [31, 7, -64, -128, 2147483647, -3, 0, -2]> : tile<8xi32>
  %powi = fpowi %base, %n : tile<8xf16>, tile<8xi32>
  //! want %powi: 18.984375 -1.944 854 0 -1 -inf 1 0
  return
}
