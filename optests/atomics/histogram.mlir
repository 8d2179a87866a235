// Lanes and blocks that meet in one cell all count. Masked lanes do not.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 5 2
entry @histogram(%p: tile<ptr<i32>>) {
  //! given %p: 0 0 0 0
  //! want %p: 70 0 100 40
  %bins = constant <i32: [0, 2, 2, 3, 2, 0, 1000000, 1]> : tile<8xi32>
  %mask = constant <i1: [true, true, true, true, true, true, false, false]> : tile<8xi1>
  %weights = constant <i32: [1, 2, 3, 4, 5, 6, 7, 8]> : tile<8xi32>
  %cells_one = reshape %p : tile<ptr<i32>> -> tile<1xptr<i32>>
  %cells_all = broadcast %cells_one : tile<1xptr<i32>> -> tile<8xptr<i32>>
  %cells = offset %cells_all, %bins : tile<8xptr<i32>>, tile<8xi32> -> tile<8xptr<i32>>
  %old, %t = atomic_rmw_tko relaxed device %cells, add, %weights, %mask
    : tile<8xptr<i32>>, tile<8xi32>, tile<8xi1> -> tile<8xi32>, token
  return
}
