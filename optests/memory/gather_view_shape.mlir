// The index space of a gather/scatter view is the shape of its tensor.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<3x5xf32, strides=[5,1]>
!rows = gather_scatter_view<tile=(4x2), padding_value = neg_inf, !tensor, sparse_dim=0>

entry @gather_view_shape(%p: tile<ptr<f32>>) {
  //! given %p: 0..4, 10..14, 20..24
  %tensor = make_tensor_view %p, shape = [3, 5], strides = [5, 1] : !tensor
  %rows = make_gather_scatter_view %tensor : !rows
  %down, %across = get_index_space_shape %rows : !rows -> tile<i32>
  //! want %down: 3
  //! want %across: 5
  return
}
