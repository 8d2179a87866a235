// A scalar has no brackets, and a tile has a pair for each axis.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @print_shapes() {
  %scalar = constant <i32: 7> : tile<i32>
  %single = constant <i32: 7> : tile<1xi32>
  %matrix = constant <i32: [[1, 2], [3, 4]]> : tile<2x2xi32>
  %cube = constant <i32: [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]> : tile<2x2x2xi32>
  %t0 = print_tko "%d %d\n", %scalar, %single : tile<i32>, tile<1xi32> -> token
  %t1 = print_tko "%d\n", %matrix token=%t0 : tile<2x2xi32> -> token
  %t2 = print_tko "%2d\n", %cube token=%t1 : tile<2x2x2xi32> -> token
  //! prints:
  //!   "7 [7]\n"
  //!   "[[1, 2], [3, 4]]\n"
  //!   "[[[ 1,  2], [ 3,  4]], [[ 5,  6], [ 7,  8]]]\n"
  return
}
