// Scratch memory whose address may be shared is still separate for each block.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 3
entry @alloca_global() {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %scratch = alloca num_elem = 4, alignment = 16 global : tile<ptr<i32>>
  %up_one = reshape %scratch : tile<ptr<i32>> -> tile<1xptr<i32>>
  %up_all = broadcast %up_one : tile<1xptr<i32>> -> tile<4xptr<i32>>
  %up_steps = iota : tile<4xi32>
  %up = offset %up_all, %up_steps : tile<4xptr<i32>>, tile<4xi32> -> tile<4xptr<i32>>
  %cell = reshape %x : tile<i32> -> tile<1xi32>
  %ids = broadcast %cell : tile<1xi32> -> tile<4xi32>
  %values = muli %ids, %up_steps : tile<4xi32>
  %t0 = store_ptr_tko weak %up, %values : tile<4xptr<i32>>, tile<4xi32> -> token
  %back = constant <i32: [3, 2, 1, 0]> : tile<4xi32>
  %down = offset %up_all, %back : tile<4xptr<i32>>, tile<4xi32> -> tile<4xptr<i32>>
  %reversed, %t1 = load_ptr_tko weak %down token=%t0 : tile<4xptr<i32>> -> tile<4xi32>, token
  //! want %reversed: 0 0 0 0, 3 2 1 0, 6 4 2 0
  %address = ptr_to_int %scratch : tile<ptr<i32>> -> tile<i64>
  %sixteen = constant <i64: 16> : tile<i64>
  %misalignment = remi %address, %sixteen unsigned : tile<i64>
  //! want %misalignment: 0 0 0
  return
}
