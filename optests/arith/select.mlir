// Selection keeps the bits of what it selects.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @select() {
  %pick = constant <i1: [true, false, false, true]> : tile<4xi1>

  %a_f32 = constant <f32: [-0.0, 1.0, 2.0, 0x7F800001]> : tile<4xf32>
  %b_f32 = constant <f32: [3.0, 0x7F800000, -0.0, 4.0]> : tile<4xf32>
  %chosen_f32 = select %pick, %a_f32, %b_f32 : tile<4xi1>, tile<4xf32>
  //! want %chosen_f32: 0x80000000 0x7f800000 0x80000000 0x7f800001

  %a_i1 = constant <i1: [true, true, false, false]> : tile<4xi1>
  %b_i1 = constant <i1: [false, false, true, true]> : tile<4xi1>
  %chosen_i1 = select %pick, %a_i1, %b_i1 : tile<4xi1>, tile<4xi1>
  //! want %chosen_i1: 1 0 1 0

  %a_i64 = constant <i64: [1, 2, 3, 4]> : tile<4xi64>
  %b_i64 = constant <i64: [-4, -3, -2, -1]> : tile<4xi64>
  %chosen_i64 = select %pick, %a_i64, %b_i64 : tile<4xi1>, tile<4xi64>
  //! want %chosen_i64: 1 -3 -2 4

  %a_f8E5M2 = constant <f8E5M2: [1.0, 2.0, 3.0, 0x7C]> : tile<4xf8E5M2>
  %b_f8E5M2 = constant <f8E5M2: [-1.0, -2.0, -3.0, -4.0]> : tile<4xf8E5M2>
  %chosen_f8E5M2 = select %pick, %a_f8E5M2, %b_f8E5M2 : tile<4xi1>, tile<4xf8E5M2>
  //! want %chosen_f8E5M2: 1 -2 -3 inf
  return
}
