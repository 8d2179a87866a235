// Loads through pointers, with signed offsets of any width, masks and padding. A masked pointer may point
// anywhere.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @gather(%p: tile<ptr<f32>>) {
  //! given %p: 10..17
  %four = constant <i32: 4> : tile<i32>
  %middle = offset %p, %four : tile<ptr<f32>>, tile<i32> -> tile<ptr<f32>>
  %steps = constant <i8: [3, -4, 0, 3]> : tile<4xi8>
  %near_one = reshape %middle : tile<ptr<f32>> -> tile<1xptr<f32>>
  %near_all = broadcast %near_one : tile<1xptr<f32>> -> tile<4xptr<f32>>
  %near = offset %near_all, %steps : tile<4xptr<f32>>, tile<4xi8> -> tile<4xptr<f32>>
  %all, %t0 = load_ptr_tko weak %near : tile<4xptr<f32>> -> tile<4xf32>, token
  //! want %all: 17 10 14 17

  %leaps = constant <i64: [1, 1099511627776, -1, -1099511627776]> : tile<4xi64>
  %far_one = reshape %middle : tile<ptr<f32>> -> tile<1xptr<f32>>
  %far_all = broadcast %far_one : tile<1xptr<f32>> -> tile<4xptr<f32>>
  %far = offset %far_all, %leaps : tile<4xptr<f32>>, tile<4xi64> -> tile<4xptr<f32>>
  %mask = constant <i1: [true, false, true, false]> : tile<4xi1>
  %padding = constant <f32: [-1.0, -2.0, -3.0, 0x7FC00000]> : tile<4xf32>
  %some, %t1 = load_ptr_tko weak %far, %mask, %padding
    : tile<4xptr<f32>>, tile<4xi1>, tile<4xf32> -> tile<4xf32>, token
  //! want %some: 15 -2 13 nan
  return
}
