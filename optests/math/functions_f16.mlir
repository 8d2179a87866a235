// The functions of one f16 argument, at ordinary points and at the ends of their domains.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @functions_f16() {
  %x = constant <f16: [0.5, -2.75, 10.5, 5.96e-08, -0.0, 0x7C00, 0xFC00, 0x7E00]> : tile<8xf16>
  %exp = exp %x : tile<8xf16>
  //! want %exp within 1 ulp: 1.6484375 0.0639 36320 1 1 inf 0 nan
  %exp2 = exp2 %x : tile<8xf16>
  //! want %exp2 within 1 ulp: 1.4140625 0.1487 1448 1 1 inf 0 nan
  %log = log %x : tile<8xf16>
  //! want %log within 1 ulp: -0.6934 nan 2.3515625 -16.640625 -inf inf nan nan
  %log2 = log2 %x : tile<8xf16>
  //! want %log2 within 1 ulp: -1 nan 3.393 -24 -inf inf nan nan
  %rsqrt = rsqrt %x : tile<8xf16>
  //! want %rsqrt within 1 ulp: 1.4140625 nan 0.30859375 4096 -inf 0 nan nan
  %sin = sin %x : tile<8xf16>
  //! want %sin within 1 ulp: 0.4795 -0.3816 -0.88 5.96e-08 -0 nan nan nan
  %cos = cos %x : tile<8xf16>
  //! want %cos within 1 ulp: 0.8774 -0.9243 -0.4756 1 1 nan nan nan
  %tan = tan %x : tile<8xf16>
  //! want %tan within 1 ulp: 0.5464 0.4128 1.85 5.96e-08 -0 nan nan nan
  %sinh = sinh %x : tile<8xf16>
  //! want %sinh within 1 ulp: 0.521 -7.7890625 18160 5.96e-08 -0 inf -inf nan
  %cosh = cosh %x : tile<8xf16>
  //! want %cosh within 1 ulp: 1.128 7.8515625 18160 1 1 inf inf nan
  %tanh = tanh %x : tile<8xf16>
  //! want %tanh within 1 ulp: 0.4622 -0.9917 1 5.96e-08 -0 1 -1 nan
  return
}
