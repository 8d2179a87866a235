// The dense index is unsigned, so -1 lies far beyond the end and the whole tile is padding.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<3x5xf32, strides=[5,1]>
!rows = gather_scatter_view<tile=(4x2), padding_value = neg_inf, !tensor, sparse_dim=0>

entry @gather_view_before_start(%p: tile<ptr<f32>>) {
  //! given %p: 0..4, 10..14, 20..24
  %before = constant <i32: -1> : tile<i32>
  %chosen = constant <i32: [2, 0, 1, 1]> : tile<4xi32>
  %tensor = make_tensor_view %p, shape = [3, 5], strides = [5, 1] : !tensor
  %rows = make_gather_scatter_view %tensor : !rows
  %tile, %tile_done = load_view_tko weak %rows[%chosen, %before]
    : !rows, tile<4xi32>, tile<i32> -> tile<4x2xf32>, token
  //! want %tile: -inf -inf, -inf -inf, -inf -inf, -inf -inf
  return
}
