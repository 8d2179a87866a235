// Bits survive, those of a signalling NaN included.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @bitcast() {
  %x_f32 = constant <f32: [1.0, -0.0, 0x7F800000, 0x7F800001]> : tile<4xf32>
  %f32_as_i32 = bitcast %x_f32 : tile<4xf32> -> tile<4xi32>
  //! want %f32_as_i32: 1065353216 -2147483648 2139095040 2139095041

  %x_f16 = constant <f16: [1.0, -0.0, 0x7C00, 0x7C01]> : tile<4xf16>
  %f16_as_i16 = bitcast %x_f16 : tile<4xf16> -> tile<4xi16>
  //! want %f16_as_i16: 15360 -32768 31744 31745
  %f16_as_bf16 = bitcast %x_f16 : tile<4xf16> -> tile<4xbf16>
  //! want %f16_as_bf16: 0.0078125 -0 2.66e+36 2.68e+36

  %x_i64 = constant <i64: [4607182418800017408, 1, -1, 0]> : tile<4xi64>
  %i64_as_f64 = bitcast %x_i64 : tile<4xi64> -> tile<4xf64>
  //! want %i64_as_f64: 1 5e-324 nan 0

  %x_i8 = constant <i8: [56, 126, -128, 124]> : tile<4xi8>
  %i8_as_f8E4M3FN = bitcast %x_i8 : tile<4xi8> -> tile<4xf8E4M3FN>
  //! want %i8_as_f8E4M3FN: 1 448 -0 384
  %i8_as_f8E5M2 = bitcast %x_i8 : tile<4xi8> -> tile<4xf8E5M2>
  //! want %i8_as_f8E5M2: 0.5 nan -0 inf
  return
}
