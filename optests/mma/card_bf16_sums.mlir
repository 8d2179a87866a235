// Tensor cores add 16 products at a time, and cut the sum short.
// The bits of each eighth of the result are added up.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! sums: sm_90
entry @card_bf16_sums() {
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
  %second = constant <i32: 3> : tile<i32>
  %third = constant <i32: 2> : tile<i32>
  %lhs_part = extract %numbers[%first] : tile<4096xf32> -> tile<4096xf32>
  %lhs_flat = ftof %lhs_part : tile<4096xf32> -> tile<4096xbf16>
  %lhs = reshape %lhs_flat : tile<4096xbf16> -> tile<64x64xbf16>
  %rhs_part = extract %numbers[%second] : tile<4096xf32> -> tile<1024xf32>
  %rhs_flat = ftof %rhs_part : tile<1024xf32> -> tile<1024xbf16>
  %rhs = reshape %rhs_flat : tile<1024xbf16> -> tile<64x16xbf16>
  %acc_part = extract %numbers[%third] : tile<4096xf32> -> tile<1024xf32>
  %acc = reshape %acc_part : tile<1024xf32> -> tile<64x16xf32>
  %product = mmaf %lhs, %rhs, %acc : tile<64x64xbf16>, tile<64x16xbf16>, tile<64x16xf32>
  %eighths = reshape %product : tile<64x16xf32> -> tile<8x128xf32>
  %bits = bitcast %eighths : tile<8x128xf32> -> tile<8x128xi32>
  %checksums = reduce %bits dim=1 identities=[0 : i32] : tile<8x128xi32> -> tile<8xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %c = addi %a, %b : tile<i32>
    yield %c : tile<i32>
  }
  //! want %checksums: 613981594 514416714 935549599 950664810 814066094 775644471 -1433706710 -1155047180
  return
}
