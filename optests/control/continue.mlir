// A `continue` inside an `if` skips the rest of the body, in nested loops.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 4
entry @continue() {
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %four = constant <i32: 4> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %total = for %i in (%zero to %four, step %one) : tile<i32> iter_values(%outer = %zero) -> (tile<i32>) {
    %row = for %j in (%zero to %i, step %one) : tile<i32> iter_values(%inner = %outer) -> (tile<i32>) {
      %skip = cmpi equal %j, %x, signed : tile<i32> -> tile<i1>
      if %skip {
        continue %inner : tile<i32>
      }
      %more = addi %inner, %i : tile<i32>
      continue %more : tile<i32>
    }
    continue %row : tile<i32>
  }
  //! want %total: 8 9 11 14
  return
}
