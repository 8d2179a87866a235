// From f8E5M2 to each other float type.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @ftof_f8E5M2() {
  %x = constant <f8E5M2: [
    1.25, 512.0, -57344.0, 1.52587890625e-5, 0.0009765625, -0.0, 0x7C, 0x7E
  ]> : tile<8xf8E5M2>
  %f16 = ftof %x : tile<8xf8E5M2> -> tile<8xf16>
  //! want %f16: 1.25 512 -57344 1.526e-05 0.000977 -0 inf nan
  %bf16 = ftof %x : tile<8xf8E5M2> -> tile<8xbf16>
  //! want %bf16: 1.25 512 -57344 1.53e-05 0.000977 -0 inf nan
  %tf32 = ftof %x : tile<8xf8E5M2> -> tile<8xtf32>
  //! want %tf32: 1.25 512 -57344 1.5258789e-05 0.0009765625 -0 inf nan
  %f32 = ftof %x : tile<8xf8E5M2> -> tile<8xf32>
  //! want %f32: 1.25 512 -57344 1.5258789e-05 0.0009765625 -0 inf nan
  %f64 = ftof %x : tile<8xf8E5M2> -> tile<8xf64>
  //! want %f64: 1.25 512 -57344 1.52587890625e-05 0.0009765625 -0 inf nan
  %f8E4M3FN = ftof %x : tile<8xf8E5M2> -> tile<8xf8E4M3FN>
  //! want %f8E4M3FN: 1.25 448 -448 0 0 -0 448 nan
  return
}
