// Infinities and NaNs spread along their row and column.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @special_values() {
  %acc_f32 = constant <f32: [[0.0, 0.0], [0xFF800000, 0.0]]> : tile<2x2xf32>
  %a_f16 = constant <f16: [[0x7C00, 1.0], [2.0, 3.0]]> : tile<2x2xf16>
  %b_f16 = constant <f16: [[1.0, 0.0], [1.0, 1.0]]> : tile<2x2xf16>
  %product = mmaf %a_f16, %b_f16, %acc_f32 : tile<2x2xf16>, tile<2x2xf16>, tile<2x2xf32>
  //! want %product: inf nan, -inf 3
  return
}
