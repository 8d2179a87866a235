// Eight i1 make a byte, the first at its low end.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @pack_i1() {
  %x = constant <i1: [
    true, false, false, false, false, false, true, false, true, true, false, false, false, false, false,
    true
  ]> : tile<16xi1>
  %bytes = pack %x : tile<16xi1> -> tile<2xi8>
  //! want %bytes: 65 -125
  %y = constant <i8: [3, -128]> : tile<2xi8>
  %bits = unpack %y : tile<2xi8> -> tile<16xi1>
  //! want %bits: 1 1 0*13 1
  return
}
