// Stores that leave gaps, the last cut off by the edge.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 3
!tensor = tensor_view<7xi32, strides=[1]>
!view = strided_view<tile=(2), traversal_strides=[3], !tensor>

entry @strided_store(%p: tile<ptr<i32>>) {
  //! given %p: 0*8
  //! want %p: 1 2 0 1 2 0 1 0
  %x, %y, %z = get_tile_block_id : tile<i32>
  %tile = constant <i32: [1, 2]> : tile<2xi32>
  %tensor = make_tensor_view %p, shape = [7], strides = [1] : !tensor
  %view = make_strided_view %tensor : !view
  %t = store_view_tko weak %tile, %view[%x] : tile<2xi32>, !view, tile<i32> -> token
  return
}
