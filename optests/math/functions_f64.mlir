// The functions of one f64 argument, at ordinary points and at the ends of their domains.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @functions_f64() {
  %x = constant <f64: [
    0.5, -2.75, 10.5, 5.0e-324, -0.0, 0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000
  ]> : tile<8xf64>
  %exp = exp %x : tile<8xf64>
  //! want %exp within 4 ulp: 1.6487212707001282 0.06392786120670757 36315.502674246636 1 1 inf 0 nan
  %exp2 = exp2 %x : tile<8xf64>
  //! want %exp2 within 4 ulp: 1.414213562373095 0.14865088937534013 1448.1546878700492 1 1 inf 0 nan
  %log = log %x : tile<8xf64>
  //! want %log within 4 ulp: -0.6931471805599453 nan 2.3513752571634776 -744.4400719213812 -inf inf nan nan
  %log2 = log2 %x : tile<8xf64>
  //! want %log2 within 4 ulp: -1 nan 3.3923174227787602 -1074 -inf inf nan nan
  %rsqrt = rsqrt %x : tile<8xf64>
  //! want %rsqrt within 4 ulp:
  //!   1.4142135623730951 nan 0.3086066999241838 4.4989137945431964e+161 -inf 0 nan nan
  %sin = sin %x : tile<8xf64>
  //! want %sin within 4 ulp: 0.479425538604203 -0.38166099205233167 -0.87969575997167 5e-324 -0 nan nan nan
  %cos = cos %x : tile<8xf64>
  //! want %cos within 4 ulp: 0.8775825618903728 -0.9243023786324636 -0.47553692799599256 1 1 nan nan nan
  %tan = tan %x : tile<8xf64>
  //! want %tan within 4 ulp: 0.5463024898437905 0.4129178944849325 1.8498999934219271 5e-324 -0 nan nan nan
  %sinh = sinh %x : tile<8xf64>
  //! want %sinh within 4 ulp: 0.5210953054937474 -7.789352011490732 18157.751323355093 5e-324 -0 inf -inf nan
  %cosh = cosh %x : tile<8xf64>
  //! want %cosh within 4 ulp: 1.1276259652063807 7.853279872697439 18157.751350891544 1 1 inf inf nan
  %tanh = tanh %x : tile<8xf64>
  //! want %tanh within 4 ulp: 0.4621171572600098 -0.9918597245682077 0.9999999984834879 5e-324 -0 1 -1 nan
  return
}
