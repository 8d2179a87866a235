// In a batch, fp8 is multiplied as f16.
// The bits of each eighth of the result are added up.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! sums: sm_90
entry @card_fp8_batch() {
  %count = iota : tile<4096xi32>
  %square = muli %count, %count : tile<4096xi32>
  %odd = constant <i32: 1327217885> : tile<4096xi32>
  %scrambled = muli %square, %odd : tile<4096xi32>
  %large = itof %scrambled signed : tile<4096xi32> -> tile<4096xf32>
  %scale = constant <f32: 1.0e-9> : tile<4096xf32>
  %linear = mulf %large, %scale : tile<4096xf32>
  %squared = mulf %linear, %linear : tile<4096xf32>
  %numbers = mulf %squared, %linear : tile<4096xf32>
  %first = constant <i32: 0> : tile<i32>
  %second = constant <i32: 7> : tile<i32>
  %third = constant <i32: 2> : tile<i32>
  %lhs_part = extract %numbers[%first] : tile<4096xf32> -> tile<4096xf32>
  %lhs_flat = ftof %lhs_part : tile<4096xf32> -> tile<4096xf8E4M3FN>
  %lhs = reshape %lhs_flat : tile<4096xf8E4M3FN> -> tile<2x64x32xf8E4M3FN>
  %rhs_part = extract %numbers[%second] : tile<4096xf32> -> tile<512xf32>
  %rhs_flat = ftof %rhs_part : tile<512xf32> -> tile<512xf8E4M3FN>
  %rhs = reshape %rhs_flat : tile<512xf8E4M3FN> -> tile<2x32x8xf8E4M3FN>
  %acc_part = extract %numbers[%third] : tile<4096xf32> -> tile<1024xf32>
  %acc = reshape %acc_part : tile<1024xf32> -> tile<2x64x8xf32>
  %product = mmaf %lhs, %rhs, %acc : tile<2x64x32xf8E4M3FN>, tile<2x32x8xf8E4M3FN>, tile<2x64x8xf32>
  %eighths = reshape %product : tile<2x64x8xf32> -> tile<8x128xf32>
  %bits = bitcast %eighths : tile<8x128xf32> -> tile<8x128xi32>
  %checksums = reduce %bits dim=1 identities=[0 : i32] : tile<8x128xi32> -> tile<8xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %c = addi %a, %b : tile<i32>
    yield %c : tile<i32>
  }
  //! want %checksums:
  //!   -1811524311 444284812 -1827256666 -1751143915 -1892555105 519960228 318647026 -1652313863
  return
}
