// Atomic addition rounds to nearest even and keeps subnormals.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @addf_f64(%p: tile<ptr<f64>>) {
  //! given %p: 1 1.0000000000000002 5e-324 3.337610787760802e-308 1.7976931348623157e+308 -0 inf 2
  //! want %p: 1 1.0000000000000004 1e-323 1.1125369292536007e-308 inf -0 nan 0
  %cells_one = reshape %p : tile<ptr<f64>> -> tile<1xptr<f64>>
  %cells_all = broadcast %cells_one : tile<1xptr<f64>> -> tile<8xptr<f64>>
  %cells_steps = iota : tile<8xi32>
  %cells = offset %cells_all, %cells_steps : tile<8xptr<f64>>, tile<8xi32> -> tile<8xptr<f64>>
  %arg = constant <f64: [
    1.1102230246251565e-16, 1.1102230246251565e-16, 5.0e-324, -2.2250738585072014e-308,
    1.7976931348623157e+308, -0.0, 0xFFF0000000000000, -2.0
  ]> : tile<8xf64>
  %old, %t = atomic_rmw_tko relaxed device %cells, addf, %arg
    : tile<8xptr<f64>>, tile<8xf64> -> tile<8xf64>, token
  //! want %old: 1 1.0000000000000002 5e-324 3.337610787760802e-308 1.7976931348623157e+308 -0 inf 2
  return
}
