// A sum along each axis, and down to a scalar.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @axes() {
  %count = iota : tile<16xi32>
  %x = reshape %count : tile<16xi32> -> tile<2x4x2xi32>
  %along0 = reduce %x dim=0 identities=[0 : i32] : tile<2x4x2xi32> -> tile<4x2xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %c = addi %a, %b : tile<i32>
    yield %c : tile<i32>
  }
  //! want %along0: 8 10, 12 14, 16 18, 20 22
  %along1 = reduce %x dim=1 identities=[0 : i32] : tile<2x4x2xi32> -> tile<2x2xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %c = addi %a, %b : tile<i32>
    yield %c : tile<i32>
  }
  //! want %along1: 12 16, 44 48
  %along2 = reduce %x dim=2 identities=[0 : i32] : tile<2x4x2xi32> -> tile<2x4xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %c = addi %a, %b : tile<i32>
    yield %c : tile<i32>
  }
  //! want %along2: 1 5 9 13, 17 21 25 29
  %total = reduce %count dim=0 identities=[0 : i32] : tile<16xi32> -> tile<i32>
  (%a: tile<i32>, %b: tile<i32>) {
    %c = addi %a, %b : tile<i32>
    yield %c : tile<i32>
  }
  //! want %total: 120
  return
}
