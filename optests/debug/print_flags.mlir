// Flags, widths and precisions, as in C.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @print_flags() {
  %n = constant <i32: [-7, 0, 42, 255]> : tile<4xi32>
  %letters = constant <i32: [72, 105]> : tile<2xi32>
  %x = constant <f32: [-1.5, 0.125]> : tile<2xf32>
  %t0 = print_tko "%5d %-5d|\n", %n, %n : tile<4xi32>, tile<4xi32> -> token
  %t1 = print_tko "%05d %+d\n", %n, %n token=%t0 : tile<4xi32>, tile<4xi32> -> token
  %t2 = print_tko "% d %.3d\n", %n, %n token=%t1 : tile<4xi32>, tile<4xi32> -> token
  %t3 = print_tko "%#x %#o\n", %n, %n token=%t2 : tile<4xi32>, tile<4xi32> -> token
  %t4 = print_tko "%c %3c\n", %letters, %letters token=%t3 : tile<2xi32>, tile<2xi32> -> token
  %t5 = print_tko "%08.2f %+.0f %#.0f\n", %x, %x, %x token=%t4
    : tile<2xf32>, tile<2xf32>, tile<2xf32> -> token
  %t6 = print_tko "%-10.1e| %#g\n", %x, %x token=%t5 : tile<2xf32>, tile<2xf32> -> token
  //! prints:
  //!   "[   -7,     0,    42,   255] [-7   , 0    , 42   , 255  ]|\n"
  //!   "[-0007, 00000, 00042, 00255] [-7, +0, +42, +255]\n"
  //!   "[-7,  0,  42,  255] [-007, 000, 042, 255]\n"
  //!   "[0xfffffff9, 0, 0x2a, 0xff] [037777777771, 0, 052, 0377]\n"
  //!   "[H, i] [  H,   i]\n"
  //!   "[-0001.50, 00000.12] [-2, +0] [-2., 0.]\n"
  //!   "[-1.5e+00  , 1.2e-01   ]| [-1.50000, 0.125000]\n"
  return
}
