// With `fast_acc`, the accumulator too keeps only 13 bits.
// The bits of each eighth of the result are added up.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! sums: sm_90
entry @card_fp8_fast_acc() {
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
  %third = constant <i32: 4> : tile<i32>
  %lhs_part = extract %numbers[%first] : tile<4096xf32> -> tile<4096xf32>
  %lhs_flat = ftof %lhs_part : tile<4096xf32> -> tile<4096xf8E5M2>
  %lhs = reshape %lhs_flat : tile<4096xf8E5M2> -> tile<64x64xf8E5M2>
  %rhs_part = extract %numbers[%second] : tile<4096xf32> -> tile<512xf32>
  %rhs_flat = ftof %rhs_part : tile<512xf32> -> tile<512xf8E5M2>
  %rhs = reshape %rhs_flat : tile<512xf8E5M2> -> tile<64x8xf8E5M2>
  %acc_part = extract %numbers[%third] : tile<4096xf32> -> tile<512xf32>
  %acc = reshape %acc_part : tile<512xf32> -> tile<64x8xf32>
  %product = mmaf %lhs, %rhs, %acc fast_acc : tile<64x64xf8E5M2>, tile<64x8xf8E5M2>, tile<64x8xf32>
  %eighths = reshape %product : tile<64x8xf32> -> tile<8x64xf32>
  %bits = bitcast %eighths : tile<8x64xf32> -> tile<8x64xi32>
  %checksums = reduce %bits dim=1 identities=[0 : i32] : tile<8x64xi32> -> tile<8xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %c = addi %a, %b : tile<i32>
    yield %c : tile<i32>
  }
  //! want %checksums:
  //!   506710016 -1738194944 -1484984320 378891264 -1690544128 -1550704640 -1709681664 683396096
  return
}
