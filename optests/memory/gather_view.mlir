// Chosen rows or columns. The dense index counts elements, and what lies outside on either side is padding.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<3x5xf32, strides=[5,1]>
!rows = gather_scatter_view<tile=(4x2), padding_value = neg_inf, !tensor, sparse_dim=0>
!columns = gather_scatter_view<tile=(2x4), padding_value = neg_inf, !tensor, sparse_dim=1>

entry @gather_view(%p: tile<ptr<f32>>) {
  //! given %p: 0..4, 10..14, 20..24
  %one = constant <i32: 1> : tile<i32>
  %four = constant <i32: 4> : tile<i32>
  %chosen = constant <i32: [2, 0, -1, 3]> : tile<4xi32>
  %tensor = make_tensor_view %p, shape = [3, 5], strides = [5, 1] : !tensor
  %rows = make_gather_scatter_view %tensor : !rows
  %inner, %inner_done = load_view_tko weak %rows[%chosen, %one]
    : !rows, tile<4xi32>, tile<i32> -> tile<4x2xf32>, token
  //! want %inner: 21 22, 1 2, -inf -inf, -inf -inf
  %edge, %edge_done = load_view_tko weak %rows[%chosen, %four]
    : !rows, tile<4xi32>, tile<i32> -> tile<4x2xf32>, token
  //! want %edge: 24 -inf, 4 -inf, -inf -inf, -inf -inf
  %columns = make_gather_scatter_view %tensor : !columns
  %picked, %picked_done = load_view_tko weak %columns[%one, %chosen]
    : !columns, tile<i32>, tile<4xi32> -> tile<2x4xf32>, token
  //! want %picked: 12 10 -inf 13, 22 20 -inf 23
  return
}
