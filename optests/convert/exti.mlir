// Sign and zero extension, from every width.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @exti() {
  %x_i1 = constant <i1: [false, true, true, false]> : tile<4xi1>
  %signed_i1 = exti %x_i1 signed : tile<4xi1> -> tile<4xi32>
  //! want %signed_i1: 0 -1 -1 0
  %unsigned_i1 = exti %x_i1 unsigned : tile<4xi1> -> tile<4xi32>
  //! want %unsigned_i1: 0 1 1 0

  %x_i4_wide = constant <i8: [-8, -1, 7, 5]> : tile<4xi8>
  %x_i4 = trunci %x_i4_wide : tile<4xi8> -> tile<4xi4>
  %signed_i4 = exti %x_i4 signed : tile<4xi4> -> tile<4xi8>
  //! want %signed_i4: -8 -1 7 5
  %unsigned_i4 = exti %x_i4 unsigned : tile<4xi4> -> tile<4xi8>
  //! want %unsigned_i4: 8 15 7 5

  %x_i8 = constant <i8: [-128, -1, 127, 5]> : tile<4xi8>
  %signed_i8 = exti %x_i8 signed : tile<4xi8> -> tile<4xi16>
  //! want %signed_i8: -128 -1 127 5
  %unsigned_i8 = exti %x_i8 unsigned : tile<4xi8> -> tile<4xi16>
  //! want %unsigned_i8: 128 255 127 5

  %x_i16 = constant <i16: [-32768, -1, 32767, 5]> : tile<4xi16>
  %signed_i16 = exti %x_i16 signed : tile<4xi16> -> tile<4xi64>
  //! want %signed_i16: -32768 -1 32767 5
  %unsigned_i16 = exti %x_i16 unsigned : tile<4xi16> -> tile<4xi64>
  //! want %unsigned_i16: 32768 65535 32767 5

  %x_i32 = constant <i32: [-2147483648, -1, 2147483647, 5]> : tile<4xi32>
  %signed_i32 = exti %x_i32 signed : tile<4xi32> -> tile<4xi64>
  //! want %signed_i32: -2147483648 -1 2147483647 5
  %unsigned_i32 = exti %x_i32 unsigned : tile<4xi32> -> tile<4xi64>
  //! want %unsigned_i32: 2147483648 4294967295 2147483647 5
  return
}
