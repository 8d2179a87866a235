// Subnormal operands and results become zeros of the same sign.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @flush_to_zero() {
  %a = constant <f32: [
    1.4e-45, -1.4e-45, 1.7632415e-38, -1.7632415e-38, 5.877472e-39, 1.1754944e-38, 1.0e30, 1.0
  ]> : tile<8xf32>
  %b = constant <f32: [
    1.4e-45, -1.4e-45, -1.1754944e-38, 1.1754944e-38, 5.877472e-39, 0.5, 5.877472e-39, -1.4e-45
  ]> : tile<8xf32>
  %addf = addf %a, %b flush_to_zero : tile<8xf32>
  //! want %addf: 0 -0 0 -0 0 0.5 1e+30 1
  %subf = subf %a, %b flush_to_zero : tile<8xf32>
  //! want %subf: 0 0 2.938736e-38 -2.938736e-38 0 -0.5 1e+30 1
  %mulf = mulf %a, %b flush_to_zero : tile<8xf32>
  //! want %mulf: 0 0 -0 -0 0 0 0 -0
  %divf = divf %a, %b flush_to_zero : tile<8xf32>
  //! want %divf: nan nan -1.5 -1.5 nan 2.3509887e-38 inf -inf
  %fma = fma %a, %b, %a flush_to_zero : tile<8xf32>
  //! want %fma: 0 0 1.7632415e-38 -1.7632415e-38 0 1.7632415e-38 1e+30 1
  %sqrt = sqrt %a flush_to_zero : tile<8xf32>
  //! want %sqrt: 0 -0 1.3278711e-19 nan 0 1.0842022e-19 1e+15 1
  %maxf = maxf %a, %b flush_to_zero : tile<8xf32>
  //! want %maxf: 0 -0 1.7632415e-38 1.1754944e-38 0 0.5 1e+30 1
  %minf = minf %a, %b flush_to_zero : tile<8xf32>
  //! want %minf: 0 -0 -1.1754944e-38 -1.7632415e-38 0 1.1754944e-38 0 -0
  %down = addf %a, %b rounding<negative_inf> flush_to_zero : tile<8xf32>
  //! want %down: 0 -0 0 -0 0 0.5 1e+30 1
  return
}
