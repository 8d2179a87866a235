// A NaN that arithmetic makes has no sign, whatever the CPU would give it.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @print_nan() {
  %x_f16 = constant <f16: [0.0, 0xFC00]> : tile<2xf16>
  %quotient_f16 = divf %x_f16, %x_f16 : tile<2xf16>
  %root_f16 = sqrt %x_f16 : tile<2xf16>
  %t0 = print_tko "%f %f\n", %quotient_f16, %root_f16 : tile<2xf16>, tile<2xf16> -> token

  %x_bf16 = constant <bf16: [0.0, 0xFF80]> : tile<2xbf16>
  %quotient_bf16 = divf %x_bf16, %x_bf16 : tile<2xbf16>
  %root_bf16 = sqrt %x_bf16 : tile<2xbf16>
  %t1 = print_tko "%f %f\n", %quotient_bf16, %root_bf16 token=%t0 : tile<2xbf16>, tile<2xbf16> -> token

  %x_f32 = constant <f32: [0.0, 0xFF800000]> : tile<2xf32>
  %quotient_f32 = divf %x_f32, %x_f32 : tile<2xf32>
  %root_f32 = sqrt %x_f32 : tile<2xf32>
  %t2 = print_tko "%f %f\n", %quotient_f32, %root_f32 token=%t1 : tile<2xf32>, tile<2xf32> -> token

  //! prints:
  //!   "[nan, nan] [0.000000, nan]\n"
  //!   "[nan, nan] [0.000000, nan]\n"
  //!   "[nan, nan] [0.000000, nan]\n"
  return
}
