// Towards zero, for values that fit.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @ftoi() {
  %x_f16 = constant <f16: [0.75, -0.75, 2.5, -100.5]> : tile<4xf16>
  %positive_f16 = constant <f16: [0.75, 1.5, 200.0, 255.0]> : tile<4xf16>
  %signed_f16 = ftoi %x_f16 signed : tile<4xf16> -> tile<4xi8>
  //! want %signed_f16: 0 0 2 -100
  %unsigned_f16 = ftoi %positive_f16 unsigned : tile<4xf16> -> tile<4xi8>
  //! want %unsigned_f16: 0 1 -56 -1

  %x_bf16 = constant <bf16: [0.75, -0.75, 2.5, -100.5]> : tile<4xbf16>
  %positive_bf16 = constant <bf16: [0.75, 1.5, 200.0, 255.0]> : tile<4xbf16>
  %signed_bf16 = ftoi %x_bf16 signed : tile<4xbf16> -> tile<4xi16>
  //! want %signed_bf16: 0 0 2 -100
  %unsigned_bf16 = ftoi %positive_bf16 unsigned : tile<4xbf16> -> tile<4xi16>
  //! want %unsigned_bf16: 0 1 200 255

  %x_f32 = constant <f32: [0.75, -0.75, 2.5, -100.5]> : tile<4xf32>
  %positive_f32 = constant <f32: [0.75, 1.5, 200.0, 255.0]> : tile<4xf32>
  %signed_f32 = ftoi %x_f32 signed : tile<4xf32> -> tile<4xi32>
  //! want %signed_f32: 0 0 2 -100
  %unsigned_f32 = ftoi %positive_f32 unsigned : tile<4xf32> -> tile<4xi32>
  //! want %unsigned_f32: 0 1 200 255

  %x_f64 = constant <f64: [0.75, -0.75, 2.5, -100.5]> : tile<4xf64>
  %positive_f64 = constant <f64: [0.75, 1.5, 200.0, 255.0]> : tile<4xf64>
  %signed_f64 = ftoi %x_f64 signed : tile<4xf64> -> tile<4xi64>
  //! want %signed_f64: 0 0 2 -100
  %unsigned_f64 = ftoi %positive_f64 unsigned : tile<4xf64> -> tile<4xi64>
  //! want %unsigned_f64: 0 1 200 255

  %x_tf32 = constant <tf32: [0.75, -0.75, 2.5, -100.5]> : tile<4xtf32>
  %positive_tf32 = constant <tf32: [0.75, 1.5, 200.0, 255.0]> : tile<4xtf32>
  %signed_tf32 = ftoi %x_tf32 signed : tile<4xtf32> -> tile<4xi32>
  //! want %signed_tf32: 0 0 2 -100
  %unsigned_tf32 = ftoi %positive_tf32 unsigned : tile<4xtf32> -> tile<4xi32>
  //! want %unsigned_tf32: 0 1 200 255

  %x_f8 = constant <f8E4M3FN: [0.75, -1.5, 448.0, -448.0]> : tile<4xf8E4M3FN>
  %signed_f8 = ftoi %x_f8 signed : tile<4xf8E4M3FN> -> tile<4xi16>
  //! want %signed_f8: 0 -1 448 -448
  return
}
