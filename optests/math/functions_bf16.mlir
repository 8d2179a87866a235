// The functions of one bf16 argument, at ordinary points and at the ends of their domains.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @functions_bf16() {
  %x = constant <bf16: [0.5, -2.75, 10.5, 9.18e-41, -0.0, 0x7F80, 0xFF80, 0x7FC0]> : tile<8xbf16>
  %exp = exp %x : tile<8xbf16>
  //! want %exp within 1 ulp: 1.6484375 0.064 36352 1 1 inf 0 nan
  %exp2 = exp2 %x : tile<8xbf16>
  //! want %exp2 within 1 ulp: 1.4140625 0.1484375 1448 1 1 inf 0 nan
  %log = log %x : tile<8xbf16>
  //! want %log within 1 ulp: -0.691 nan 2.34375 -92 -inf inf nan nan
  %log2 = log2 %x : tile<8xbf16>
  //! want %log2 within 1 ulp: -1 nan 3.390625 -133 -inf inf nan nan
  %rsqrt = rsqrt %x : tile<8xbf16>
  //! want %rsqrt within 1 ulp: 1.4140625 nan 0.30859375 1.043e+20 -inf 0 nan nan
  %sin = sin %x : tile<8xbf16>
  //! want %sin within 1 ulp: 0.479 -0.381 -0.879 9.18e-41 -0 nan nan nan
  %cos = cos %x : tile<8xbf16>
  //! want %cos within 1 ulp: 0.87890625 -0.926 -0.475 1 1 nan nan nan
  %tan = tan %x : tile<8xbf16>
  //! want %tan within 1 ulp: 0.546875 0.412 1.8515625 9.18e-41 -0 nan nan nan
  %sinh = sinh %x : tile<8xbf16>
  //! want %sinh within 1 ulp: 0.51953125 -7.78125 18176 9.18e-41 -0 inf -inf nan
  %cosh = cosh %x : tile<8xbf16>
  //! want %cosh within 1 ulp: 1.125 7.84375 18176 1 1 inf inf nan
  %tanh = tanh %x : tile<8xbf16>
  //! want %tanh within 1 ulp: 0.463 -0.9921875 1 9.18e-41 -0 1 -1 nan
  return
}
