// A count of the width or more shifts every bit out, except that the card reads only the low 32 bits of a
// count.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @long_shifts() {
  %a_i8 = constant <i8: [5, -5, -5, -5]> : tile<4xi8>
  %n_i8 = constant <i8: [8, 8, -1, 100]> : tile<4xi8>
  %left_i8 = shli %a_i8, %n_i8 : tile<4xi8>
  //! want %left_i8: 0 0 0 0
  %sright_i8 = shri %a_i8, %n_i8 signed : tile<4xi8>
  //! want %sright_i8: 0 -1 -1 -1
  %uright_i8 = shri %a_i8, %n_i8 unsigned : tile<4xi8>
  //! want %uright_i8: 0 0 0 0

  %a_i32 = constant <i32: [5, -5, -5, -5]> : tile<4xi32>
  %n_i32 = constant <i32: [32, 32, -1, 100]> : tile<4xi32>
  %left_i32 = shli %a_i32, %n_i32 : tile<4xi32>
  //! want %left_i32: 0 0 0 0
  %sright_i32 = shri %a_i32, %n_i32 signed : tile<4xi32>
  //! want %sright_i32: 0 -1 -1 -1
  %uright_i32 = shri %a_i32, %n_i32 unsigned : tile<4xi32>
  //! want %uright_i32: 0 0 0 0

  %a_i64 = constant <i64: [5, -5, -5, -5]> : tile<4xi64>
  %n_i64 = constant <i64: [64, 64, -1, 4294967297]> : tile<4xi64>
  %left_i64 = shli %a_i64, %n_i64 : tile<4xi64>
  //! want %left_i64: 0 0 0 -10
  %sright_i64 = shri %a_i64, %n_i64 signed : tile<4xi64>
  //! want %sright_i64: 0 -1 -1 -3
  %uright_i64 = shri %a_i64, %n_i64 unsigned : tile<4xi64>
  //! want %uright_i64: 0 0 0 9223372036854775805
  return
}
