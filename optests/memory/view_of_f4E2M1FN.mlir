// Two f4E2M1FN elements share a byte, the first in its low half.
//! format: 1
//! reference: worked out from the specification
//! no-gpu: tileiras refuses this type for sm_90
!tensor = tensor_view<2x8xf4E2M1FN, strides=[8,1]>
!view = partition_view<tile=(2x4), !tensor>

entry @view_of_f4E2M1FN(%p: tile<ptr<f4E2M1FN>>) {
  //! given %p: 0 0.5 1 1.5 2 3 4 6, -0 -0.5 -1 -1.5 -2 -3 -4 -6
  //! want %p: 2 3 4 6 2 3 4 6, -2 -3 -4 -6 -2 -3 -4 -6
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %tensor = make_tensor_view %p, shape = [2, 8], strides = [8, 1] : !tensor
  %view = make_partition_view %tensor : !view
  %tile, %loaded = load_view_tko weak %view[%zero, %one] : !view, tile<i32> -> tile<2x4xf4E2M1FN>, token
  %stored = store_view_tko weak %tile, %view[%zero, %zero] : tile<2x4xf4E2M1FN>, !view, tile<i32> -> token
  %flat = reshape %tile : tile<2x4xf4E2M1FN> -> tile<8xf4E2M1FN>
  %bytes = pack %flat : tile<8xf4E2M1FN> -> tile<4xi8>
  //! want %bytes: 84 118 -36 -2
  return
}
