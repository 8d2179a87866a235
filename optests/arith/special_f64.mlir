// The f64 ops that never round, on zeros, infinities and NaNs. The last of %a is a signalling NaN.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @special_f64() {
  %a = constant <f64: [
    0.0, -0.0, 0x7FF8000000000000, 5.5, -0.5, 0xFFF0000000000000, 5.0e-324, 0x7FF0000000000001
  ]> : tile<8xf64>
  %b = constant <f64: [
    -0.0, 0.0, 1.0, 0x7FF8000000000000, 0.375, 0xFFF0000000000000, 0xFFF0000000000000, 2.0
  ]> : tile<8xf64>
  %max = maxf %a, %b : tile<8xf64>
  //! want %max: 0 0 1 5.5 0.375 -inf 5e-324 2
  %min = minf %a, %b : tile<8xf64>
  //! want %min: -0 -0 1 5.5 -0.5 -inf -inf 2
  %max_nan = maxf %a, %b propagate_nan : tile<8xf64>
  //! want %max_nan: 0 0 nan nan 0.375 -inf 5e-324 nan
  %min_nan = minf %a, %b propagate_nan : tile<8xf64>
  //! want %min_nan: -0 -0 nan nan -0.5 -inf -inf nan
  %neg = negf %a : tile<8xf64>
  //! want %neg: -0 0 nan -5.5 0.5 inf -5e-324 nan
  %abs = absf %a : tile<8xf64>
  //! want %abs: 0 0 nan 5.5 0.5 inf 5e-324 nan
  %ceil = ceil %a : tile<8xf64>
  //! want %ceil: 0 -0 nan 6 -0 -inf 1 nan
  %floor = floor %a : tile<8xf64>
  //! want %floor: 0 -0 nan 5 -1 -inf 0 nan

  %x = constant <f64: [
    5.5, -5.5, -6.0, 1.7976931348623157e+308, 1.0, 0x7FF0000000000000, 1.0, 2.2250738585072014e-308
  ]> : tile<8xf64>
  %y = constant <f64: [2.0, 2.0, 3.0, 7.0, 0.0, 2.0, 0x7FF0000000000000, 1.5e-323]> : tile<8xf64>
  %rem = remf %x, %y : tile<8xf64>
  //! want %rem: 1.5 -1.5 -0 5 nan nan 1 5e-324
  return
}
