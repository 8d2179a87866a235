// Tile axis i runs along tensor axis dim_map[i], for indices and the index space too. This map is not its own
// inverse.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<2x3x5xi32, strides=[15,5,1]>
!view = partition_view<tile=(4x2x2), padding_value = zero, !tensor, dim_map=[2, 0, 1]>

entry @dim_map(%p: tile<ptr<i32>>) {
  //! given %p: 0..29
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %tensor = make_tensor_view %p, shape = [2, 3, 5], strides = [15, 5, 1] : !tensor
  %view = make_partition_view %tensor : !view
  %tile, %tile_done = load_view_tko weak %view[%one, %zero, %one] : !view, tile<i32> -> tile<4x2x2xi32>, token
  //! want %tile: 14 0, 29 0, 0 0, 0 0, 0 0, 0 0, 0 0, 0 0
  %first, %second, %third = get_index_space_shape %view : !view -> tile<i32>
  //! want %first: 2
  //! want %second: 1
  //! want %third: 2
  return
}
