// Tensor cores cut terms off at 2^-158, however small the largest. The sums are 2^-149 less 2^-158 and 2^-159.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! sums: sm_90
entry @card_least_alignment() {
  %left = constant <bf16: [[0x1A80, 0x9800, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]]> : tile<1x8xbf16>
  %lhs = broadcast %left : tile<1x8xbf16> -> tile<32x8xbf16>
  %right = constant <bf16: [[[0x1A00, 0x1A00]], [[0x1800, 0x1780]], [[0.0, 0.0]], [[0.0, 0.0]],
      [[0.0, 0.0]], [[0.0, 0.0]], [[0.0, 0.0]], [[0.0, 0.0]]]> : tile<8x1x2xbf16>
  %pairs = broadcast %right : tile<8x1x2xbf16> -> tile<8x16x2xbf16>
  %rhs = reshape %pairs : tile<8x16x2xbf16> -> tile<8x32xbf16>
  %acc = constant <f32: 0.0> : tile<32x32xf32>
  %product = mmaf %lhs, %rhs, %acc : tile<32x8xbf16>, tile<8x32xbf16>, tile<32x32xf32>
  %first = constant <i32: 0> : tile<i32>
  %corner = extract %product[%first, %first] : tile<32x32xf32> -> tile<1x2xf32>
  //! want %corner: 0 1.4e-45
  return
}
