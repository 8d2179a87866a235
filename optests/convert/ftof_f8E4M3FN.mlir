// From f8E4M3FN to each other float type.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @ftof_f8E4M3FN() {
  %x = constant <f8E4M3FN: [
    1.125, 1.375, 448.0, -448.0, 0.001953125, 0.015625, -0.0, 0x7F
  ]> : tile<8xf8E4M3FN>
  %f16 = ftof %x : tile<8xf8E4M3FN> -> tile<8xf16>
  //! want %f16: 1.125 1.375 448 -448 0.001953 0.015625 -0 nan
  %bf16 = ftof %x : tile<8xf8E4M3FN> -> tile<8xbf16>
  //! want %bf16: 1.125 1.375 448 -448 0.00195 0.015625 -0 nan
  %tf32 = ftof %x : tile<8xf8E4M3FN> -> tile<8xtf32>
  //! want %tf32: 1.125 1.375 448 -448 0.001953125 0.015625 -0 nan
  %f32 = ftof %x : tile<8xf8E4M3FN> -> tile<8xf32>
  //! want %f32: 1.125 1.375 448 -448 0.001953125 0.015625 -0 nan
  %f64 = ftof %x : tile<8xf8E4M3FN> -> tile<8xf64>
  //! want %f64: 1.125 1.375 448 -448 0.001953125 0.015625 -0 nan
  %f8E5M2 = ftof %x : tile<8xf8E4M3FN> -> tile<8xf8E5M2>
  //! want %f8E5M2: 1 1.5 448 -448 0.00195 0.015625 -0 nan
  return
}
