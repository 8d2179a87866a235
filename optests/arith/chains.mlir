// f16 and bf16 round after every op, so small addends are lost one by one.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @chains() {
  %big_f16 = constant <f16: [2048.0, 2050.0, 2047.0, 0.1]> : tile<4xf16>
  %one_f16 = constant <f16: 1.0> : tile<4xf16>
  %once_f16 = addf %big_f16, %one_f16 : tile<4xf16>
  %twice_f16 = addf %once_f16, %one_f16 : tile<4xf16>
  %gain_f16 = subf %twice_f16, %big_f16 : tile<4xf16>
  //! want %gain_f16: 0 2 1 2

  %big_bf16 = constant <bf16: [256.0, 258.0, 255.0, 0.1]> : tile<4xbf16>
  %one_bf16 = constant <bf16: 1.0> : tile<4xbf16>
  %once_bf16 = addf %big_bf16, %one_bf16 : tile<4xbf16>
  %twice_bf16 = addf %once_bf16, %one_bf16 : tile<4xbf16>
  %gain_bf16 = subf %twice_bf16, %big_bf16 : tile<4xbf16>
  //! want %gain_bf16: 0 2 1 1.9921875
  return
}
