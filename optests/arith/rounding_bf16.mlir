// One rounding for each bf16 op in every mode: ties, overflow, subnormals, and the sign of a zero.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @rounding_bf16() {
  %a = constant <bf16: [1.0, 1.0078125, -1.0, 3.39e+38, 1.5, 9.18e-41, 0x7F80, -0.0]> : tile<8xbf16>
  %b = constant <bf16: [
    0.00390625, 0.00390625, -0.00195, 3.39e+38, -1.5, 1.18e-38, 0xFF80, -0.0
  ]> : tile<8xbf16>
  %add_even = addf %a, %b : tile<8xbf16>
  //! want %add_even: 1 1.015625 -1 inf 0 1.185e-38 nan -0
  %add_zero = addf %a, %b rounding<zero> : tile<8xbf16>
  //! want %add_zero: 1 1.0078125 -1 3.39e+38 0 1.185e-38 nan -0
  %add_down = addf %a, %b rounding<negative_inf> : tile<8xbf16>
  //! want %add_down: 1 1.0078125 -1.0078125 3.39e+38 -0 1.185e-38 nan -0
  %add_up = addf %a, %b rounding<positive_inf> : tile<8xbf16>
  //! want %add_up: 1.0078125 1.015625 -1 inf 0 1.185e-38 nan -0
  %sub_even = subf %a, %b : tile<8xbf16>
  //! want %sub_even: 0.99609375 1 -1 0 3 -1.17e-38 inf 0
  %sub_zero = subf %a, %b rounding<zero> : tile<8xbf16>
  //! want %sub_zero: 0.99609375 1 -0.996 0 3 -1.17e-38 inf 0
  %sub_down = subf %a, %b rounding<negative_inf> : tile<8xbf16>
  //! want %sub_down: 0.99609375 1 -1 -0 3 -1.17e-38 inf -0
  %sub_up = subf %a, %b rounding<positive_inf> : tile<8xbf16>
  //! want %sub_up: 0.99609375 1.0078125 -0.996 0 3 -1.17e-38 inf 0

  %x = constant <bf16: [1.0078125, -1.0078125, 3.39e+38, 9.18e-41, -9.18e-41, 1.0, 0.0, 2.0]> : tile<8xbf16>
  %y = constant <bf16: [1.0078125, 3.0, 2.0, 0.5, 3.0, 0.0, 0x7F80, 3.0]> : tile<8xbf16>
  %mul_even = mulf %x, %y : tile<8xbf16>
  //! want %mul_even: 1.015625 -3.03125 inf 0 -2.76e-40 0 nan 6
  %mul_zero = mulf %x, %y rounding<zero> : tile<8xbf16>
  //! want %mul_zero: 1.015625 -3.015625 3.39e+38 0 -2.76e-40 0 nan 6
  %mul_down = mulf %x, %y rounding<negative_inf> : tile<8xbf16>
  //! want %mul_down: 1.015625 -3.03125 3.39e+38 0 -2.76e-40 0 nan 6
  %mul_up = mulf %x, %y rounding<positive_inf> : tile<8xbf16>
  //! want %mul_up: 1.0234375 -3.015625 inf 9.18e-41 -2.76e-40 0 nan 6
  %div_even = divf %x, %y : tile<8xbf16>
  //! want %div_even: 1 -0.3359375 1.695e+38 1.84e-40 -0 inf 0 0.66796875
  %div_zero = divf %x, %y rounding<zero> : tile<8xbf16>
  //! want %div_zero: 1 -0.3359375 1.695e+38 1.84e-40 -0 inf 0 0.6640625
  %div_down = divf %x, %y rounding<negative_inf> : tile<8xbf16>
  //! want %div_down: 1 -0.3359375 1.695e+38 1.84e-40 -9.18e-41 inf 0 0.6640625
  %div_up = divf %x, %y rounding<positive_inf> : tile<8xbf16>
  //! want %div_up: 1 -0.3359375 1.695e+38 1.84e-40 -0 inf 0 0.66796875
  %root_even = sqrt %x : tile<8xbf16>
  //! want %root_even: 1 nan 1.84e+19 9.58e-21 nan 1 0 1.4140625
  %root_zero = sqrt %x rounding<zero> : tile<8xbf16>
  //! want %root_zero: 1 nan 1.84e+19 9.58e-21 nan 1 0 1.4140625
  %root_down = sqrt %x rounding<negative_inf> : tile<8xbf16>
  //! want %root_down: 1 nan 1.84e+19 9.58e-21 nan 1 0 1.4140625
  %root_up = sqrt %x rounding<positive_inf> : tile<8xbf16>
  //! want %root_up: 1.0078125 nan 1.845e+19 9.63e-21 nan 1 0 1.421875

  // A separate product would lose the first result, and overflow in the third.
  %z = constant <bf16: [-1.015625, 9.18e-41, -3.39e+38, 9.18e-41, 0.0, -0.0, 1.0, -6.0]> : tile<8xbf16>
  %fma_even = fma %x, %y, %z : tile<8xbf16>
  //! want %fma_even: 6.1e-05 -3.015625 3.39e+38 1.84e-40 -2.76e-40 0 nan 0
  %fma_zero = fma %x, %y, %z rounding<zero> : tile<8xbf16>
  //! want %fma_zero: 6.1e-05 -3.015625 3.39e+38 9.18e-41 -2.76e-40 0 nan 0
  %fma_down = fma %x, %y, %z rounding<negative_inf> : tile<8xbf16>
  //! want %fma_down: 6.1e-05 -3.03125 3.39e+38 9.18e-41 -2.76e-40 -0 nan -0
  %fma_up = fma %x, %y, %z rounding<positive_inf> : tile<8xbf16>
  //! want %fma_up: 6.1e-05 -3.015625 3.39e+38 1.84e-40 -2.76e-40 0 nan 0
  return
}
