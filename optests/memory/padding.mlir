// Every padding value, on the tile that overhangs both edges.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<3x5xf32, strides=[5,1]>
!zero = partition_view<tile=(2x4), padding_value = zero, !tensor>
!neg_zero = partition_view<tile=(2x4), padding_value = neg_zero, !tensor>
!nan = partition_view<tile=(2x4), padding_value = nan, !tensor>
!pos_inf = partition_view<tile=(2x4), padding_value = pos_inf, !tensor>
!neg_inf = partition_view<tile=(2x4), padding_value = neg_inf, !tensor>

entry @padding(%p: tile<ptr<f32>>) {
  //! given %p: 0..4, 10..14, 20..24
  %one = constant <i32: 1> : tile<i32>
  %tensor = make_tensor_view %p, shape = [3, 5], strides = [5, 1] : !tensor
  %zero = make_partition_view %tensor : !zero
  %with_zero, %with_zero_done = load_view_tko weak %zero[%one, %one]
    : !zero, tile<i32> -> tile<2x4xf32>, token
  //! want %with_zero: 24 0 0 0, 0 0 0 0
  %neg_zero = make_partition_view %tensor : !neg_zero
  %with_neg_zero, %with_neg_zero_done = load_view_tko weak %neg_zero[%one, %one]
    : !neg_zero, tile<i32> -> tile<2x4xf32>, token
  //! want %with_neg_zero: 24 -0 -0 -0, -0 -0 -0 -0
  %nan = make_partition_view %tensor : !nan
  %with_nan, %with_nan_done = load_view_tko weak %nan[%one, %one] : !nan, tile<i32> -> tile<2x4xf32>, token
  //! want %with_nan: 24 nan nan nan, nan nan nan nan
  %pos_inf = make_partition_view %tensor : !pos_inf
  %with_pos_inf, %with_pos_inf_done = load_view_tko weak %pos_inf[%one, %one]
    : !pos_inf, tile<i32> -> tile<2x4xf32>, token
  //! want %with_pos_inf: 24 inf inf inf, inf inf inf inf
  %neg_inf = make_partition_view %tensor : !neg_inf
  %with_neg_inf, %with_neg_inf_done = load_view_tko weak %neg_inf[%one, %one]
    : !neg_inf, tile<i32> -> tile<2x4xf32>, token
  //! want %with_neg_inf: 24 -inf -inf -inf, -inf -inf -inf -inf
  return
}
