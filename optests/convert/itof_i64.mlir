// From i64 with one rounding. The first two lie just above a tie, which going through f64 would hide.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @itof_i64() {
  %x = constant <i64: [1152921573326323713, 1157425104234217473, 9007199254740993, -1]> : tile<4xi64>
  %f16_signed = itof %x signed : tile<4xi64> -> tile<4xf16>
  //! want %f16_signed: inf inf inf -1
  %f16_unsigned = itof %x unsigned : tile<4xi64> -> tile<4xf16>
  //! want %f16_unsigned: inf inf inf inf
  %bf16_signed = itof %x signed : tile<4xi64> -> tile<4xbf16>
  //! want %bf16_signed: 1.153e+18 1.16e+18 9.01e+15 -1
  %bf16_unsigned = itof %x unsigned : tile<4xi64> -> tile<4xbf16>
  //! want %bf16_unsigned: 1.153e+18 1.16e+18 9.01e+15 1.845e+19
  %f32_signed = itof %x signed : tile<4xi64> -> tile<4xf32>
  //! want %f32_signed: 1.1529216e+18 1.1574251e+18 9.007199e+15 -1
  %f32_unsigned = itof %x unsigned : tile<4xi64> -> tile<4xf32>
  //! want %f32_unsigned: 1.1529216e+18 1.1574251e+18 9.007199e+15 1.8446744e+19
  %f64_signed = itof %x signed : tile<4xi64> -> tile<4xf64>
  //! want %f64_signed: 1.1529215733263237e+18 1.1574251042342175e+18 9007199254740992 -1
  %f64_unsigned = itof %x unsigned : tile<4xi64> -> tile<4xf64>
  //! want %f64_unsigned:
  //!   1.1529215733263237e+18 1.1574251042342175e+18 9007199254740992 1.8446744073709552e+19
  return
}
