// One rounding for each f64 op in every mode: ties, overflow, subnormals, and the sign of a zero.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @rounding_f64() {
  %a = constant <f64: [
    1.0, 1.0000000000000002, -1.0, 1.7976931348623157e+308, 1.5, 5.0e-324, 0x7FF0000000000000, -0.0
  ]> : tile<8xf64>
  %b = constant <f64: [
    1.1102230246251565e-16, 1.1102230246251565e-16, -5.551115123125783e-17, 1.7976931348623157e+308, -1.5,
    2.2250738585072014e-308, 0xFFF0000000000000, -0.0
  ]> : tile<8xf64>
  %add_even = addf %a, %b : tile<8xf64>
  //! want %add_even: 1 1.0000000000000004 -1 inf 0 2.225073858507202e-308 nan -0
  %add_zero = addf %a, %b rounding<zero> : tile<8xf64>
  //! want %add_zero: 1 1.0000000000000002 -1 1.7976931348623157e+308 0 2.225073858507202e-308 nan -0
  %add_down = addf %a, %b rounding<negative_inf> : tile<8xf64>
  //! want %add_down:
  //!   1 1.0000000000000002 -1.0000000000000002 1.7976931348623157e+308 -0 2.225073858507202e-308 nan -0
  %add_up = addf %a, %b rounding<positive_inf> : tile<8xf64>
  //! want %add_up: 1.0000000000000002 1.0000000000000004 -1 inf 0 2.225073858507202e-308 nan -0
  %sub_even = subf %a, %b : tile<8xf64>
  //! want %sub_even: 0.9999999999999999 1 -1 0 3 -2.225073858507201e-308 inf 0
  %sub_zero = subf %a, %b rounding<zero> : tile<8xf64>
  //! want %sub_zero: 0.9999999999999999 1 -0.9999999999999999 0 3 -2.225073858507201e-308 inf 0
  %sub_down = subf %a, %b rounding<negative_inf> : tile<8xf64>
  //! want %sub_down: 0.9999999999999999 1 -1 -0 3 -2.225073858507201e-308 inf -0
  %sub_up = subf %a, %b rounding<positive_inf> : tile<8xf64>
  //! want %sub_up:
  //!   0.9999999999999999 1.0000000000000002 -0.9999999999999999 0 3 -2.225073858507201e-308 inf 0

  %x = constant <f64: [
    1.0000000000000002, -1.0000000000000002, 1.7976931348623157e+308, 5.0e-324, -5.0e-324, 1.0, 0.0, 2.0
  ]> : tile<8xf64>
  %y = constant <f64: [1.0000000000000002, 3.0, 2.0, 0.5, 3.0, 0.0, 0x7FF0000000000000, 3.0]> : tile<8xf64>
  %mul_even = mulf %x, %y : tile<8xf64>
  //! want %mul_even: 1.0000000000000004 -3.000000000000001 inf 0 -1.5e-323 0 nan 6
  %mul_zero = mulf %x, %y rounding<zero> : tile<8xf64>
  //! want %mul_zero: 1.0000000000000004 -3.0000000000000004 1.7976931348623157e+308 0 -1.5e-323 0 nan 6
  %mul_down = mulf %x, %y rounding<negative_inf> : tile<8xf64>
  //! want %mul_down: 1.0000000000000004 -3.000000000000001 1.7976931348623157e+308 0 -1.5e-323 0 nan 6
  %mul_up = mulf %x, %y rounding<positive_inf> : tile<8xf64>
  //! want %mul_up: 1.0000000000000007 -3.0000000000000004 inf 5e-324 -1.5e-323 0 nan 6
  %div_even = divf %x, %y : tile<8xf64>
  //! want %div_even: 1 -0.3333333333333334 8.988465674311579e+307 1e-323 -0 inf 0 0.6666666666666666
  %div_zero = divf %x, %y rounding<zero> : tile<8xf64>
  //! want %div_zero: 1 -0.33333333333333337 8.988465674311579e+307 1e-323 -0 inf 0 0.6666666666666666
  %div_down = divf %x, %y rounding<negative_inf> : tile<8xf64>
  //! want %div_down: 1 -0.3333333333333334 8.988465674311579e+307 1e-323 -5e-324 inf 0 0.6666666666666666
  %div_up = divf %x, %y rounding<positive_inf> : tile<8xf64>
  //! want %div_up: 1 -0.33333333333333337 8.988465674311579e+307 1e-323 -0 inf 0 0.6666666666666667
  %root_even = sqrt %x : tile<8xf64>
  //! want %root_even: 1 nan 1.3407807929942596e+154 2.2227587494850775e-162 nan 1 0 1.4142135623730951
  %root_zero = sqrt %x rounding<zero> : tile<8xf64>
  //! want %root_zero: 1 nan 1.3407807929942596e+154 2.2227587494850775e-162 nan 1 0 1.414213562373095
  %root_down = sqrt %x rounding<negative_inf> : tile<8xf64>
  //! want %root_down: 1 nan 1.3407807929942596e+154 2.2227587494850775e-162 nan 1 0 1.414213562373095
  %root_up = sqrt %x rounding<positive_inf> : tile<8xf64>
  //! want %root_up:
  //!   1.0000000000000002 nan 1.3407807929942597e+154 2.2227587494850775e-162 nan 1 0 1.4142135623730951

  // A separate product would lose the first result, and overflow in the third.
  %z = constant <f64: [
    -1.0000000000000004, 5.0e-324, -1.7976931348623157e+308, 5.0e-324, 0.0, -0.0, 1.0, -6.0
  ]> : tile<8xf64>
  %fma_even = fma %x, %y, %z : tile<8xf64>
  //! want %fma_even:
  //!   4.930380657631324e-32 -3.0000000000000004 1.7976931348623157e+308 1e-323 -1.5e-323 0 nan 0
  %fma_zero = fma %x, %y, %z rounding<zero> : tile<8xf64>
  //! want %fma_zero:
  //!   4.930380657631324e-32 -3.0000000000000004 1.7976931348623157e+308 5e-324 -1.5e-323 0 nan 0
  %fma_down = fma %x, %y, %z rounding<negative_inf> : tile<8xf64>
  //! want %fma_down:
  //!   4.930380657631324e-32 -3.000000000000001 1.7976931348623157e+308 5e-324 -1.5e-323 -0 nan -0
  %fma_up = fma %x, %y, %z rounding<positive_inf> : tile<8xf64>
  //! want %fma_up: 4.930380657631324e-32 -3.0000000000000004 1.7976931348623157e+308 1e-323 -1.5e-323 0 nan 0
  return
}
