// Each side has its own signedness.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @mmai() {
  %a = constant <i8: [[1, -2, 127, -128], [0, 5, -1, 3]]> : tile<2x4xi8>
  %b = constant <i8: [[1, -1], [2, 100], [-128, 3], [-128, 8]]> : tile<4x2xi8>
  %acc = constant <i32: [[1000000, 0], [-5, 7]]> : tile<2x2xi32>
  %signed_signed = mmai %a, %b, %acc signed signed : tile<2x4xi8>, tile<4x2xi8>, tile<2x2xi32>
  //! want %signed_signed: 1000125 -844, -251 528
  %signed_unsigned = mmai %a, %b, %acc signed unsigned : tile<2x4xi8>, tile<4x2xi8>, tile<2x2xi32>
  //! want %signed_unsigned: 999869 -588, 261 528
  %unsigned_signed = mmai %a, %b, %acc unsigned signed : tile<2x4xi8>, tile<4x2xi8>, tile<2x2xi32>
  //! want %unsigned_signed: 967869 26804, -33019 1296
  %unsigned_unsigned = mmai %a, %b, %acc unsigned unsigned : tile<2x4xi8>, tile<4x2xi8>, tile<2x2xi32>
  //! want %unsigned_unsigned: 1033149 27060, 33029 1296
  return
}
