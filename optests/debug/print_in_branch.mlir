// Only the blocks that take a branch print in it, once for each trip of a loop.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 4
entry @print_in_branch() {
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %two = constant <i32: 2> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %chosen = cmpi equal %x, %two, signed : tile<i32> -> tile<i1>
  if %chosen {
    for %i in (%zero to %x, step %one) : tile<i32> {
      %t = print_tko "block %d, trip %d\n", %x, %i : tile<i32>, tile<i32> -> token
    }
  }
  //! prints:
  //!   "block 2, trip 0\n"
  //!   "block 2, trip 1\n"
  return
}
