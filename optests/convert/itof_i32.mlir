// Integers round to nearest even. They overflow to infinity, except that the 8-bit formats saturate.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @itof_i32() {
  %x = constant <i32: [0, -1, 17, 257, 2049, 65520, 16777217, -2147483648]> : tile<8xi32>
  %f16_signed = itof %x signed : tile<8xi32> -> tile<8xf16>
  //! want %f16_signed: 0 -1 17 257 2048 inf inf -inf
  %f16_unsigned = itof %x unsigned : tile<8xi32> -> tile<8xf16>
  //! want %f16_unsigned: 0 inf 17 257 2048 inf inf inf
  %bf16_signed = itof %x signed : tile<8xi32> -> tile<8xbf16>
  //! want %bf16_signed: 0 -1 17 256 2048 65536 16777216 -2.15e+09
  %bf16_unsigned = itof %x unsigned : tile<8xi32> -> tile<8xbf16>
  //! want %bf16_unsigned: 0 4294967296 17 256 2048 65536 16777216 2147483648
  %tf32_signed = itof %x signed : tile<8xi32> -> tile<8xtf32>
  //! want %tf32_signed: 0 -1 17 257 2048 65536 16777216 -2.1474836e+09
  %tf32_unsigned = itof %x unsigned : tile<8xi32> -> tile<8xtf32>
  //! want %tf32_unsigned: 0 4294967296 17 257 2048 65536 16777216 2147483648
  %f32_signed = itof %x signed : tile<8xi32> -> tile<8xf32>
  //! want %f32_signed: 0 -1 17 257 2049 65520 16777216 -2.1474836e+09
  %f32_unsigned = itof %x unsigned : tile<8xi32> -> tile<8xf32>
  //! want %f32_unsigned: 0 4294967296 17 257 2049 65520 16777216 2147483648
  %f64_signed = itof %x signed : tile<8xi32> -> tile<8xf64>
  //! want %f64_signed: 0 -1 17 257 2049 65520 16777217 -2147483648
  %f64_unsigned = itof %x unsigned : tile<8xi32> -> tile<8xf64>
  //! want %f64_unsigned: 0 4294967295 17 257 2049 65520 16777217 2147483648
  %f8E4M3FN_signed = itof %x signed : tile<8xi32> -> tile<8xf8E4M3FN>
  //! want %f8E4M3FN_signed: 0 -1 16 256 448 448 448 -448
  %f8E4M3FN_unsigned = itof %x unsigned : tile<8xi32> -> tile<8xf8E4M3FN>
  //! want %f8E4M3FN_unsigned: 0 448 16 256 448 448 448 448
  %f8E5M2_signed = itof %x signed : tile<8xi32> -> tile<8xf8E5M2>
  //! want %f8E5M2_signed: 0 -1 16 256 2048 57344 57344 -57344
  %f8E5M2_unsigned = itof %x unsigned : tile<8xi32> -> tile<8xf8E5M2>
  //! want %f8E5M2_unsigned: 0 57344 16 256 2048 57344 57344 57344
  return
}
