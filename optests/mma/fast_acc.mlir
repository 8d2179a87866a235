// `fast_acc` may lose precision, which these sums do not need.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @fast_acc() {
  %acc_f32 = constant <f32: [[100.0, 200.0], [-0.5, 0.0]]> : tile<2x2xf32>
  %a_f8E4M3FN = constant <f8E4M3FN: [[1.0, 2.0, -3.0, 0.5], [4.0, 0.0, 1.5, -1.0]]> : tile<2x4xf8E4M3FN>
  %b_f8E4M3FN = constant <f8E4M3FN: [[1.0, -1.0], [2.0, 0.25], [0.0, 3.0], [-2.0, 8.0]]> : tile<4x2xf8E4M3FN>
  %product = mmaf %a_f8E4M3FN, %b_f8E4M3FN, %acc_f32 fast_acc
    : tile<2x4xf8E4M3FN>, tile<4x2xf8E4M3FN>, tile<2x2xf32>
  //! want %product: 104 194.5, 5.5 -7.5
  return
}
