// A store through a transposing view.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<3x5xi32, strides=[5,1]>
!view = partition_view<tile=(4x2), !tensor, dim_map=[1, 0]>

entry @dim_map_store(%p: tile<ptr<i32>>) {
  //! given %p: 0*5, 0*5, 0*5
  //! want %p: 0 0 0 0 0, 0 0 0 0 0, 1 3 5 7 0
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %tile = constant <i32: [[1, 2], [3, 4], [5, 6], [7, 8]]> : tile<4x2xi32>
  %tensor = make_tensor_view %p, shape = [3, 5], strides = [5, 1] : !tensor
  %view = make_partition_view %tensor : !view
  %t = store_view_tko weak %tile, %view[%zero, %one] : tile<4x2xi32>, !view, tile<i32> -> token
  return
}
