// Powers and arc tangents in f64, with the special cases of C. fpowi squares and multiplies, so its bits are
// fixed.
//! format: 1
//! gpu: NVIDIA H100 80GB HBM3 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @powers_f64() {
  %x = constant <f64: [
    2.0, 1.5, -2.0, -2.0, 0.0, -0.0, -0.0, 1.0, 0x7FF8000000000000, -1.0, 0.5, 0xFFF0000000000000,
    0x7FF0000000000000, -3.0, 0.0, 0.75
  ]> : tile<16xf64>
  %y = constant <f64: [
    0.5, -2.5, 3.0, 0.5, 0.0, -1.0, 3.0, 0x7FF8000000000000, 0.0, 0x7FF0000000000000, 0xFFF0000000000000,
    3.0, 0xFFF0000000000000, 2.0, -0.0, 7.0
  ]> : tile<16xf64>
  %pow = fpowf %x, %y : tile<16xf64>
  //! want %pow within 4 ulp:
  //!   1.414213562373095 0.36288736930121157 -8 nan 1 -inf -0 1 1 1 inf -inf 0 9 1 0.13348388671875
  %angle = atan2 %x, %y : tile<16xf64>
  //! want %angle within 4 ulp:
  //!   1.3258176636680323 2.601173153319209 -0.5880026035475675 -1.3258176636680323 0 -3.141592653589793 -0
  //!   nan nan -0 3.141592653589793 -1.5707963267948966 2.356194490192345 -0.982793723247329
  //!   3.141592653589793 0.10673567264913564

  %base = constant <f64: [
    1.1, -1.1, 0.9, 2.0, -1.0, -0.0, 0x7FF8000000000000, 0x7FF0000000000000
  ]> : tile<8xf64>
  %n = constant <i32: [31, 7, -64, -128, 2147483647, -3, 0, -2]> : tile<8xi32>
  %powi = fpowi %base, %n : tile<8xf64>, tile<8xi32>
  //! want %powi: 19.19434249577509 -1.9487171000000012 848.1631423210525 2.938735877055719e-39 -1 -inf 1 0
  return
}
