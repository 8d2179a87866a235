// The formats that C lacks print as the numbers they are.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @print_narrow_floats() {
  %e4 = constant <f8E4M3FN: [0.125, -448.0]> : tile<2xf8E4M3FN>
  %e5 = constant <f8E5M2: [0x7C, 1.25]> : tile<2xf8E5M2>
  %tf = constant <tf32: [1.5, -2.0]> : tile<2xtf32>
  %t0 = print_tko "%f %f %f\n", %e4, %e5, %tf : tile<2xf8E4M3FN>, tile<2xf8E5M2>, tile<2xtf32> -> token
  //! prints: "[0.125000, -448.000000] [inf, 1.250000] [1.500000, -2.000000]\n"
  return
}
