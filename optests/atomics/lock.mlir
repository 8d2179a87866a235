// Blocks take turns under a spin lock to update a cell with plain accesses.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 8
entry @lock(%lock: tile<ptr<i32>>, %total: tile<ptr<i32>>) {
  //! given %lock: 0
  //! given %total: 100
  //! want %total: 128
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %held = loop : token {
    %was, %tried = atomic_cas_tko acquire device %lock, %zero, %one
      : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
    %won = cmpi equal %was, %zero, signed : tile<i32> -> tile<i1>
    if %won {
      break %tried : token
    }
  }
  %sum, %loaded = load_ptr_tko weak %total token=%held : tile<ptr<i32>> -> tile<i32>, token
  %more = addi %sum, %x : tile<i32>
  %stored = store_ptr_tko weak %total, %more token=%loaded : tile<ptr<i32>>, tile<i32> -> token
  %mine, %freed = atomic_rmw_tko release device %lock, xchg, %zero token=%stored
    : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
  return
}
