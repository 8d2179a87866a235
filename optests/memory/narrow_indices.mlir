// A view index is unsigned at any width, and a pointer offset is signed, so a true i1 steps back.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<260xi32, strides=[1]>
!view = strided_view<tile=(2), traversal_strides=[1], !tensor>

entry @narrow_indices(%p: tile<ptr<i32>>) {
  //! given %p: 0..259
  %last = constant <i8: -1> : tile<i8>
  %tensor = make_tensor_view %p, shape = [260], strides = [1] : !tensor
  %view = make_strided_view %tensor : !view
  %tile, %tile_done = load_view_tko weak %view[%last] : !view, tile<i8> -> tile<2xi32>, token
  //! want %tile: 255 256

  %four = constant <i32: 4> : tile<i32>
  %true = constant <i1: true> : tile<i1>
  %fifth = offset %p, %four : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
  %fourth = offset %fifth, %true : tile<ptr<i32>>, tile<i1> -> tile<ptr<i32>>
  %value, %t = load_ptr_tko weak %fourth : tile<ptr<i32>> -> tile<i32>, token
  //! want %value: 3
  return
}
