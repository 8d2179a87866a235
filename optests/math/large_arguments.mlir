// Range reduction, and results that overflow or are subnormal.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @large_arguments() {
  %x = constant <f32: [1.0e22, 3.1415927, -1.0e9, 1.5707964]> : tile<4xf32>
  %sin = sin %x : tile<4xf32>
  //! want %sin within 4 ulp: -0.73408157 -8.742278e-08 -0.5458435 1
  %cos = cos %x : tile<4xf32>
  //! want %cos within 4 ulp: 0.67906135 -1 0.83788717 -4.371139e-08
  %tan = tan %x : tile<4xf32>
  //! want %tan within 4 ulp: -1.0810238 8.742278e-08 -0.65145224 -22877334

  %y = constant <f32: [88.7, 89.0, -100.0, -104.0]> : tile<4xf32>
  %exp = exp %y : tile<4xf32>
  //! want %exp within 4 ulp: 3.3259767e+38 inf 3.78e-44 0
  %sinh = sinh %y : tile<4xf32>
  //! want %sinh within 4 ulp: 1.6629883e+38 2.2448066e+38 -inf -inf
  %cosh = cosh %y : tile<4xf32>
  //! want %cosh within 4 ulp: 1.6629883e+38 2.2448066e+38 inf inf
  return
}
