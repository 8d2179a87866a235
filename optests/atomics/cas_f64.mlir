// Floats are compared and exchanged by their bits: a NaN equals itself, and -0 is not 0.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @cas_f64(%p: tile<ptr<f64>>) {
  //! given %p: nan -0 1.5 5e-324
  //! want %p: nan -0 1.5 5e-324
  %expected = constant <f64: [0x7FF8000000000000, 0.0, 1.5, 0.0]> : tile<4xf64>
  %new = constant <f64: [1.0, 2.0, 3.0, 4.0]> : tile<4xf64>
  %cells_one = reshape %p : tile<ptr<f64>> -> tile<1xptr<f64>>
  %cells_all = broadcast %cells_one : tile<1xptr<f64>> -> tile<4xptr<f64>>
  %cells_steps = iota : tile<4xi32>
  %cells = offset %cells_all, %cells_steps : tile<4xptr<f64>>, tile<4xi32> -> tile<4xptr<f64>>
  %old, %t0 = atomic_cas_tko relaxed device %cells, %expected, %new
    : tile<4xptr<f64>>, tile<4xf64> -> tile<4xf64>, token
  //! want %old: nan -0 1.5 5e-324
  %swapped, %t1 = atomic_rmw_tko release tl_blk %cells, xchg, %old token=%t0
    : tile<4xptr<f64>>, tile<4xf64> -> tile<4xf64>, token
  //! want %swapped: 1 -0 3 5e-324
  return
}
