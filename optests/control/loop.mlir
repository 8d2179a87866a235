// Collatz steps from each block's number. The result of a loop need not have a carried type.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 9
entry @loop() {
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %three = constant <i32: 3> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %start = addi %x, %one : tile<i32>
  %steps = loop iter_values(%n = %start, %count = %zero) : tile<i32>, tile<i32> -> tile<f32> {
    %done = cmpi equal %n, %one, signed : tile<i32> -> tile<i1>
    if %done {
      %result = itof %count signed : tile<i32> -> tile<f32>
      break %result : tile<f32>
    }
    %counted = addi %count, %one : tile<i32>
    %odd = trunci %n : tile<i32> -> tile<i1>
    if %odd {
      %tripled = muli %n, %three : tile<i32>
      %next = addi %tripled, %one : tile<i32>
      continue %next, %counted : tile<i32>, tile<i32>
    }
    %half = shri %n, %one unsigned : tile<i32>
    continue %half, %counted : tile<i32>, tile<i32>
  }
  //! want %steps: 0 1 7 2 5 8 16 3 19
  return
}
