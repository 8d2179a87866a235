// The f32 ops that never round, on zeros, infinities and NaNs. The last of %a is a signalling NaN.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @special_f32() {
  %a = constant <f32: [0.0, -0.0, 0x7FC00000, 5.5, -0.5, 0xFF800000, 1.4e-45, 0x7F800001]> : tile<8xf32>
  %b = constant <f32: [-0.0, 0.0, 1.0, 0x7FC00000, 0.375, 0xFF800000, 0xFF800000, 2.0]> : tile<8xf32>
  %max = maxf %a, %b : tile<8xf32>
  //! want %max: 0 0 1 5.5 0.375 -inf 1.4e-45 2
  %min = minf %a, %b : tile<8xf32>
  //! want %min: -0 -0 1 5.5 -0.5 -inf -inf 2
  %max_nan = maxf %a, %b propagate_nan : tile<8xf32>
  //! want %max_nan: 0 0 nan nan 0.375 -inf 1.4e-45 nan
  %min_nan = minf %a, %b propagate_nan : tile<8xf32>
  //! want %min_nan: -0 -0 nan nan -0.5 -inf -inf nan
  %neg = negf %a : tile<8xf32>
  //! want %neg: -0 0 nan -5.5 0.5 inf -1.4e-45 nan
  %abs = absf %a : tile<8xf32>
  //! want %abs: 0 0 nan 5.5 0.5 inf 1.4e-45 nan
  %ceil = ceil %a : tile<8xf32>
  //! want %ceil: 0 -0 nan 6 -0 -inf 1 nan
  %floor = floor %a : tile<8xf32>
  //! want %floor: 0 -0 nan 5 -1 -inf 0 nan

  %x = constant <f32: [5.5, -5.5, -6.0, 3.4028235e+38, 1.0, 0x7F800000, 1.0, 1.1754944e-38]> : tile<8xf32>
  %y = constant <f32: [2.0, 2.0, 3.0, 7.0, 0.0, 2.0, 0x7F800000, 4.2e-45]> : tile<8xf32>
  %rem = remf %x, %y : tile<8xf32>
  //! want %rem: 1.5 -1.5 -0 0 nan nan 1 2.8e-45
  return
}
