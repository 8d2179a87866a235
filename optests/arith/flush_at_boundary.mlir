// A result is flushed if it is below 2^-126 once rounded to 24 bits, even where rounding it as a subnormal
// would give 2^-126.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @flush_at_boundary() {
  %a = constant <f32: [1.1754944e-38, -1.1754944e-38, 1.1754945e-38, 1.1754944e-38]> : tile<4xf32>
  %b = constant <f32: [0.99999994, 0.99999994, 0.9999999, 1.0]> : tile<4xf32>
  %c = constant <f32: [1.0000001, 1.0000001, 1.0000002, 1.0]> : tile<4xf32>
  %zero = constant <f32: 0.0> : tile<4xf32>
  %kept = mulf %a, %b : tile<4xf32>
  //! want %kept: 1.1754944e-38 -1.1754944e-38 1.1754944e-38 1.1754944e-38
  %mul_even = mulf %a, %b flush_to_zero : tile<4xf32>
  //! want %mul_even: 0 -0 1.1754944e-38 1.1754944e-38
  %mul_zero = mulf %a, %b rounding<zero> flush_to_zero : tile<4xf32>
  //! want %mul_zero: 0 -0 0 1.1754944e-38
  %mul_down = mulf %a, %b rounding<negative_inf> flush_to_zero : tile<4xf32>
  //! want %mul_down: 0 -0 0 1.1754944e-38
  %mul_up = mulf %a, %b rounding<positive_inf> flush_to_zero : tile<4xf32>
  //! want %mul_up: 0 -0 1.1754944e-38 1.1754944e-38
  %fma_even = fma %a, %b, %zero flush_to_zero : tile<4xf32>
  //! want %fma_even: 0 -0 1.1754944e-38 1.1754944e-38
  %fma_zero = fma %a, %b, %zero rounding<zero> flush_to_zero : tile<4xf32>
  //! want %fma_zero: 0 -0 0 1.1754944e-38
  %fma_down = fma %a, %b, %zero rounding<negative_inf> flush_to_zero : tile<4xf32>
  //! want %fma_down: 0 -0 0 1.1754944e-38
  %fma_up = fma %a, %b, %zero rounding<positive_inf> flush_to_zero : tile<4xf32>
  //! want %fma_up: 0 -0 1.1754944e-38 1.1754944e-38
  %div_even = divf %a, %c flush_to_zero : tile<4xf32>
  //! want %div_even: 0 -0 0 1.1754944e-38
  %div_zero = divf %a, %c rounding<zero> flush_to_zero : tile<4xf32>
  //! want %div_zero: 0 -0 0 1.1754944e-38
  %div_down = divf %a, %c rounding<negative_inf> flush_to_zero : tile<4xf32>
  //! want %div_down: 0 -0 0 1.1754944e-38
  %div_up = divf %a, %c rounding<positive_inf> flush_to_zero : tile<4xf32>
  //! want %div_up: 0 -0 0 1.1754944e-38
  return
}
