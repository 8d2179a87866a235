// Blocks add overlapping tiles into a strided view.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 3
!tensor = tensor_view<7xf32, strides=[1]>
!view = strided_view<tile=(4), traversal_strides=[2], !tensor>

entry @view_overlap(%p: tile<ptr<f32>>) {
  //! given %p: 0.5*8
  //! want %p: 1.5 10.5 101.5 1010.5 101.5 1010.5 100.5 0.5
  %x, %y, %z = get_tile_block_id : tile<i32>
  %tile = constant <f32: [1.0, 10.0, 100.0, 1000.0]> : tile<4xf32>
  %tensor = make_tensor_view %p, shape = [7], strides = [1] : !tensor
  %view = make_strided_view %tensor : !view
  %t = atomic_red_view_tko relaxed device %view[%x], addf, %tile : tile<4xf32>, !view, tile<i32> -> token
  return
}
