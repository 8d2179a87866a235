// Flushing, and the approximate modes, for which tilery computes the accurate result.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @modes() {
  %x = constant <f32: [-127.0, -126.0, 1.4e-45, -1.4e-45]> : tile<4xf32>
  %exp2 = exp2 %x : tile<4xf32>
  //! want %exp2 within 4 ulp: 5.87747e-39 1.1754944e-38 1 1
  %exp2_flushed = exp2 %x flush_to_zero : tile<4xf32>
  //! want %exp2_flushed within 4 ulp: 0 1.1754944e-38 1 1
  %rsqrt = rsqrt %x : tile<4xf32>
  //! want %rsqrt within 4 ulp: nan nan 2.6713736e+22 nan
  %rsqrt_flushed = rsqrt %x flush_to_zero : tile<4xf32>
  //! want %rsqrt_flushed within 4 ulp: nan nan inf -inf

  %y = constant <f32: [1.0, -7.5, 50.0, 0xFF800000]> : tile<4xf32>
  %exp = exp %y rounding<approx> : tile<4xf32>
  //! want %exp within 64 ulp: 2.7182817 0.0005530845 5.1847e+21 0
  %tanh = tanh %y rounding<approx> : tile<4xf32>
  //! want %tanh within 128 ulp: 0.761601 -0.9999993 1 -1
  return
}
