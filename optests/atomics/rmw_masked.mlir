// A masked lane changes nothing, and what it returns is undefined.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @rmw_masked(%p: tile<ptr<i32>>) {
  //! given %p: 11..14
  //! want %p: 16 12 20 14
  %mask = constant <i1: [true, false, true, false]> : tile<4xi1>
  %arg = constant <i32: [5, 6, 7, 8]> : tile<4xi32>
  %none = constant <i32: -1> : tile<4xi32>
  %cells_one = reshape %p : tile<ptr<i32>> -> tile<1xptr<i32>>
  %cells_all = broadcast %cells_one : tile<1xptr<i32>> -> tile<4xptr<i32>>
  %cells_steps = iota : tile<4xi32>
  %cells = offset %cells_all, %cells_steps : tile<4xptr<i32>>, tile<4xi32> -> tile<4xptr<i32>>
  %old, %t = atomic_rmw_tko relaxed device %cells, add, %arg, %mask
    : tile<4xptr<i32>>, tile<4xi32>, tile<4xi1> -> tile<4xi32>, token
  %defined = select %mask, %old, %none : tile<4xi1>, tile<4xi32>
  //! want %defined: 11 -1 13 -1
  return
}
