// Trip counts that differ between blocks, none included, with two carried values that swap.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 8
entry @for() {
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %two = constant <i32: 2> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %a, %b = for %i in (%zero to %x, step %one) : tile<i32>
    iter_values(%now = %zero, %next = %one) -> (tile<i32>, tile<i32>) {
    %sum = addi %now, %next : tile<i32>
    continue %next, %sum : tile<i32>, tile<i32>
  }
  //! want %a: 0 1 1 2 3 5 8 13
  %start = constant <i32: -3> : tile<i32>
  %last = for %i in (%start to %x, step %two) : tile<i32> iter_values(%seen = %zero) -> (tile<i32>) {
    continue %i : tile<i32>
  }
  //! want %last: -1 -1 1 1 3 3 5 5
  return
}
