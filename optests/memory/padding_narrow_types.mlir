// Views of other element types, and their padding.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!f8E4M3FN_view = partition_view<tile=(4), padding_value = nan, tensor_view<3xf8E4M3FN, strides=[1]>>
!f8E5M2_view = partition_view<tile=(4), padding_value = neg_inf, tensor_view<3xf8E5M2, strides=[1]>>
!i1_view = partition_view<tile=(4), padding_value = zero, tensor_view<3xi1, strides=[1]>>
!i8_view = partition_view<tile=(4), padding_value = zero, tensor_view<3xi8, strides=[1]>>

entry @padding_narrow_types(
  %p_f8E4M3FN: tile<ptr<f8E4M3FN>>, %p_f8E5M2: tile<ptr<f8E5M2>>, %p_i1: tile<ptr<i1>>, %p_i8: tile<ptr<i8>>
) {
  %zero = constant <i32: 0> : tile<i32>

  //! given %p_f8E4M3FN: 1 2 3
  %tensor_f8E4M3FN = make_tensor_view %p_f8E4M3FN, shape = [3], strides = [1]
    : tensor_view<3xf8E4M3FN, strides=[1]>
  %f8E4M3FN_view = make_partition_view %tensor_f8E4M3FN : !f8E4M3FN_view
  %f8E4M3FN, %f8E4M3FN_done = load_view_tko weak %f8E4M3FN_view[%zero]
    : !f8E4M3FN_view, tile<i32> -> tile<4xf8E4M3FN>, token
  //! want %f8E4M3FN: 1 2 3 nan

  //! given %p_f8E5M2: 1 2 3
  %tensor_f8E5M2 = make_tensor_view %p_f8E5M2, shape = [3], strides = [1] : tensor_view<3xf8E5M2, strides=[1]>
  %f8E5M2_view = make_partition_view %tensor_f8E5M2 : !f8E5M2_view
  %f8E5M2, %f8E5M2_done = load_view_tko weak %f8E5M2_view[%zero]
    : !f8E5M2_view, tile<i32> -> tile<4xf8E5M2>, token
  //! want %f8E5M2: 1 2 3 -inf

  //! given %p_i1: 1 0 1
  %tensor_i1 = make_tensor_view %p_i1, shape = [3], strides = [1] : tensor_view<3xi1, strides=[1]>
  %i1_view = make_partition_view %tensor_i1 : !i1_view
  %i1, %i1_done = load_view_tko weak %i1_view[%zero] : !i1_view, tile<i32> -> tile<4xi1>, token
  //! want %i1: 1 0 1 0

  //! given %p_i8: 1 2 3
  %tensor_i8 = make_tensor_view %p_i8, shape = [3], strides = [1] : tensor_view<3xi8, strides=[1]>
  %i8_view = make_partition_view %tensor_i8 : !i8_view
  %i8, %i8_done = load_view_tko weak %i8_view[%zero] : !i8_view, tile<i32> -> tile<4xi8>, token
  //! want %i8: 1 2 3 0
  return
}
