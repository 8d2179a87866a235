// One rounding for each f16 op in every mode: ties, overflow, subnormals, and the sign of a zero.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @rounding_f16() {
  %a = constant <f16: [1.0, 1.001, -1.0, 65504.0, 1.5, 5.96e-08, 0x7C00, -0.0]> : tile<8xf16>
  %b = constant <f16: [
    0.0004883, 0.0004883, -0.0002441, 65504.0, -1.5, 6.104e-05, 0xFC00, -0.0
  ]> : tile<8xf16>
  %add_even = addf %a, %b : tile<8xf16>
  //! want %add_even: 1 1.002 -1 inf 0 6.11e-05 nan -0
  %add_zero = addf %a, %b rounding<zero> : tile<8xf16>
  //! want %add_zero: 1 1.001 -1 65504 0 6.11e-05 nan -0
  %add_down = addf %a, %b rounding<negative_inf> : tile<8xf16>
  //! want %add_down: 1 1.001 -1.001 65504 -0 6.11e-05 nan -0
  %add_up = addf %a, %b rounding<positive_inf> : tile<8xf16>
  //! want %add_up: 1.001 1.002 -1 inf 0 6.11e-05 nan -0
  %sub_even = subf %a, %b : tile<8xf16>
  //! want %sub_even: 0.9995 1 -1 0 3 -6.1e-05 inf 0
  %sub_zero = subf %a, %b rounding<zero> : tile<8xf16>
  //! want %sub_zero: 0.9995 1 -0.9995 0 3 -6.1e-05 inf 0
  %sub_down = subf %a, %b rounding<negative_inf> : tile<8xf16>
  //! want %sub_down: 0.9995 1 -1 -0 3 -6.1e-05 inf -0
  %sub_up = subf %a, %b rounding<positive_inf> : tile<8xf16>
  //! want %sub_up: 0.9995 1.001 -0.9995 0 3 -6.1e-05 inf 0

  %x = constant <f16: [1.001, -1.001, 65504.0, 5.96e-08, -5.96e-08, 1.0, 0.0, 2.0]> : tile<8xf16>
  %y = constant <f16: [1.001, 3.0, 2.0, 0.5, 3.0, 0.0, 0x7C00, 3.0]> : tile<8xf16>
  %mul_even = mulf %x, %y : tile<8xf16>
  //! want %mul_even: 1.002 -3.004 inf 0 -1.79e-07 0 nan 6
  %mul_zero = mulf %x, %y rounding<zero> : tile<8xf16>
  //! want %mul_zero: 1.002 -3.002 65504 0 -1.79e-07 0 nan 6
  %mul_down = mulf %x, %y rounding<negative_inf> : tile<8xf16>
  //! want %mul_down: 1.002 -3.004 65504 0 -1.79e-07 0 nan 6
  %mul_up = mulf %x, %y rounding<positive_inf> : tile<8xf16>
  //! want %mul_up: 1.003 -3.002 inf 5.96e-08 -1.79e-07 0 nan 6
  %div_even = divf %x, %y : tile<8xf16>
  //! want %div_even: 1 -0.3337 32752 1.19e-07 -0 inf 0 0.6665
  %div_zero = divf %x, %y rounding<zero> : tile<8xf16>
  //! want %div_zero: 1 -0.3335 32752 1.19e-07 -0 inf 0 0.6665
  %div_down = divf %x, %y rounding<negative_inf> : tile<8xf16>
  //! want %div_down: 1 -0.3337 32752 1.19e-07 -5.96e-08 inf 0 0.6665
  %div_up = divf %x, %y rounding<positive_inf> : tile<8xf16>
  //! want %div_up: 1 -0.3335 32752 1.19e-07 -0 inf 0 0.667
  %root_even = sqrt %x : tile<8xf16>
  //! want %root_even: 1 nan 255.875 0.0002441 nan 1 0 1.4140625
  %root_zero = sqrt %x rounding<zero> : tile<8xf16>
  //! want %root_zero: 1 nan 255.875 0.0002441 nan 1 0 1.4140625
  %root_down = sqrt %x rounding<negative_inf> : tile<8xf16>
  //! want %root_down: 1 nan 255.875 0.0002441 nan 1 0 1.4140625
  %root_up = sqrt %x rounding<positive_inf> : tile<8xf16>
  //! want %root_up: 1.001 nan 256 0.0002441 nan 1 0 1.415

  // A separate product would lose the first result, and overflow in the third.
  %z = constant <f16: [-1.002, 5.96e-08, -65504.0, 5.96e-08, 0.0, -0.0, 1.0, -6.0]> : tile<8xf16>
  %fma_even = fma %x, %y, %z : tile<8xf16>
  //! want %fma_even: 9.54e-07 -3.002 65504 1.19e-07 -1.79e-07 0 nan 0
  %fma_zero = fma %x, %y, %z rounding<zero> : tile<8xf16>
  //! want %fma_zero: 9.54e-07 -3.002 65504 5.96e-08 -1.79e-07 0 nan 0
  %fma_down = fma %x, %y, %z rounding<negative_inf> : tile<8xf16>
  //! want %fma_down: 9.54e-07 -3.004 65504 5.96e-08 -1.79e-07 -0 nan -0
  %fma_up = fma %x, %y, %z rounding<positive_inf> : tile<8xf16>
  //! want %fma_up: 9.54e-07 -3.002 65504 1.19e-07 -1.79e-07 0 nan 0
  return
}
