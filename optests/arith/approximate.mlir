// The approximate modes. An approximate quotient is zero when the divisor is above 2^126.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @approximate() {
  %a = constant <f32: [1.0, 22.0, -1.0e-20, 0.0, 3.4028235e+38, -1.0, 0x7F800000, 1.0e38]> : tile<8xf32>
  %b = constant <f32: [3.0, 7.0, 0.1, 0.0, 1.7014117e+38, 1.0e38, 1.0e38, 8.0e37]> : tile<8xf32>
  %approx = divf %a, %b rounding<approx> : tile<8xf32>
  //! want %approx within 2 ulp: 0.33333334 3.1428573 -1e-19 nan 0 -0 nan 1.25
  %full = divf %a, %b rounding<full> : tile<8xf32>
  //! want %full within 2 ulp: 0.33333334 3.1428573 -1e-19 nan 2 -1e-38 inf 1.25
  %root = sqrt %a rounding<approx> : tile<8xf32>
  //! want %root within 1 ulp: 1 4.6904154 nan 0 1.8446743e+19 nan inf 1e+19
  return
}
