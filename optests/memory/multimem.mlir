// A multimem load and store.
//! format: 1
//! reference: worked out for a group of one device, where a reduction over the group is the value itself
//! no-gpu: multicast pointers need sm_100
!tensor = tensor_view<8xf32, strides=[1], #cuda_tile.ptr_attr<multicast>>
!view = partition_view<tile=(4), !tensor>

entry @multimem(%p: tile<ptr<f32, <multicast>>>) {
  //! given %p: 1..8
  //! want %p: 5..8 5..8
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %tensor = make_tensor_view %p, shape = [8], strides = [1] : tile<ptr<f32, <multicast>>> -> !tensor
  %view = make_partition_view %tensor : !view
  %tile, %loaded = multimem_load_reduce_view_tko weak %view[%one] : !view, tile<i32> -> tile<4xf32>, token
  //! want %tile: 5..8
  %stored = multimem_store_view_tko weak %view, %tile[%zero] : !view, tile<4xf32>, tile<i32> -> token
  return
}
