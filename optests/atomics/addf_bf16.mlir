// Atomic addition rounds to nearest even and keeps subnormals.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @addf_bf16(%p: tile<ptr<bf16>>) {
  //! given %p: 1 1.0078125 9.18e-41 1.76e-38 3.39e+38 -0 inf 2
  //! want %p: 1 1.015625 1.84e-40 5.88e-39 inf -0 nan 0
  %cells_one = reshape %p : tile<ptr<bf16>> -> tile<1xptr<bf16>>
  %cells_all = broadcast %cells_one : tile<1xptr<bf16>> -> tile<8xptr<bf16>>
  %cells_steps = iota : tile<8xi32>
  %cells = offset %cells_all, %cells_steps : tile<8xptr<bf16>>, tile<8xi32> -> tile<8xptr<bf16>>
  %arg = constant <bf16: [
    0.00390625, 0.00390625, 9.18e-41, -1.18e-38, 3.39e+38, -0.0, 0xFF80, -2.0
  ]> : tile<8xbf16>
  %old, %t = atomic_rmw_tko relaxed device %cells, addf, %arg
    : tile<8xptr<bf16>>, tile<8xbf16> -> tile<8xbf16>, token
  //! want %old: 1 1.0078125 9.18e-41 1.76e-38 3.39e+38 -0 inf 2
  return
}
