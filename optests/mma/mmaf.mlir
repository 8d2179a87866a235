// Every pair of factor and accumulator types, on numbers whose sums are exact in any order.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @mmaf() {
  %acc_f16 = constant <f16: [[100.0, 200.0], [-0.5, 0.0]]> : tile<2x2xf16>
  %acc_f32 = constant <f32: [[100.0, 200.0], [-0.5, 0.0]]> : tile<2x2xf32>
  %acc_f64 = constant <f64: [[100.0, 200.0], [-0.5, 0.0]]> : tile<2x2xf64>

  %a_f16 = constant <f16: [[1.0, 2.0, -3.0, 0.5], [4.0, 0.0, 1.5, -1.0]]> : tile<2x4xf16>
  %b_f16 = constant <f16: [[1.0, -1.0], [2.0, 0.25], [0.0, 3.0], [-2.0, 8.0]]> : tile<4x2xf16>
  %f16_into_f16 = mmaf %a_f16, %b_f16, %acc_f16 : tile<2x4xf16>, tile<4x2xf16>, tile<2x2xf16>
  //! want %f16_into_f16: 104 194.5, 5.5 -7.5
  %f16_into_f32 = mmaf %a_f16, %b_f16, %acc_f32 : tile<2x4xf16>, tile<4x2xf16>, tile<2x2xf32>
  //! want %f16_into_f32: 104 194.5, 5.5 -7.5

  %a_bf16 = constant <bf16: [[1.0, 2.0, -3.0, 0.5], [4.0, 0.0, 1.5, -1.0]]> : tile<2x4xbf16>
  %b_bf16 = constant <bf16: [[1.0, -1.0], [2.0, 0.25], [0.0, 3.0], [-2.0, 8.0]]> : tile<4x2xbf16>
  %bf16_into_f32 = mmaf %a_bf16, %b_bf16, %acc_f32 : tile<2x4xbf16>, tile<4x2xbf16>, tile<2x2xf32>
  //! want %bf16_into_f32: 104 194.5, 5.5 -7.5

  %a_tf32 = constant <tf32: [[1.0, 2.0, -3.0, 0.5], [4.0, 0.0, 1.5, -1.0]]> : tile<2x4xtf32>
  %b_tf32 = constant <tf32: [[1.0, -1.0], [2.0, 0.25], [0.0, 3.0], [-2.0, 8.0]]> : tile<4x2xtf32>
  %tf32_into_f32 = mmaf %a_tf32, %b_tf32, %acc_f32 : tile<2x4xtf32>, tile<4x2xtf32>, tile<2x2xf32>
  //! want %tf32_into_f32: 104 194.5, 5.5 -7.5

  %a_f32 = constant <f32: [[1.0, 2.0, -3.0, 0.5], [4.0, 0.0, 1.5, -1.0]]> : tile<2x4xf32>
  %b_f32 = constant <f32: [[1.0, -1.0], [2.0, 0.25], [0.0, 3.0], [-2.0, 8.0]]> : tile<4x2xf32>
  %f32_into_f32 = mmaf %a_f32, %b_f32, %acc_f32 : tile<2x4xf32>, tile<4x2xf32>, tile<2x2xf32>
  //! want %f32_into_f32: 104 194.5, 5.5 -7.5

  %a_f64 = constant <f64: [[1.0, 2.0, -3.0, 0.5], [4.0, 0.0, 1.5, -1.0]]> : tile<2x4xf64>
  %b_f64 = constant <f64: [[1.0, -1.0], [2.0, 0.25], [0.0, 3.0], [-2.0, 8.0]]> : tile<4x2xf64>
  %f64_into_f64 = mmaf %a_f64, %b_f64, %acc_f64 : tile<2x4xf64>, tile<4x2xf64>, tile<2x2xf64>
  //! want %f64_into_f64: 104 194.5, 5.5 -7.5

  %a_f8E4M3FN = constant <f8E4M3FN: [[1.0, 2.0, -3.0, 0.5], [4.0, 0.0, 1.5, -1.0]]> : tile<2x4xf8E4M3FN>
  %b_f8E4M3FN = constant <f8E4M3FN: [[1.0, -1.0], [2.0, 0.25], [0.0, 3.0], [-2.0, 8.0]]> : tile<4x2xf8E4M3FN>
  %f8E4M3FN_into_f16 = mmaf %a_f8E4M3FN, %b_f8E4M3FN, %acc_f16
    : tile<2x4xf8E4M3FN>, tile<4x2xf8E4M3FN>, tile<2x2xf16>
  //! want %f8E4M3FN_into_f16: 104 194.5, 5.5 -7.5
  %f8E4M3FN_into_f32 = mmaf %a_f8E4M3FN, %b_f8E4M3FN, %acc_f32
    : tile<2x4xf8E4M3FN>, tile<4x2xf8E4M3FN>, tile<2x2xf32>
  //! want %f8E4M3FN_into_f32: 104 194.5, 5.5 -7.5

  %a_f8E5M2 = constant <f8E5M2: [[1.0, 2.0, -3.0, 0.5], [4.0, 0.0, 1.5, -1.0]]> : tile<2x4xf8E5M2>
  %b_f8E5M2 = constant <f8E5M2: [[1.0, -1.0], [2.0, 0.25], [0.0, 3.0], [-2.0, 8.0]]> : tile<4x2xf8E5M2>
  %f8E5M2_into_f16 = mmaf %a_f8E5M2, %b_f8E5M2, %acc_f16 : tile<2x4xf8E5M2>, tile<4x2xf8E5M2>, tile<2x2xf16>
  //! want %f8E5M2_into_f16: 104 194.5, 5.5 -7.5
  %f8E5M2_into_f32 = mmaf %a_f8E5M2, %b_f8E5M2, %acc_f32 : tile<2x4xf8E5M2>, tile<4x2xf8E5M2>, tile<2x2xf32>
  //! want %f8E5M2_into_f32: 104 194.5, 5.5 -7.5
  return
}
