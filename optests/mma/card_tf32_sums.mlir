// Tensor cores add 8 products of tf32 at a time.
// The bits of each eighth of the result are added up.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! sums: sm_90
entry @card_tf32_sums() {
  %count = iota : tile<512xi32>
  %square = muli %count, %count : tile<512xi32>
  %odd = constant <i32: 1327217885> : tile<512xi32>
  %scrambled = muli %square, %odd : tile<512xi32>
  %large = itof %scrambled signed : tile<512xi32> -> tile<512xf32>
  %scale = constant <f32: 1.0e-9> : tile<512xf32>
  %linear = mulf %large, %scale : tile<512xf32>
  %squared = mulf %linear, %linear : tile<512xf32>
  %numbers = mulf %squared, %linear : tile<512xf32>
  %first = constant <i32: 0> : tile<i32>
  %second = constant <i32: 0> : tile<i32>
  %third = constant <i32: 0> : tile<i32>
  %lhs_part = extract %numbers[%first] : tile<512xf32> -> tile<256xf32>
  %lhs_flat = ftof %lhs_part : tile<256xf32> -> tile<256xtf32>
  %lhs = reshape %lhs_flat : tile<256xtf32> -> tile<16x16xtf32>
  %rhs_part = extract %numbers[%second] : tile<512xf32> -> tile<512xf32>
  %rhs_flat = ftof %rhs_part : tile<512xf32> -> tile<512xtf32>
  %rhs = reshape %rhs_flat : tile<512xtf32> -> tile<16x32xtf32>
  %acc_part = extract %numbers[%third] : tile<512xf32> -> tile<512xf32>
  %acc = reshape %acc_part : tile<512xf32> -> tile<16x32xf32>
  %product = mmaf %lhs, %rhs, %acc : tile<16x16xtf32>, tile<16x32xtf32>, tile<16x32xf32>
  %eighths = reshape %product : tile<16x32xf32> -> tile<8x64xf32>
  %bits = bitcast %eighths : tile<8x64xf32> -> tile<8x64xi32>
  %checksums = reduce %bits dim=1 identities=[0 : i32] : tile<8x64xi32> -> tile<8xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %c = addi %a, %b : tile<i32>
    yield %c : tile<i32>
  }
  //! want %checksums:
  //!   -49711561 -1968137619 -223778711 1910152546 -167188767 1456090486 -2131490466 -2135637702
  return
}
