// The bf16 ops that never round, on zeros, infinities and NaNs. The last of %a is a signalling NaN.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @special_bf16() {
  %a = constant <bf16: [0.0, -0.0, 0x7FC0, 5.5, -0.5, 0xFF80, 9.18e-41, 0x7F81]> : tile<8xbf16>
  %b = constant <bf16: [-0.0, 0.0, 1.0, 0x7FC0, 0.375, 0xFF80, 0xFF80, 2.0]> : tile<8xbf16>
  %max = maxf %a, %b : tile<8xbf16>
  //! want %max: 0 0 1 5.5 0.375 -inf 9.18e-41 2
  %min = minf %a, %b : tile<8xbf16>
  //! want %min: -0 -0 1 5.5 -0.5 -inf -inf 2
  %max_nan = maxf %a, %b propagate_nan : tile<8xbf16>
  //! want %max_nan: 0 0 nan nan 0.375 -inf 9.18e-41 nan
  %min_nan = minf %a, %b propagate_nan : tile<8xbf16>
  //! want %min_nan: -0 -0 nan nan -0.5 -inf -inf nan
  %neg = negf %a : tile<8xbf16>
  //! want %neg: -0 0 nan -5.5 0.5 inf -9.18e-41 nan
  %abs = absf %a : tile<8xbf16>
  //! want %abs: 0 0 nan 5.5 0.5 inf 9.18e-41 nan
  %ceil = ceil %a : tile<8xbf16>
  //! want %ceil: 0 -0 nan 6 -0 -inf 1 nan
  %floor = floor %a : tile<8xbf16>
  //! want %floor: 0 -0 nan 5 -1 -inf 0 nan

  %x = constant <bf16: [5.5, -5.5, -6.0, 3.39e+38, 1.0, 0x7F80, 1.0, 1.18e-38]> : tile<8xbf16>
  %y = constant <bf16: [2.0, 2.0, 3.0, 7.0, 0.0, 2.0, 0x7F80, 2.76e-40]> : tile<8xbf16>
  %rem = remf %x, %y : tile<8xbf16>
  //! want %rem: 1.5 -1.5 -0 3 nan nan 1 1.84e-40
  return
}
