// Tiles that overlap along one axis and leave gaps along the other. An index counts traversal strides.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<3x5xf32, strides=[5,1]>
!view = strided_view<tile=(2x2), traversal_strides=[1,3], padding_value = nan, !tensor>
!turned = strided_view<tile=(4x2), traversal_strides=[2,1], padding_value = nan, !tensor, dim_map=[1, 0]>

entry @strided_view(%p: tile<ptr<f32>>) {
  //! given %p: 0..4, 10..14, 20..24
  %one = constant <i32: 1> : tile<i32>
  %tensor = make_tensor_view %p, shape = [3, 5], strides = [5, 1] : !tensor
  %view = make_strided_view %tensor : !view
  %tile, %tile_done = load_view_tko weak %view[%one, %one] : !view, tile<i32> -> tile<2x2xf32>, token
  //! want %tile: 13 14, 23 24
  %down, %across = get_index_space_shape %view : !view -> tile<i32>
  //! want %down: 3
  //! want %across: 2

  %turned = make_strided_view %tensor : !turned
  %turned_tile, %turned_tile_done = load_view_tko weak %turned[%one, %one]
    : !turned, tile<i32> -> tile<4x2xf32>, token
  //! want %turned_tile: 12 22, 13 23, 14 24, nan nan
  %first, %second = get_index_space_shape %turned : !turned -> tile<i32>
  //! want %first: 3
  //! want %second: 3
  return
}
