// An assertion that holds does nothing.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @assert_holds() {
  %x = constant <i32: [1, 2, 3, 4]> : tile<4xi32>
  %zeros = constant <i32: 0> : tile<4xi32>
  %positive = cmpi greater_than %x, %zeros, signed : tile<4xi32> -> tile<4xi1>
  assert %positive, "not positive" : tile<4xi1>
  %after = negi %x : tile<4xi32>
  //! want %after: -1 -2 -3 -4
  return
}
