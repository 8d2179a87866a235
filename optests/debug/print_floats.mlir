// Floats of every width, and the values that are not numbers.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @print_floats() {
  %half = constant <f16: [0.1, 65504.0]> : tile<2xf16>
  %brain = constant <bf16: [0.1, -3.0e38]> : tile<2xbf16>
  %single = constant <f32: [0.1, 1.0e-45]> : tile<2xf32>
  %double = constant <f64: [0.1, 1.0e100]> : tile<2xf64>
  %odd = constant <f32: [-0.0, 0xFF800000, 0x7FC00000, 0xFFC00001]> : tile<4xf32>
  %t0 = print_tko "%f %g\n", %half, %brain : tile<2xf16>, tile<2xbf16> -> token
  %t1 = print_tko "%.10f %e %a\n", %single, %single, %single token=%t0
    : tile<2xf32>, tile<2xf32>, tile<2xf32> -> token
  %t2 = print_tko "%.17g %E %A\n", %double, %double, %double token=%t1
    : tile<2xf64>, tile<2xf64>, tile<2xf64> -> token
  %t3 = print_tko "%f %G %5.1e\n", %odd, %odd, %odd token=%t2 : tile<4xf32>, tile<4xf32>, tile<4xf32> -> token
  //! prints:
  //!   "[0.099976, 65504.000000] [0.100098, -3.00406e+38]\n"
  //!   "[0.1000000015, 0.0000000000] [1.000000e-01, 1.401298e-45] [0x1.99999ap-4, 0x1p-149]\n"
  //!   "[0.10000000000000001, 1e+100] [1.000000E-01, 1.000000E+100] [0X1.999999999999AP-4, 0X1.249AD2594C37DP+332]\n"
  //!   "[-0.000000, -inf, nan, -nan] [-0, -INF, NAN, -NAN] [-0.0e+00,  -inf,   nan,  -nan]\n"
  return
}
