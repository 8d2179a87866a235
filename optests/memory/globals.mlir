// A global starts with its value, and keeps what a launch leaves in it.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! launches: 3
global @counter <i32: 5> : tile<1xi32>
global @table alignment = 64 <f16: [1.5, -2.0, 0.25, 8.0]> : tile<4xf16>

entry @globals() {
  %counter = get_global @counter : tile<ptr<i32>>
  %count, %t0 = load_ptr_tko weak %counter : tile<ptr<i32>> -> tile<i32>, token
  //! want %count: 20
  %doubled = addi %count, %count : tile<i32>
  %t1 = store_ptr_tko weak %counter, %doubled token=%t0 : tile<ptr<i32>>, tile<i32> -> token
  %table = get_global @table : tile<ptr<f16>>
  %each_one = reshape %table : tile<ptr<f16>> -> tile<1xptr<f16>>
  %each_all = broadcast %each_one : tile<1xptr<f16>> -> tile<4xptr<f16>>
  %each_steps = iota : tile<4xi32>
  %each = offset %each_all, %each_steps : tile<4xptr<f16>>, tile<4xi32> -> tile<4xptr<f16>>
  %entries, %t2 = load_ptr_tko weak %each : tile<4xptr<f16>> -> tile<4xf16>, token
  //! want %entries: 1.5 -2 0.25 8
  return
}
