// A sum is a tree. From left to right, these would stop at 256 and at 2048.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @long_sums() {
  %one_bf16 = constant <bf16: 1.0> : tile<1xbf16>
  %ones_bf16 = broadcast %one_bf16 : tile<1xbf16> -> tile<4096xbf16>
  %sum_bf16 = reduce %ones_bf16 dim=0 identities=[0.0 : bf16] : tile<4096xbf16> -> tile<bf16>
  (%a: tile<bf16>, %b: tile<bf16>) {
    %c = addf %a, %b : tile<bf16>
    yield %c : tile<bf16>
  }
  //! want %sum_bf16: 4096

  %one_f16 = constant <f16: 1.0> : tile<1xf16>
  %ones_f16 = broadcast %one_f16 : tile<1xf16> -> tile<4096xf16>
  %sum_f16 = reduce %ones_f16 dim=0 identities=[0.0 : f16] : tile<4096xf16> -> tile<f16>
  (%a: tile<f16>, %b: tile<f16>) {
    %c = addf %a, %b : tile<f16>
    yield %c : tile<f16>
  }
  //! want %sum_f16: 4096
  return
}
