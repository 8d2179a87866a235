// Blocks take different branches, nested and with several results.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 6
entry @if() {
  %one = constant <i32: 1> : tile<i32>
  %two = constant <i32: 2> : tile<i32>
  %ten = constant <i32: 10> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %odd = trunci %x : tile<i32> -> tile<i1>
  %value, %path = if %odd -> (tile<i32>, tile<i32>) {
    %late = cmpi greater_than %x, %two, signed : tile<i32> -> tile<i1>
    %inner = if %late -> (tile<i32>) {
      %product = muli %x, %ten : tile<i32>
      yield %product : tile<i32>
    } else {
      yield %ten : tile<i32>
    }
    yield %inner, %one : tile<i32>, tile<i32>
  } else {
    %negated = negi %x : tile<i32>
    yield %negated, %two : tile<i32>, tile<i32>
  }
  //! want %value: 0 10 -2 30 -4 50
  //! want %path: 2 1 2 1 2 1
  return
}
