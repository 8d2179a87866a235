// From f32: ties, overflow and subnormals. The 8-bit formats saturate, infinities too.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @ftof_f32() {
  %x = constant <f32: [
    1.00048828125, 1.00146484375, 1.00390625, 1.01171875, 1.0625, 1.1875, 464.0, 61440.0, 65520.0,
    -3.4028235e38, 2.9802322e-8, 0.0009765625, 1.0e-45, -0.0, 0xFF800000, 0x7FC00000
  ]> : tile<16xf32>
  %f64 = ftof %x : tile<16xf32> -> tile<16xf64>
  //! want %f64:
  //!   1.00048828125 1.00146484375 1.00390625 1.01171875 1.0625 1.1875 464 61440 65520
  //!   -3.4028234663852886e+38 2.9802322387695312e-08 0.0009765625 1.401298464324817e-45 -0 -inf nan
  %f16 = ftof %x : tile<16xf32> -> tile<16xf16>
  //! want %f16: 1 1.002 1.00390625 1.01171875 1.0625 1.1875 464 61440 inf -inf 0 0.000977 0 -0 -inf nan
  %f16_zero = ftof %x rounding<zero> : tile<16xf32> -> tile<16xf16>
  //! want %f16_zero:
  //!   1 1.001 1.00390625 1.01171875 1.0625 1.1875 464 61440 65504 -65504 0 0.000977 0 -0 -inf nan
  %bf16 = ftof %x : tile<16xf32> -> tile<16xbf16>
  //! want %bf16: 1 1 1 1.015625 1.0625 1.1875 464 61440 65536 -inf 2.98e-08 0.000977 0 -0 -inf nan
  %bf16_zero = ftof %x rounding<zero> : tile<16xf32> -> tile<16xbf16>
  //! want %bf16_zero: 1 1 1 1.0078125 1.0625 1.1875 464 61440 65280 -3.39e+38 2.98e-08 0.000977 0 -0 -inf nan
  %tf32 = ftof %x : tile<16xf32> -> tile<16xtf32>
  //! want %tf32:
  //!   1 1.0019531 1.00390625 1.01171875 1.0625 1.1875 464 61440 65536 -inf 2.9802322e-08 0.0009765625 0 -0
  //!   -inf nan
  %tf32_zero = ftof %x rounding<zero> : tile<16xf32> -> tile<16xtf32>
  //! want %tf32_zero:
  //!   1 1.0009766 1.00390625 1.01171875 1.0625 1.1875 464 61440 65504 -3.4011621e+38 2.9802322e-08
  //!   0.0009765625 0 -0 -inf nan
  %tf32_away = ftof %x rounding<nearest_away> : tile<16xf32> -> tile<16xtf32>
  //! want %tf32_away:
  //!   1.0009766 1.0019531 1.00390625 1.01171875 1.0625 1.1875 464 61440 65536 -inf 2.9802322e-08
  //!   0.0009765625 0 -0 -inf nan
  %f8E4M3FN = ftof %x : tile<16xf32> -> tile<16xf8E4M3FN>
  //! want %f8E4M3FN: 1 1 1 1 1 1.25 448 448 448 -448 0 0 0 -0 -448 nan
  %f8E5M2 = ftof %x : tile<16xf32> -> tile<16xf8E5M2>
  //! want %f8E5M2: 1 1 1 1 1 1.25 448 57344 57344 -57344 0 0.000977 0 -0 -57344 nan
  return
}
