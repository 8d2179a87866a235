// Counting, up to the limit of the type.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @iota() {
  %i1 = iota : tile<2xi1>
  //! want %i1: 0 1
  %i8 = iota : tile<256xi8>
  //! want %i8: 0..127 -128..-1
  %i16 = iota : tile<8xi16>
  //! want %i16: 0..7
  %i32 = iota : tile<1xi32>
  //! want %i32: 0
  %i64 = iota : tile<8xi64>
  //! want %i64: 0..7
  return
}
