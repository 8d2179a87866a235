// The functions of one f32 argument, at ordinary points and at the ends of their domains.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @functions_f32() {
  %x = constant <f32: [0.5, -2.75, 10.5, 1.4e-45, -0.0, 0x7F800000, 0xFF800000, 0x7FC00000]> : tile<8xf32>
  %exp = exp %x : tile<8xf32>
  //! want %exp within 4 ulp: 1.6487212 0.06392786 36315.504 1 1 inf 0 nan
  %exp2 = exp2 %x : tile<8xf32>
  //! want %exp2 within 4 ulp: 1.4142135 0.14865088 1448.1547 1 1 inf 0 nan
  %log = log %x : tile<8xf32>
  //! want %log within 4 ulp: -0.6931472 nan 2.3513753 -103.27893 -inf inf nan nan
  %log2 = log2 %x : tile<8xf32>
  //! want %log2 within 4 ulp: -1 nan 3.3923173 -149 -inf inf nan nan
  %rsqrt = rsqrt %x : tile<8xf32>
  //! want %rsqrt within 4 ulp: 1.4142134 nan 0.30860668 2.6713736e+22 -inf 0 nan nan
  %sin = sin %x : tile<8xf32>
  //! want %sin within 4 ulp: 0.47942555 -0.381661 -0.8796958 1.4e-45 -0 nan nan nan
  %cos = cos %x : tile<8xf32>
  //! want %cos within 4 ulp: 0.87758255 -0.9243024 -0.47553694 1 1 nan nan nan
  %tan = tan %x : tile<8xf32>
  //! want %tan within 4 ulp: 0.5463025 0.4129179 1.8498999 1.4e-45 -0 nan nan nan
  %sinh = sinh %x : tile<8xf32>
  //! want %sinh within 4 ulp: 0.5210953 -7.789352 18157.752 1.4e-45 -0 inf -inf nan
  %cosh = cosh %x : tile<8xf32>
  //! want %cosh within 4 ulp: 1.127626 7.8532796 18157.752 1 1 inf inf nan
  %tanh = tanh %x : tile<8xf32>
  //! want %tanh within 4 ulp: 0.4621172 -0.99185973 1 1.4e-45 -0 1 -1 nan
  return
}
