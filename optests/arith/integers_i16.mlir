// i16 wraps around, and takes its signedness from the op.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @integers_i16() {
  %a = constant <i16: [7, -7, 7, -7, 32767, -32768, -1, 0]> : tile<8xi16>
  %b = constant <i16: [2, 2, -2, -2, 32767, 3, -32768, -1]> : tile<8xi16>
  %add = addi %a, %b : tile<8xi16>
  //! want %add: 9 -5 5 -9 -2 -32765 32767 -1
  %sub = subi %a, %b : tile<8xi16>
  //! want %sub: 5 -9 9 -5 0 32765 32767 1
  %mul = muli %a, %b : tile<8xi16>
  //! want %mul: 14 -14 -14 14 1 -32768 -32768 0
  %high = mulhii %a, %b : tile<8xi16>
  //! want %high: 0 1 6 -9 16383 1 32767 0
  %neg = negi %a : tile<8xi16>
  //! want %neg: -7 7 -7 7 -32767 -32768 1 0
  %abs = absi %a : tile<8xi16>
  //! want %abs: 7 7 7 7 32767 -32768 1 0
  %both = andi %a, %b : tile<8xi16>
  //! want %both: 2 0 6 -8 32767 0 -32768 0
  %either = ori %a, %b : tile<8xi16>
  //! want %either: 7 -5 -1 -1 32767 -32765 -1 -1
  %differ = xori %a, %b : tile<8xi16>
  //! want %differ: 5 -5 -7 7 0 -32765 32767 -1
  %smax = maxi %a, %b signed : tile<8xi16>
  //! want %smax: 7 2 7 -2 32767 3 -1 0
  %umax = maxi %a, %b unsigned : tile<8xi16>
  //! want %umax: 7 -7 -2 -2 32767 -32768 -1 -1
  %smin = mini %a, %b signed : tile<8xi16>
  //! want %smin: 2 -7 -2 -7 32767 -32768 -32768 -1
  %umin = mini %a, %b unsigned : tile<8xi16>
  //! want %umin: 2 2 7 -7 32767 3 -32768 0
  %srem = remi %a, %b signed : tile<8xi16>
  //! want %srem: 1 -1 1 -1 0 -2 -1 0
  %urem = remi %a, %b unsigned : tile<8xi16>
  //! want %urem: 1 1 7 -7 0 2 32767 0
  %sdiv = divi %a, %b signed : tile<8xi16>
  //! want %sdiv: 3 -3 -3 3 1 -10922 0 0
  %udiv = divi %a, %b unsigned : tile<8xi16>
  //! want %udiv: 3 32764 0 0 1 10922 1 0
  %sfloor = divi %a, %b signed rounding<negative_inf> : tile<8xi16>
  //! want %sfloor: 3 -4 -4 3 1 -10923 0 0
  %sceil = divi %a, %b signed rounding<positive_inf> : tile<8xi16>
  //! want %sceil: 4 -3 -3 4 1 -10922 1 0
  %uceil = divi %a, %b unsigned rounding<positive_inf> : tile<8xi16>
  //! want %uceil: 4 32765 1 1 1 10923 2 0
  %sless = cmpi less_than %a, %b, signed : tile<8xi16> -> tile<8xi1>
  //! want %sless: 0 1 0 1 0 1 0 0
  %uless = cmpi less_than %a, %b, unsigned : tile<8xi16> -> tile<8xi1>
  //! want %uless: 0 0 1 1 0 0 0 1

  %n = constant <i16: [0, 1, 15, 15, 3, 1, 4, 2]> : tile<8xi16>
  %left = shli %a, %n : tile<8xi16>
  //! want %left: 7 -14 -32768 -32768 -8 0 -16 0
  %sright = shri %a, %n signed : tile<8xi16>
  //! want %sright: 7 -4 0 -1 4095 -16384 -1 0
  %uright = shri %a, %n unsigned : tile<8xi16>
  //! want %uright: 7 32764 0 1 4095 16384 4095 0
  return
}
