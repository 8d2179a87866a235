// The error function and its complement.
//! format: 1
//! reference: mpmath 1.3.0 at 50 digits
//! no-gpu: no released bytecode version has these ops
entry @erf() {
  %x_f16 = constant <f16: [0.5, -1.25, 3.0, 9.0, -0.0, 0x7C00, 0xFC00, 0x7E00]> : tile<8xf16>
  %erf_f16 = erf %x_f16 : tile<8xf16>
  //! want %erf_f16 within 1 ulp: 0.5205 -0.923 1 1 -0 1 -1 nan
  %erfc_f16 = erfc %x_f16 : tile<8xf16>
  //! want %erfc_f16 within 1 ulp: 0.4795 1.923 2.21e-05 0 1 0 2 nan

  %x_bf16 = constant <bf16: [0.5, -1.25, 3.0, 9.0, -0.0, 0x7F80, 0xFF80, 0x7FC0]> : tile<8xbf16>
  %erf_bf16 = erf %x_bf16 : tile<8xbf16>
  //! want %erf_bf16 within 1 ulp: 0.51953125 -0.921875 1 1 -0 1 -1 nan
  %erfc_bf16 = erfc %x_bf16 : tile<8xbf16>
  //! want %erfc_bf16 within 1 ulp: 0.48046875 1.921875 2.21e-05 4.14e-37 1 0 2 nan

  %x_f32 = constant <f32: [0.5, -1.25, 3.0, 9.0, -0.0, 0x7F800000, 0xFF800000, 0x7FC00000]> : tile<8xf32>
  %erf_f32 = erf %x_f32 : tile<8xf32>
  //! want %erf_f32 within 4 ulp: 0.5204999 -0.92290014 0.9999779 1 -0 1 -1 nan
  %erfc_f32 = erfc %x_f32 : tile<8xf32>
  //! want %erfc_f32 within 4 ulp: 0.47950011 1.9229001 2.2090497e-05 4.1370317e-37 1 0 2 nan

  %x_f64 = constant <f64: [
    0.5, -1.25, 3.0, 9.0, -0.0, 0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000
  ]> : tile<8xf64>
  %erf_f64 = erf %x_f64 : tile<8xf64>
  //! want %erf_f64 within 4 ulp: 0.5204998778130465 -0.9229001282564583 0.9999779095030014 1 -0 1 -1 nan
  %erfc_f64 = erfc %x_f64 : tile<8xf64>
  //! want %erfc_f64 within 4 ulp: 0.4795001221869535 1.9229001282564582 2.209049699858544e-05 4.13703174651381e-37 1 0 2 nan
  return
}
