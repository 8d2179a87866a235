// Bodies that wrap, that read their operands as unsigned, and that work on i1.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @integers() {
  %x = constant <i8: [[100, 100, -3, 7], [1, 2, 3, 4]]> : tile<2x4xi8>
  %product = reduce %x dim=1 identities=[1 : i8] : tile<2x4xi8> -> tile<2xi8>
  (%a: tile<i8>, %b: tile<i8>) {
    %c = muli %a, %b : tile<i8>
    yield %c : tile<i8>
  }
  //! want %product: -80 24
  %largest = reduce %x dim=1 identities=[0 : i8] : tile<2x4xi8> -> tile<2xi8>
  (%a: tile<i8>, %b: tile<i8>) {
    %c = maxi %a, %b unsigned : tile<i8>
    yield %c : tile<i8>
  }
  //! want %largest: -3 4
  %flags = constant <i1: [[true, false, true, true], [true, true, true, true]]> : tile<2x4xi1>
  %all = reduce %flags dim=1 identities=[true] : tile<2x4xi1> -> tile<2xi1>
  (%a: tile<i1>, %b: tile<i1>) {
    %c = andi %a, %b : tile<i1>
    yield %c : tile<i1>
  }
  //! want %all: 0 1
  return
}
