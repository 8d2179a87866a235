// Without a padding value, what overhangs or is masked is undefined, and storing it is a bug.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! checked: undefined-value
!tensor = tensor_view<3xf32, strides=[1]>
!view = partition_view<tile=(4), !tensor>

entry @no_padding(%p: tile<ptr<f32>>) {
  //! given %p: 1 2 3
  %zero = constant <i32: 0> : tile<i32>
  %tensor = make_tensor_view %p, shape = [3], strides = [1] : !tensor
  %view = make_partition_view %tensor : !view
  %tile, %tile_done = load_view_tko weak %view[%zero] : !view, tile<i32> -> tile<4xf32>, token
  //! want %tile: 1 2 3 ?
  %each_one = reshape %p : tile<ptr<f32>> -> tile<1xptr<f32>>
  %each_all = broadcast %each_one : tile<1xptr<f32>> -> tile<4xptr<f32>>
  %each_steps = iota : tile<4xi32>
  %each = offset %each_all, %each_steps : tile<4xptr<f32>>, tile<4xi32> -> tile<4xptr<f32>>
  %mask = constant <i1: [true, true, true, false]> : tile<4xi1>
  %gathered, %t = load_ptr_tko weak %each, %mask : tile<4xptr<f32>>, tile<4xi1> -> tile<4xf32>, token
  //! want %gathered: 1 2 3 ?
  return
}
