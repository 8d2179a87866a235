// A leading axis holds independent products.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @batched() {
  %a_f16 = constant <f16: [[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]]]> : tile<2x2x2xf16>
  %b_f16 = constant <f16: [[[1.0, 0.0], [0.0, -1.0]], [[0.0, 2.0], [1.0, 0.0]]]> : tile<2x2x2xf16>
  %acc_f32 = constant <f32: 0.5> : tile<2x2x2xf32>
  %product = mmaf %a_f16, %b_f16, %acc_f32 : tile<2x2x2xf16>, tile<2x2x2xf16>, tile<2x2x2xf32>
  //! want %product: 1.5 -1.5, 3.5 -3.5, 6.5 10.5, 8.5 14.5
  return
}
