// 1 to any power and anything to the power 0 are 1, for a signalling NaN too.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @signalling_nan() {
  %x_f32 = constant <f32: [1.0, 0x7F800001]> : tile<2xf32>
  %y_f32 = constant <f32: [0x7F800001, 0.0]> : tile<2xf32>
  %pow_f32 = fpowf %x_f32, %y_f32 : tile<2xf32>
  //! want %pow_f32: 1 1
  %x_f64 = constant <f64: [1.0, 0x7FF0000000000001]> : tile<2xf64>
  %y_f64 = constant <f64: [0x7FF0000000000001, 0.0]> : tile<2xf64>
  %pow_f64 = fpowf %x_f64, %y_f64 : tile<2xf64>
  //! want %pow_f64: 1 1
  return
}
