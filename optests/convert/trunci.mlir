// Truncation keeps the low bits, even for i1.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @trunci() {
  %x = constant <i64: [-1, 2, 4294967305, -32904]> : tile<4xi64>
  %i32 = trunci %x : tile<4xi64> -> tile<4xi32>
  //! want %i32: -1 2 9 -32904
  %i16 = trunci %x : tile<4xi64> -> tile<4xi16>
  //! want %i16: -1 2 9 32632
  %i8 = trunci %x : tile<4xi64> -> tile<4xi8>
  //! want %i8: -1 2 9 120
  %i4 = trunci %x : tile<4xi64> -> tile<4xi4>
  //! want %i4: -1 2 -7 -8
  %i1 = trunci %x : tile<4xi64> -> tile<4xi1>
  //! want %i1: 1 0 1 0
  %small = constant <i32: [0, 1, 127, -128]> : tile<4xi32>
  %promised = trunci %small overflow<no_signed_wrap> : tile<4xi32> -> tile<4xi8>
  //! want %promised: 0 1 127 -128
  return
}
