// Integers of every width. Narrow ones are sign-extended to an int first.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @print_integers() {
  %flags = constant <i1: [true, false]> : tile<2xi1>
  %bytes = constant <i8: [-1, 65]> : tile<2xi8>
  %shorts = constant <i16: [-2, 300]> : tile<2xi16>
  %ints = constant <i32: [-3, 255]> : tile<2xi32>
  %longs = constant <i64: [-4, 4294967301]> : tile<2xi64>
  %t0 = print_tko "%d %u\n", %flags, %flags : tile<2xi1>, tile<2xi1> -> token
  %t1 = print_tko "%d %u %x\n", %bytes, %bytes, %bytes token=%t0 : tile<2xi8>, tile<2xi8>, tile<2xi8> -> token
  %t2 = print_tko "%i %u\n", %shorts, %shorts token=%t1 : tile<2xi16>, tile<2xi16> -> token
  %t3 = print_tko "%d %u %X %o\n", %ints, %ints, %ints, %ints token=%t2
    : tile<2xi32>, tile<2xi32>, tile<2xi32>, tile<2xi32> -> token
  %t4 = print_tko "%lld %llu %llx\n", %longs, %longs, %longs token=%t3
    : tile<2xi64>, tile<2xi64>, tile<2xi64> -> token
  //! prints:
  //!   "[1, 0] [1, 0]\n"
  //!   "[-1, 65] [4294967295, 65] [ffffffff, 41]\n"
  //!   "[-2, 300] [4294967294, 300]\n"
  //!   "[-3, 255] [4294967293, 255] [FFFFFFFD, FF] [37777777775, 377]\n"
  //!   "[-4, 4294967301] [18446744073709551612, 4294967301] [fffffffffffffffc, 100000005]\n"
  return
}
