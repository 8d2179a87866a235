// Atomic addition rounds to nearest even and, in f32 alone, flushes subnormals.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @addf_f32(%p: tile<ptr<f32>>) {
  //! given %p: 1 1.0000001 1.4e-45 1.7632415e-38 3.4028235e+38 -0 inf 2
  //! want %p: 1 1.0000002 0 0 inf -0 nan 0
  %cells_one = reshape %p : tile<ptr<f32>> -> tile<1xptr<f32>>
  %cells_all = broadcast %cells_one : tile<1xptr<f32>> -> tile<8xptr<f32>>
  %cells_steps = iota : tile<8xi32>
  %cells = offset %cells_all, %cells_steps : tile<8xptr<f32>>, tile<8xi32> -> tile<8xptr<f32>>
  %arg = constant <f32: [
    5.9604645e-08, 5.9604645e-08, 1.4e-45, -1.1754944e-38, 3.4028235e+38, -0.0, 0xFF800000, -2.0
  ]> : tile<8xf32>
  %old, %t = atomic_rmw_tko relaxed device %cells, addf, %arg
    : tile<8xptr<f32>>, tile<8xf32> -> tile<8xf32>, token
  //! want %old: 1 1.0000001 1.4e-45 1.7632415e-38 3.4028235e+38 -0 inf 2
  return
}
