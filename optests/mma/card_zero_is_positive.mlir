// Tensor cores give +0 for a sum of -0, and for a negative one that is too small for f32.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! sums: sm_90
entry @card_zero_is_positive() {
  %lanes = iota : tile<512xi32>
  %one = constant <i32: 1> : tile<512xi32>
  %odd = andi %lanes, %one : tile<512xi32>
  %sizes = itof %odd signed : tile<512xi32> -> tile<512xf32>
  %small = constant <f32: -1.0e-30> : tile<512xf32>
  %numbers = mulf %sizes, %small : tile<512xf32>
  %flat = ftof %numbers : tile<512xf32> -> tile<512xbf16>
  %rhs = reshape %flat : tile<512xbf16> -> tile<16x32xbf16>
  %negative = reshape %flat : tile<512xbf16> -> tile<32x16xbf16>
  %lhs = absf %negative : tile<32x16xbf16>
  %acc = constant <f32: -0.0> : tile<32x32xf32>
  %product = mmaf %lhs, %rhs, %acc : tile<32x16xbf16>, tile<16x32xbf16>, tile<32x32xf32>
  %first = constant <i32: 0> : tile<i32>
  %corner = extract %product[%first, %first] : tile<32x32xf32> -> tile<1x2xf32>
  //! want %corner: 0 0
  return
}
