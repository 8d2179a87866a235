// An f16 accumulator is rounded after each 16 products.
// The bits of each eighth of the result are added up.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! sums: sm_90
entry @card_f16_sums_in_f16() {
  %count = iota : tile<1024xi32>
  %square = muli %count, %count : tile<1024xi32>
  %odd = constant <i32: 1327217885> : tile<1024xi32>
  %scrambled = muli %square, %odd : tile<1024xi32>
  %large = itof %scrambled signed : tile<1024xi32> -> tile<1024xf32>
  %scale = constant <f32: 1.0e-9> : tile<1024xf32>
  %linear = mulf %large, %scale : tile<1024xf32>
  %squared = mulf %linear, %linear : tile<1024xf32>
  %numbers = mulf %squared, %linear : tile<1024xf32>
  %first = constant <i32: 0> : tile<i32>
  %second = constant <i32: 0> : tile<i32>
  %third = constant <i32: 1> : tile<i32>
  %lhs_part = extract %numbers[%first] : tile<1024xf32> -> tile<512xf32>
  %lhs_flat = ftof %lhs_part : tile<512xf32> -> tile<512xf16>
  %lhs = reshape %lhs_flat : tile<512xf16> -> tile<16x32xf16>
  %rhs_part = extract %numbers[%second] : tile<1024xf32> -> tile<1024xf32>
  %rhs_flat = ftof %rhs_part : tile<1024xf32> -> tile<1024xf16>
  %rhs = reshape %rhs_flat : tile<1024xf16> -> tile<32x32xf16>
  %acc_part = extract %numbers[%third] : tile<1024xf32> -> tile<512xf32>
  %acc_flat = ftof %acc_part : tile<512xf32> -> tile<512xf16>
  %acc = reshape %acc_flat : tile<512xf16> -> tile<16x32xf16>
  %product = mmaf %lhs, %rhs, %acc : tile<16x32xf16>, tile<32x32xf16>, tile<16x32xf16>
  %eighths = reshape %product : tile<16x32xf16> -> tile<8x64xf16>
  %bits = bitcast %eighths : tile<8x64xf16> -> tile<8x64xi16>
  %checksums = reduce %bits dim=1 identities=[0 : i16] : tile<8x64xi16> -> tile<8xi16>
  (%a: tile<i16>, %b: tile<i16>) {
    %c = addi %a, %b : tile<i16>
    yield %c : tile<i16>
  }
  //! want %checksums: 21143 29078 -26063 -12778 -10165 -8313 27954 14233
  return
}
