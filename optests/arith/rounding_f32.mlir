// One rounding for each f32 op in every mode: ties, overflow, subnormals, and the sign of a zero.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @rounding_f32() {
  %a = constant <f32: [1.0, 1.0000001, -1.0, 3.4028235e+38, 1.5, 1.4e-45, 0x7F800000, -0.0]> : tile<8xf32>
  %b = constant <f32: [
    5.9604645e-08, 5.9604645e-08, -2.9802322e-08, 3.4028235e+38, -1.5, 1.1754944e-38, 0xFF800000, -0.0
  ]> : tile<8xf32>
  %add_even = addf %a, %b : tile<8xf32>
  //! want %add_even: 1 1.0000002 -1 inf 0 1.1754945e-38 nan -0
  %add_zero = addf %a, %b rounding<zero> : tile<8xf32>
  //! want %add_zero: 1 1.0000001 -1 3.4028235e+38 0 1.1754945e-38 nan -0
  %add_down = addf %a, %b rounding<negative_inf> : tile<8xf32>
  //! want %add_down: 1 1.0000001 -1.0000001 3.4028235e+38 -0 1.1754945e-38 nan -0
  %add_up = addf %a, %b rounding<positive_inf> : tile<8xf32>
  //! want %add_up: 1.0000001 1.0000002 -1 inf 0 1.1754945e-38 nan -0
  %sub_even = subf %a, %b : tile<8xf32>
  //! want %sub_even: 0.99999994 1 -1 0 3 -1.1754942e-38 inf 0
  %sub_zero = subf %a, %b rounding<zero> : tile<8xf32>
  //! want %sub_zero: 0.99999994 1 -0.99999994 0 3 -1.1754942e-38 inf 0
  %sub_down = subf %a, %b rounding<negative_inf> : tile<8xf32>
  //! want %sub_down: 0.99999994 1 -1 -0 3 -1.1754942e-38 inf -0
  %sub_up = subf %a, %b rounding<positive_inf> : tile<8xf32>
  //! want %sub_up: 0.99999994 1.0000001 -0.99999994 0 3 -1.1754942e-38 inf 0

  %x = constant <f32: [1.0000001, -1.0000001, 3.4028235e+38, 1.4e-45, -1.4e-45, 1.0, 0.0, 2.0]> : tile<8xf32>
  %y = constant <f32: [1.0000001, 3.0, 2.0, 0.5, 3.0, 0.0, 0x7F800000, 3.0]> : tile<8xf32>
  %mul_even = mulf %x, %y : tile<8xf32>
  //! want %mul_even: 1.0000002 -3.0000005 inf 0 -4.2e-45 0 nan 6
  %mul_zero = mulf %x, %y rounding<zero> : tile<8xf32>
  //! want %mul_zero: 1.0000002 -3.0000002 3.4028235e+38 0 -4.2e-45 0 nan 6
  %mul_down = mulf %x, %y rounding<negative_inf> : tile<8xf32>
  //! want %mul_down: 1.0000002 -3.0000005 3.4028235e+38 0 -4.2e-45 0 nan 6
  %mul_up = mulf %x, %y rounding<positive_inf> : tile<8xf32>
  //! want %mul_up: 1.0000004 -3.0000002 inf 1.4e-45 -4.2e-45 0 nan 6
  %div_even = divf %x, %y : tile<8xf32>
  //! want %div_even: 1 -0.33333337 1.7014117e+38 2.8e-45 -0 inf 0 0.6666667
  %div_zero = divf %x, %y rounding<zero> : tile<8xf32>
  //! want %div_zero: 1 -0.33333337 1.7014117e+38 2.8e-45 -0 inf 0 0.6666666
  %div_down = divf %x, %y rounding<negative_inf> : tile<8xf32>
  //! want %div_down: 1 -0.33333337 1.7014117e+38 2.8e-45 -1.4e-45 inf 0 0.6666666
  %div_up = divf %x, %y rounding<positive_inf> : tile<8xf32>
  //! want %div_up: 1 -0.33333337 1.7014117e+38 2.8e-45 -0 inf 0 0.6666667
  %root_even = sqrt %x : tile<8xf32>
  //! want %root_even: 1 nan 1.8446743e+19 3.743392e-23 nan 1 0 1.4142135
  %root_zero = sqrt %x rounding<zero> : tile<8xf32>
  //! want %root_zero: 1 nan 1.8446743e+19 3.743392e-23 nan 1 0 1.4142135
  %root_down = sqrt %x rounding<negative_inf> : tile<8xf32>
  //! want %root_down: 1 nan 1.8446743e+19 3.743392e-23 nan 1 0 1.4142135
  %root_up = sqrt %x rounding<positive_inf> : tile<8xf32>
  //! want %root_up: 1.0000001 nan 1.8446744e+19 3.7433924e-23 nan 1 0 1.4142137

  // A separate product would lose the first result, and overflow in the third.
  %z = constant <f32: [-1.0000002, 1.4e-45, -3.4028235e+38, 1.4e-45, 0.0, -0.0, 1.0, -6.0]> : tile<8xf32>
  %fma_even = fma %x, %y, %z : tile<8xf32>
  //! want %fma_even: 1.4210855e-14 -3.0000002 3.4028235e+38 2.8e-45 -4.2e-45 0 nan 0
  %fma_zero = fma %x, %y, %z rounding<zero> : tile<8xf32>
  //! want %fma_zero: 1.4210855e-14 -3.0000002 3.4028235e+38 1.4e-45 -4.2e-45 0 nan 0
  %fma_down = fma %x, %y, %z rounding<negative_inf> : tile<8xf32>
  //! want %fma_down: 1.4210855e-14 -3.0000005 3.4028235e+38 1.4e-45 -4.2e-45 -0 nan -0
  %fma_up = fma %x, %y, %z rounding<positive_inf> : tile<8xf32>
  //! want %fma_up: 1.4210855e-14 -3.0000002 3.4028235e+38 2.8e-45 -4.2e-45 0 nan 0
  return
}
