// Sums of fp8 keep 13 bits, and go to the accumulator after each 128 products.
// The bits of each eighth of the result are added up.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! sums: sm_90
entry @card_fp8_sums() {
  %count = iota : tile<16384xi32>
  %square = muli %count, %count : tile<16384xi32>
  %odd = constant <i32: 1327217885> : tile<16384xi32>
  %scrambled = muli %square, %odd : tile<16384xi32>
  %large = itof %scrambled signed : tile<16384xi32> -> tile<16384xf32>
  %scale = constant <f32: 1.0e-9> : tile<16384xf32>
  %linear = mulf %large, %scale : tile<16384xf32>
  %squared = mulf %linear, %linear : tile<16384xf32>
  %numbers = mulf %squared, %linear : tile<16384xf32>
  %first = constant <i32: 0> : tile<i32>
  %second = constant <i32: 7> : tile<i32>
  %third = constant <i32: 16> : tile<i32>
  %lhs_part = extract %numbers[%first] : tile<16384xf32> -> tile<16384xf32>
  %lhs_flat = ftof %lhs_part : tile<16384xf32> -> tile<16384xf8E4M3FN>
  %lhs = reshape %lhs_flat : tile<16384xf8E4M3FN> -> tile<64x256xf8E4M3FN>
  %rhs_part = extract %numbers[%second] : tile<16384xf32> -> tile<2048xf32>
  %rhs_flat = ftof %rhs_part : tile<2048xf32> -> tile<2048xf8E4M3FN>
  %rhs = reshape %rhs_flat : tile<2048xf8E4M3FN> -> tile<256x8xf8E4M3FN>
  %acc_part = extract %numbers[%third] : tile<16384xf32> -> tile<512xf32>
  %acc = reshape %acc_part : tile<512xf32> -> tile<64x8xf32>
  %product = mmaf %lhs, %rhs, %acc : tile<64x256xf8E4M3FN>, tile<256x8xf8E4M3FN>, tile<64x8xf32>
  %eighths = reshape %product : tile<64x8xf32> -> tile<8x64xf32>
  %bits = bitcast %eighths : tile<8x64xf32> -> tile<8x64xi32>
  %checksums = reduce %bits dim=1 identities=[0 : i32] : tile<8x64xi32> -> tile<8xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %c = addi %a, %b : tile<i32>
    yield %c : tile<i32>
  }
  //! want %checksums:
  //!   940194546 1073435448 -1191273618 -1000162264 -1069001599 1142930054 -932215650 890434883
  return
}
