// Pointers as data: addresses are written to a table, read back in another order, and followed.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @pointer_table(%data: tile<ptr<f32>>, %table: tile<ptr<i64>>) {
  //! given %data: 10..13
  //! given %table: 0*4
  %items_one = reshape %data : tile<ptr<f32>> -> tile<1xptr<f32>>
  %items_all = broadcast %items_one : tile<1xptr<f32>> -> tile<4xptr<f32>>
  %items_steps = iota : tile<4xi32>
  %items = offset %items_all, %items_steps : tile<4xptr<f32>>, tile<4xi32> -> tile<4xptr<f32>>
  %addresses = ptr_to_int %items : tile<4xptr<f32>> -> tile<4xi64>
  %slots_one = reshape %table : tile<ptr<i64>> -> tile<1xptr<i64>>
  %slots_all = broadcast %slots_one : tile<1xptr<i64>> -> tile<4xptr<i64>>
  %slots_steps = iota : tile<4xi32>
  %slots = offset %slots_all, %slots_steps : tile<4xptr<i64>>, tile<4xi32> -> tile<4xptr<i64>>
  %t0 = store_ptr_tko weak %slots, %addresses : tile<4xptr<i64>>, tile<4xi64> -> token
  %order = constant <i32: [2, 0, 3, 1]> : tile<4xi32>
  %shuffled_one = reshape %table : tile<ptr<i64>> -> tile<1xptr<i64>>
  %shuffled_all = broadcast %shuffled_one : tile<1xptr<i64>> -> tile<4xptr<i64>>
  %shuffled = offset %shuffled_all, %order : tile<4xptr<i64>>, tile<4xi32> -> tile<4xptr<i64>>
  %found, %t1 = load_ptr_tko weak %shuffled token=%t0 : tile<4xptr<i64>> -> tile<4xi64>, token
  %pointers = int_to_ptr %found : tile<4xi64> -> tile<4xptr<f32>>
  %values, %t2 = load_ptr_tko weak %pointers : tile<4xptr<f32>> -> tile<4xf32>, token
  //! want %values: 12 10 13 11
  // Addresses differ from run to run, so the table is wiped.
  %zeros = constant <i64: 0> : tile<4xi64>
  %t3 = store_ptr_tko weak %slots, %zeros token=%t1 : tile<4xptr<i64>>, tile<4xi64> -> token
  return
}
