// Scalar parameters of every type.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @parameters(
  %i1: tile<i1>, %i8: tile<i8>, %i16: tile<i16>, %i32: tile<i32>, %i64: tile<i64>, %f16: tile<f16>,
  %bf16: tile<bf16>, %f32: tile<f32>, %f64: tile<f64>, %f8E4M3FN: tile<f8E4M3FN>,
  %f8E5M2: tile<f8E5M2>, %tf32: tile<tf32>
) {
  //! given %i1: 1
  %got_i1 = reshape %i1 : tile<i1> -> tile<1xi1>
  //! want %got_i1: 1
  //! given %i8: -128
  %got_i8 = reshape %i8 : tile<i8> -> tile<1xi8>
  //! want %got_i8: -128
  //! given %i16: -2
  %got_i16 = reshape %i16 : tile<i16> -> tile<1xi16>
  //! want %got_i16: -2
  //! given %i32: 2147483647
  %got_i32 = reshape %i32 : tile<i32> -> tile<1xi32>
  //! want %got_i32: 2147483647
  //! given %i64: -4294967297
  %got_i64 = reshape %i64 : tile<i64> -> tile<1xi64>
  //! want %got_i64: -4294967297
  //! given %f16: 0.1
  %got_f16 = reshape %f16 : tile<f16> -> tile<1xf16>
  //! want %got_f16: 0.1
  //! given %bf16: -0.1
  %got_bf16 = reshape %bf16 : tile<bf16> -> tile<1xbf16>
  //! want %got_bf16: -0.1
  //! given %f32: 1e-45
  %got_f32 = reshape %f32 : tile<f32> -> tile<1xf32>
  //! want %got_f32: 1.4e-45
  //! given %f64: 0.1
  %got_f64 = reshape %f64 : tile<f64> -> tile<1xf64>
  //! want %got_f64: 0.1
  //! given %f8E4M3FN: 448
  %got_f8E4M3FN = reshape %f8E4M3FN : tile<f8E4M3FN> -> tile<1xf8E4M3FN>
  //! want %got_f8E4M3FN: 448
  //! given %f8E5M2: -inf
  %got_f8E5M2 = reshape %f8E5M2 : tile<f8E5M2> -> tile<1xf8E5M2>
  //! want %got_f8E5M2: -inf
  //! given %tf32: 1.5
  %got_tf32 = reshape %tf32 : tile<tf32> -> tile<1xtf32>
  //! want %got_tf32: 1.5
  return
}
