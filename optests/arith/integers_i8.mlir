// i8 wraps around, and takes its signedness from the op.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @integers_i8() {
  %a = constant <i8: [7, -7, 7, -7, 127, -128, -1, 0]> : tile<8xi8>
  %b = constant <i8: [2, 2, -2, -2, 127, 3, -128, -1]> : tile<8xi8>
  %add = addi %a, %b : tile<8xi8>
  //! want %add: 9 -5 5 -9 -2 -125 127 -1
  %sub = subi %a, %b : tile<8xi8>
  //! want %sub: 5 -9 9 -5 0 125 127 1
  %mul = muli %a, %b : tile<8xi8>
  //! want %mul: 14 -14 -14 14 1 -128 -128 0
  %high = mulhii %a, %b : tile<8xi8>
  //! want %high: 0 1 6 -9 63 1 127 0
  %neg = negi %a : tile<8xi8>
  //! want %neg: -7 7 -7 7 -127 -128 1 0
  %abs = absi %a : tile<8xi8>
  //! want %abs: 7 7 7 7 127 -128 1 0
  %both = andi %a, %b : tile<8xi8>
  //! want %both: 2 0 6 -8 127 0 -128 0
  %either = ori %a, %b : tile<8xi8>
  //! want %either: 7 -5 -1 -1 127 -125 -1 -1
  %differ = xori %a, %b : tile<8xi8>
  //! want %differ: 5 -5 -7 7 0 -125 127 -1
  %smax = maxi %a, %b signed : tile<8xi8>
  //! want %smax: 7 2 7 -2 127 3 -1 0
  %umax = maxi %a, %b unsigned : tile<8xi8>
  //! want %umax: 7 -7 -2 -2 127 -128 -1 -1
  %smin = mini %a, %b signed : tile<8xi8>
  //! want %smin: 2 -7 -2 -7 127 -128 -128 -1
  %umin = mini %a, %b unsigned : tile<8xi8>
  //! want %umin: 2 2 7 -7 127 3 -128 0
  %srem = remi %a, %b signed : tile<8xi8>
  //! want %srem: 1 -1 1 -1 0 -2 -1 0
  %urem = remi %a, %b unsigned : tile<8xi8>
  //! want %urem: 1 1 7 -7 0 2 127 0
  %sdiv = divi %a, %b signed : tile<8xi8>
  //! want %sdiv: 3 -3 -3 3 1 -42 0 0
  %udiv = divi %a, %b unsigned : tile<8xi8>
  //! want %udiv: 3 124 0 0 1 42 1 0
  %sfloor = divi %a, %b signed rounding<negative_inf> : tile<8xi8>
  //! want %sfloor: 3 -4 -4 3 1 -43 0 0
  %sceil = divi %a, %b signed rounding<positive_inf> : tile<8xi8>
  //! want %sceil: 4 -3 -3 4 1 -42 1 0
  %uceil = divi %a, %b unsigned rounding<positive_inf> : tile<8xi8>
  //! want %uceil: 4 125 1 1 1 43 2 0
  %sless = cmpi less_than %a, %b, signed : tile<8xi8> -> tile<8xi1>
  //! want %sless: 0 1 0 1 0 1 0 0
  %uless = cmpi less_than %a, %b, unsigned : tile<8xi8> -> tile<8xi1>
  //! want %uless: 0 0 1 1 0 0 0 1

  %n = constant <i8: [0, 1, 7, 7, 3, 1, 4, 2]> : tile<8xi8>
  %left = shli %a, %n : tile<8xi8>
  //! want %left: 7 -14 -128 -128 -8 0 -16 0
  %sright = shri %a, %n signed : tile<8xi8>
  //! want %sright: 7 -4 0 -1 15 -64 -1 0
  %uright = shri %a, %n unsigned : tile<8xi8>
  //! want %uright: 7 124 0 1 15 64 15 0
  return
}
