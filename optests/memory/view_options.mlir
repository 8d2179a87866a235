// Hints, a promise to stay in bounds, memory orders and narrow indices change no result.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<2x8xi32, strides=[8,1]>
!view = partition_view<tile=(2x4), !tensor>

entry @view_options(%p: tile<ptr<i32>>) {
  //! given %p: 0..7, 10..17
  //! want %p: 4 5 6 7 4 5 6 7, 14 15 16 17 14 15 16 17
  %zero = constant <i8: 0> : tile<i8>
  %one = constant <i8: 1> : tile<i8>
  %tensor = make_tensor_view %p, shape = [2, 8], strides = [8, 1] : !tensor
  %view = make_partition_view %tensor : !view
  %tile, %loaded = load_view_tko acquire device %view[%zero, %one] inbounds = [true, true]
    : !view, tile<i8> -> tile<2x4xi32>, token
  %stored = store_view_tko weak %tile, %view[%zero, %zero] token = %loaded
    optimization_hints = <sm_90 = {allow_tma = false, latency = 3}> : tile<2x4xi32>, !view, tile<i8> -> token
  return
}
