// A masked lane writes nothing and returns the value that it was to compare with.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @cas_masked(%p: tile<ptr<i64>>) {
  //! given %p: 11..14
  //! want %p: -1 12 13 14
  %mask = constant <i1: [true, true, false, false]> : tile<4xi1>
  %expected = constant <i64: [11, 99, 13, 77]> : tile<4xi64>
  %new = constant <i64: [-1, -2, -3, -4]> : tile<4xi64>
  %cells_one = reshape %p : tile<ptr<i64>> -> tile<1xptr<i64>>
  %cells_all = broadcast %cells_one : tile<1xptr<i64>> -> tile<4xptr<i64>>
  %cells_steps = iota : tile<4xi32>
  %cells = offset %cells_all, %cells_steps : tile<4xptr<i64>>, tile<4xi32> -> tile<4xptr<i64>>
  %old, %t = atomic_cas_tko acq_rel sys %cells, %expected, %new, %mask
    : tile<4xptr<i64>>, tile<4xi64>, tile<4xi1> -> tile<4xi64>, token
  //! want %old: 11 12 13 77
  return
}
