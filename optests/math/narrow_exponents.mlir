// The exponent of fpowi is signed at any width, so a true i1 is -1.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @narrow_exponents() {
  %x = constant <f32: [2.0, -2.0, 1.5, 4.0]> : tile<4xf32>
  %n_i1 = constant <i1: [true, true, false, true]> : tile<4xi1>
  %power_i1 = fpowi %x, %n_i1 : tile<4xf32>, tile<4xi1>
  //! want %power_i1: 0.5 -0.5 1 0.25
  %n_i8 = constant <i8: [127, -3, 2, -1]> : tile<4xi8>
  %power_i8 = fpowi %x, %n_i8 : tile<4xf32>, tile<4xi8>
  //! want %power_i8: 1.7014118e+38 -0.125 2.25 0.25
  %n_i16 = constant <i16: [200, -3, 0, 3]> : tile<4xi16>
  %power_i16 = fpowi %x, %n_i16 : tile<4xf32>, tile<4xi16>
  //! want %power_i16: inf -0.125 1 64
  return
}
