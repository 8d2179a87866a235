// Atomic addition rounds to nearest even and keeps subnormals.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @addf_f16(%p: tile<ptr<f16>>) {
  //! given %p: 1 1.001 5.96e-08 9.155e-05 65504 -0 inf 2
  //! want %p: 1 1.002 1.19e-07 3.05e-05 inf -0 nan 0
  %cells_one = reshape %p : tile<ptr<f16>> -> tile<1xptr<f16>>
  %cells_all = broadcast %cells_one : tile<1xptr<f16>> -> tile<8xptr<f16>>
  %cells_steps = iota : tile<8xi32>
  %cells = offset %cells_all, %cells_steps : tile<8xptr<f16>>, tile<8xi32> -> tile<8xptr<f16>>
  %arg = constant <f16: [
    0.0004883, 0.0004883, 5.96e-08, -6.104e-05, 65504.0, -0.0, 0xFC00, -2.0
  ]> : tile<8xf16>
  %old, %t = atomic_rmw_tko relaxed device %cells, addf, %arg
    : tile<8xptr<f16>>, tile<8xf16> -> tile<8xf16>, token
  //! want %old: 1 1.001 5.96e-08 9.155e-05 65504 -0 inf 2
  return
}
