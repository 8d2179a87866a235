// Products are not rounded to the type of the factors, and f32 is not cut down to tf32.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @precision() {
  %acc_f32 = constant <f32: 0.0> : tile<2x2xf32>

  %a_f16 = constant <f16: [[1.001, 0.0], [0.0, 65504.0]]> : tile<2x2xf16>
  %b_f16 = constant <f16: [[1.001, 5.96e-08], [0.0, 65504.0]]> : tile<2x2xf16>
  %product_f16 = mmaf %a_f16, %b_f16, %acc_f32 : tile<2x2xf16>, tile<2x2xf16>, tile<2x2xf32>
  //! want %product_f16: 1.0019541 5.966285e-08, 0 4290774016

  %a_bf16 = constant <bf16: [[1.0078125, 0.0], [0.0, 1.18e-38]]> : tile<2x2xbf16>
  %b_bf16 = constant <bf16: [[1.0078125, 0.0], [0.0, 0.5]]> : tile<2x2xbf16>
  %product_bf16 = mmaf %a_bf16, %b_bf16, %acc_f32 : tile<2x2xbf16>, tile<2x2xbf16>, tile<2x2xf32>
  //! want %product_bf16: 1.015686 0, 0 5.877472e-39

  %a_f32 = constant <f32: [[1.0000001, 0.0], [0.0, 1.4e-45]]> : tile<2x2xf32>
  %b_f32 = constant <f32: [[1.0, 2.0], [0.0, 4.0]]> : tile<2x2xf32>
  %product_f32 = mmaf %a_f32, %b_f32, %acc_f32 : tile<2x2xf32>, tile<2x2xf32>, tile<2x2xf32>
  //! want %product_f32: 1.0000001 2.0000002, 0 5.61e-45
  return
}
