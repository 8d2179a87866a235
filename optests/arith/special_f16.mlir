// The f16 ops that never round, on zeros, infinities and NaNs. The last of %a is a signalling NaN.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @special_f16() {
  %a = constant <f16: [0.0, -0.0, 0x7E00, 5.5, -0.5, 0xFC00, 5.96e-08, 0x7C01]> : tile<8xf16>
  %b = constant <f16: [-0.0, 0.0, 1.0, 0x7E00, 0.375, 0xFC00, 0xFC00, 2.0]> : tile<8xf16>
  %max = maxf %a, %b : tile<8xf16>
  //! want %max: 0 0 1 5.5 0.375 -inf 5.96e-08 2
  %min = minf %a, %b : tile<8xf16>
  //! want %min: -0 -0 1 5.5 -0.5 -inf -inf 2
  %max_nan = maxf %a, %b propagate_nan : tile<8xf16>
  //! want %max_nan: 0 0 nan nan 0.375 -inf 5.96e-08 nan
  %min_nan = minf %a, %b propagate_nan : tile<8xf16>
  //! want %min_nan: -0 -0 nan nan -0.5 -inf -inf nan
  %neg = negf %a : tile<8xf16>
  //! want %neg: -0 0 nan -5.5 0.5 inf -5.96e-08 nan
  %abs = absf %a : tile<8xf16>
  //! want %abs: 0 0 nan 5.5 0.5 inf 5.96e-08 nan
  %ceil = ceil %a : tile<8xf16>
  //! want %ceil: 0 -0 nan 6 -0 -inf 1 nan
  %floor = floor %a : tile<8xf16>
  //! want %floor: 0 -0 nan 5 -1 -inf 0 nan

  %x = constant <f16: [5.5, -5.5, -6.0, 65504.0, 1.0, 0x7C00, 1.0, 6.104e-05]> : tile<8xf16>
  %y = constant <f16: [2.0, 2.0, 3.0, 7.0, 0.0, 2.0, 0x7C00, 1.79e-07]> : tile<8xf16>
  %rem = remf %x, %y : tile<8xf16>
  //! want %rem: 1.5 -1.5 -0 5 nan nan 1 5.96e-08
  return
}
