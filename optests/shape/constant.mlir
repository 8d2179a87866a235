// Splats and lists of every type that Hopper has, as the compiler reads them.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! constants: literal
entry @constant() {
  %scalar = constant <i32: -7> : tile<i32>
  //! want %scalar: -7
  %splat = constant <f32: -0.0> : tile<2x2xf32>
  //! want %splat: -0 -0, -0 -0
  %nested = constant <i16: [[1, -2], [32767, -32768]]> : tile<2x2xi16>
  //! want %nested: 1 -2, 32767 -32768
  %flags = constant <i1: [true, false, false, false]> : tile<4xi1>
  //! want %flags: 1 0 0 0
  %all_set = constant <i1: true> : tile<16xi1>
  //! want %all_set: 1*16
  %bytes = constant <i8: [-128, 127]> : tile<2xi8>
  //! want %bytes: -128 127
  %long = constant <i64: [-9223372036854775808, 4294967296]> : tile<2xi64>
  //! want %long: -9223372036854775808 4294967296
  %f16 = constant <f16: [1.5, -0.1, 0xFC00, 0x7E00]> : tile<4xf16>
  //! want %f16: 1.5 -0.1 -inf nan
  %bf16 = constant <bf16: [1.5, -0.1, 0xFF80, 0x7FC0]> : tile<4xbf16>
  //! want %bf16: 1.5 -0.1 -inf nan
  %tf32 = constant <tf32: [1.5, -0.1, 0x7FC00, 0x3FE00]> : tile<4xtf32>
  //! want %tf32: 1.5 -0.099975586 -inf nan
  %f32 = constant <f32: [1.5, -0.1, 0xFF800000, 0x7FC00000]> : tile<4xf32>
  //! want %f32: 1.5 -0.1 -inf nan
  %f64 = constant <f64: [1.5, -0.1, 0xFFF0000000000000, 0x7FF8000000000000]> : tile<4xf64>
  //! want %f64: 1.5 -0.1 -inf nan
  %f8E4M3FN = constant <f8E4M3FN: [1.5, -0.1, 448.0, 0x7F]> : tile<4xf8E4M3FN>
  //! want %f8E4M3FN: 1.5 -0.1015625 448 nan
  %f8E5M2 = constant <f8E5M2: [1.5, -0.1, 0xFC, 0x7E]> : tile<4xf8E5M2>
  //! want %f8E5M2: 1.5 -0.09375 -inf nan
  return
}
