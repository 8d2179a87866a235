// Bytes are little-endian, and narrow elements fill a byte from its low end.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @pack() {
  %x_i32 = constant <i32: [67305985, -2]> : tile<2xi32>
  %bytes_i32 = pack %x_i32 : tile<2xi32> -> tile<8xi8>
  //! want %bytes_i32: 1 2 3 4 -2 -1 -1 -1
  %x_f16 = constant <f16: [1.0, -2.0]> : tile<2xf16>
  %bytes_f16 = pack %x_f16 : tile<2xf16> -> tile<4xi8>
  //! want %bytes_f16: 0 60 0 -64
  %x_f64 = constant <f64: [1.0, -0.0]> : tile<2xf64>
  %bytes_f64 = pack %x_f64 : tile<2xf64> -> tile<16xi8>
  //! want %bytes_f64: 0*6 -16 63 0*7 -128
  %x_i4_wide = constant <i8: [1, 2, -1, -8]> : tile<4xi8>
  %x_i4 = trunci %x_i4_wide : tile<4xi8> -> tile<4xi4>
  %bytes_i4 = pack %x_i4 : tile<4xi4> -> tile<2xi8>
  //! want %bytes_i4: 33 -113
  %x_tf32 = constant <tf32: [1.0009765625, -2.0]> : tile<2xtf32>
  %bytes_tf32 = pack %x_tf32 : tile<2xtf32> -> tile<8xi8>
  //! want %bytes_tf32: 0 32 -128 63 0 0 0 -64

  %bytes = constant <i8: [1, 2, -128, 63, 0, 60, -1, 127]> : tile<8xi8>
  %i4 = unpack %bytes : tile<8xi8> -> tile<16xi4>
  //! want %i4: 1 0 2 0 0 -8 -1 3 0 0 -4 3 -1 -1 -1 7
  %i16 = unpack %bytes : tile<8xi8> -> tile<4xi16>
  //! want %i16: 513 16256 15360 32767
  %bf16 = unpack %bytes : tile<8xi8> -> tile<4xbf16>
  //! want %bf16: 9.48e-38 1 0.0078125 nan
  %f32 = unpack %bytes : tile<8xi8> -> tile<2xf32>
  //! want %f32: 1.0000612 nan
  %i64 = unpack %bytes : tile<8xi8> -> tile<1xi64>
  //! want %i64: 9223156533641085441
  return
}
