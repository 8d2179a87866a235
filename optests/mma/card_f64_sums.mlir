// Tensor cores chain f64 from the accumulator.
// The bits of each eighth of the result are added up.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! sums: sm_90
entry @card_f64_sums() {
  %count = iota : tile<256xi32>
  %square = muli %count, %count : tile<256xi32>
  %odd = constant <i32: 1327217885> : tile<256xi32>
  %scrambled = muli %square, %odd : tile<256xi32>
  %large = itof %scrambled signed : tile<256xi32> -> tile<256xf32>
  %scale = constant <f32: 1.0e-9> : tile<256xf32>
  %linear = mulf %large, %scale : tile<256xf32>
  %squared = mulf %linear, %linear : tile<256xf32>
  %numbers = mulf %squared, %linear : tile<256xf32>
  %first = constant <i32: 0> : tile<i32>
  %second = constant <i32: 0> : tile<i32>
  %third = constant <i32: 0> : tile<i32>
  %lhs_part = extract %numbers[%first] : tile<256xf32> -> tile<64xf32>
  %lhs_flat = ftof %lhs_part : tile<64xf32> -> tile<64xf64>
  %lhs = reshape %lhs_flat : tile<64xf64> -> tile<8x8xf64>
  %rhs_part = extract %numbers[%second] : tile<256xf32> -> tile<256xf32>
  %rhs_flat = ftof %rhs_part : tile<256xf32> -> tile<256xf64>
  %rhs_long = mulf %rhs_flat, %rhs_flat : tile<256xf64>
  %rhs = reshape %rhs_long : tile<256xf64> -> tile<8x32xf64>
  %acc_part = extract %numbers[%third] : tile<256xf32> -> tile<256xf32>
  %acc_flat = ftof %acc_part : tile<256xf32> -> tile<256xf64>
  %acc = reshape %acc_flat : tile<256xf64> -> tile<8x32xf64>
  %product = mmaf %lhs, %rhs, %acc : tile<8x8xf64>, tile<8x32xf64>, tile<8x32xf64>
  %eighths = reshape %product : tile<8x32xf64> -> tile<8x32xf64>
  %bits = bitcast %eighths : tile<8x32xf64> -> tile<8x32xi64>
  %checksums = reduce %bits dim=1 identities=[0 : i64] : tile<8x32xi64> -> tile<8xi64>
  (%a: tile<i64>, %b: tile<i64>) {
    %c = addi %a, %b : tile<i64>
    yield %c : tile<i64>
  }
  //! want %checksums:
  //!   -8723286903979870433 -8366945082273513492 857948213890021864 -8752211238070771194 910743577736158890
  //!   900052587415759833 762395096658004098 -8421983553831408759
  return
}
