// An address is a count of bytes, and a pointer may take another pointee.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @pointer_casts(%p: tile<ptr<f32>>) {
  //! given %p: 1 -2 3 4
  %two = constant <i32: 2> : tile<i32>
  %four = constant <i64: 4> : tile<i64>
  %third = offset %p, %two : tile<ptr<f32>>, tile<i32> -> tile<ptr<f32>>
  %start = ptr_to_int %p : tile<ptr<f32>> -> tile<i64>
  %end = ptr_to_int %third : tile<ptr<f32>> -> tile<i64>
  %distance = subi %end, %start : tile<i64>
  //! want %distance: 8
  %address = addi %start, %four : tile<i64>
  %second = int_to_ptr %address : tile<i64> -> tile<ptr<f32>>
  %value, %t0 = load_ptr_tko weak %second : tile<ptr<f32>> -> tile<f32>, token
  //! want %value: -2
  %halves = ptr_to_ptr %p : tile<ptr<f32>> -> tile<ptr<bf16>>
  %each_one = reshape %halves : tile<ptr<bf16>> -> tile<1xptr<bf16>>
  %each_all = broadcast %each_one : tile<1xptr<bf16>> -> tile<8xptr<bf16>>
  %each_steps = iota : tile<8xi32>
  %each = offset %each_all, %each_steps : tile<8xptr<bf16>>, tile<8xi32> -> tile<8xptr<bf16>>
  %high_and_low, %t1 = load_ptr_tko weak %each : tile<8xptr<bf16>> -> tile<8xbf16>, token
  //! want %high_and_low: 0 1 0 -2 0 3 0 4
  return
}
