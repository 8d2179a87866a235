// Conversions that are narrower than their operand, pointers, and the long form of %f.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @print_c_types() {
  %n = constant <i32: [-4, 70000]> : tile<2xi32>
  %address = constant <i64: [0, 4096]> : tile<2xi64>
  %x = constant <f64: [1.5, 2.0]> : tile<2xf64>
  %t0 = print_tko "%hd\n", %n : tile<2xi32> -> token
  %t1 = print_tko "%p %ld\n", %address, %address token=%t0 : tile<2xi64>, tile<2xi64> -> token
  %t2 = print_tko "%lf\n", %x token=%t1 : tile<2xf64> -> token
  //! prints:
  //!   "[-4, 4464]\n"
  //!   "[(nil), 0x1000] [0, 4096]\n"
  //!   "[1.500000, 2.000000]\n"
  return
}
