// From the narrow integers. A true i1 is -1 when signed.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @itof_narrow() {
  %x_i1 = constant <i1: [false, true, true, false]> : tile<4xi1>
  %signed_i1 = itof %x_i1 signed : tile<4xi1> -> tile<4xf32>
  //! want %signed_i1: 0 -1 -1 0
  %unsigned_i1 = itof %x_i1 unsigned : tile<4xi1> -> tile<4xf32>
  //! want %unsigned_i1: 0 1 1 0

  %x_i8 = constant <i8: [-128, -1, 127, 19]> : tile<4xi8>
  %signed_i8 = itof %x_i8 signed : tile<4xi8> -> tile<4xf8E4M3FN>
  //! want %signed_i8: -128 -1 128 20
  %unsigned_i8 = itof %x_i8 unsigned : tile<4xi8> -> tile<4xf8E4M3FN>
  //! want %unsigned_i8: 128 256 128 20

  %x_i16 = constant <i16: [-32768, -1, 2049, 2051]> : tile<4xi16>
  %signed_i16 = itof %x_i16 signed : tile<4xi16> -> tile<4xf16>
  //! want %signed_i16: -32768 -1 2048 2052
  %unsigned_i16 = itof %x_i16 unsigned : tile<4xi16> -> tile<4xf16>
  //! want %unsigned_i16: 32768 inf 2048 2052
  return
}
