// A scan that is not commutative. The accumulator is the first of each pair, in a reverse scan too.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @recurrence() {
  %gain = constant <i32: 10> : tile<8xi32>
  %input = constant <i32: [1, 2, 3, 4, 5, 6, 7, 8]> : tile<8xi32>
  %scale_on, %state_on = scan %gain, %input dim=0 reverse=false identities=[1 : i32, 0 : i32]
    : tile<8xi32>, tile<8xi32> -> tile<8xi32>, tile<8xi32>
  (%gain_before: tile<i32>, %gain_now: tile<i32>, %before: tile<i32>, %now: tile<i32>) {
    %product = muli %gain_before, %gain_now : tile<i32>
    %carried = muli %before, %gain_now : tile<i32>
    %sum = addi %carried, %now : tile<i32>
    yield %product, %sum : tile<i32>, tile<i32>
  }
  //! want %state_on: 1 12 123 1234 12345 123456 1234567 12345678
  %scale_back, %state_back = scan %gain, %input dim=0 reverse=true identities=[1 : i32, 0 : i32]
    : tile<8xi32>, tile<8xi32> -> tile<8xi32>, tile<8xi32>
  (%gain_before: tile<i32>, %gain_now: tile<i32>, %before: tile<i32>, %now: tile<i32>) {
    %product = muli %gain_before, %gain_now : tile<i32>
    %carried = muli %before, %gain_now : tile<i32>
    %sum = addi %carried, %now : tile<i32>
    yield %product, %sum : tile<i32>, tile<i32>
  }
  //! want %state_back: 87654321 8765432 876543 87654 8765 876 87 8
  return
}
