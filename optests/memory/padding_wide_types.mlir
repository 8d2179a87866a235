// Views of other element types, and their padding.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!f16_view = partition_view<tile=(4), padding_value = neg_inf, tensor_view<3xf16, strides=[1]>>
!bf16_view = partition_view<tile=(4), padding_value = nan, tensor_view<3xbf16, strides=[1]>>
!tf32_view = partition_view<tile=(4), padding_value = zero, tensor_view<3xtf32, strides=[1]>>
!f64_view = partition_view<tile=(4), padding_value = neg_zero, tensor_view<3xf64, strides=[1]>>

entry @padding_wide_types(
  %p_f16: tile<ptr<f16>>, %p_bf16: tile<ptr<bf16>>, %p_tf32: tile<ptr<tf32>>, %p_f64: tile<ptr<f64>>
) {
  %zero = constant <i32: 0> : tile<i32>

  //! given %p_f16: 1 2 3
  %tensor_f16 = make_tensor_view %p_f16, shape = [3], strides = [1] : tensor_view<3xf16, strides=[1]>
  %f16_view = make_partition_view %tensor_f16 : !f16_view
  %f16, %f16_done = load_view_tko weak %f16_view[%zero] : !f16_view, tile<i32> -> tile<4xf16>, token
  //! want %f16: 1 2 3 -inf

  //! given %p_bf16: 1 2 3
  %tensor_bf16 = make_tensor_view %p_bf16, shape = [3], strides = [1] : tensor_view<3xbf16, strides=[1]>
  %bf16_view = make_partition_view %tensor_bf16 : !bf16_view
  %bf16, %bf16_done = load_view_tko weak %bf16_view[%zero] : !bf16_view, tile<i32> -> tile<4xbf16>, token
  //! want %bf16: 1 2 3 nan

  //! given %p_tf32: 1 2 3
  %tensor_tf32 = make_tensor_view %p_tf32, shape = [3], strides = [1] : tensor_view<3xtf32, strides=[1]>
  %tf32_view = make_partition_view %tensor_tf32 : !tf32_view
  %tf32, %tf32_done = load_view_tko weak %tf32_view[%zero] : !tf32_view, tile<i32> -> tile<4xtf32>, token
  //! want %tf32: 1 2 3 0

  //! given %p_f64: 1 2 3
  %tensor_f64 = make_tensor_view %p_f64, shape = [3], strides = [1] : tensor_view<3xf64, strides=[1]>
  %f64_view = make_partition_view %tensor_f64 : !f64_view
  %f64, %f64_done = load_view_tko weak %f64_view[%zero] : !f64_view, tile<i32> -> tile<4xf64>, token
  //! want %f64: 1 2 3 -0
  return
}
