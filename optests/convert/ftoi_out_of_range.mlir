// Undefined by the specification. The card clamps, but to 16 bits for an i8, and NaN sets the sign bit where
// either type has 64 bits.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! checked: undefined-behavior
entry @ftoi_out_of_range() {
  %x = constant <f32: [
    133.0, -200.5, 300.0, 70000.0, 2147483648.0, -1.0e19, 0x7F800000, 0x7FC00000
  ]> : tile<8xf32>
  %i8_signed = ftoi %x signed : tile<8xf32> -> tile<8xi8>
  //! want %i8_signed: -123 56 44 -1 -1 0 -1 0
  %i8_unsigned = ftoi %x unsigned : tile<8xf32> -> tile<8xi8>
  //! want %i8_unsigned: -123 0 44 -1 -1 0 -1 0
  %i16_signed = ftoi %x signed : tile<8xf32> -> tile<8xi16>
  //! want %i16_signed: 133 -200 300 32767 32767 -32768 32767 0
  %i16_unsigned = ftoi %x unsigned : tile<8xf32> -> tile<8xi16>
  //! want %i16_unsigned: 133 0 300 -1 -1 0 -1 0
  %i32_signed = ftoi %x signed : tile<8xf32> -> tile<8xi32>
  //! want %i32_signed: 133 -200 300 70000 2147483647 -2147483648 2147483647 0
  %i32_unsigned = ftoi %x unsigned : tile<8xf32> -> tile<8xi32>
  //! want %i32_unsigned: 133 0 300 70000 -2147483648 0 -1 0
  %i64_signed = ftoi %x signed : tile<8xf32> -> tile<8xi64>
  //! want %i64_signed:
  //!   133 -200 300 70000 2147483648 -9223372036854775808 9223372036854775807 -9223372036854775808
  %i64_unsigned = ftoi %x unsigned : tile<8xf32> -> tile<8xi64>
  //! want %i64_unsigned: 133 0 300 70000 2147483648 0 -1 -9223372036854775808

  %wide = constant <f64: [2147483647.5, -2147483649.0, 1.0e300, 0x7FF8000000000000]> : tile<4xf64>
  %i8_from_f64 = ftoi %wide signed : tile<4xf64> -> tile<4xi8>
  //! want %i8_from_f64: -1 0 -1 0
  %i16_from_f64 = ftoi %wide signed : tile<4xf64> -> tile<4xi16>
  //! want %i16_from_f64: 32767 -32768 32767 -32768
  %i32_from_f64 = ftoi %wide signed : tile<4xf64> -> tile<4xi32>
  //! want %i32_from_f64: 2147483647 -2147483648 2147483647 -2147483648
  %i64_from_f64 = ftoi %wide signed : tile<4xf64> -> tile<4xi64>
  //! want %i64_from_f64: 2147483647 -2147483649 9223372036854775807 -9223372036854775808
  return
}
