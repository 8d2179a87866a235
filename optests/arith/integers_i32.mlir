// i32 wraps around, and takes its signedness from the op.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @integers_i32() {
  %a = constant <i32: [7, -7, 7, -7, 2147483647, -2147483648, -1, 0]> : tile<8xi32>
  %b = constant <i32: [2, 2, -2, -2, 2147483647, 3, -2147483648, -1]> : tile<8xi32>
  %add = addi %a, %b : tile<8xi32>
  //! want %add: 9 -5 5 -9 -2 -2147483645 2147483647 -1
  %sub = subi %a, %b : tile<8xi32>
  //! want %sub: 5 -9 9 -5 0 2147483645 2147483647 1
  %mul = muli %a, %b : tile<8xi32>
  //! want %mul: 14 -14 -14 14 1 -2147483648 -2147483648 0
  %high = mulhii %a, %b : tile<8xi32>
  //! want %high: 0 1 6 -9 1073741823 1 2147483647 0
  %neg = negi %a : tile<8xi32>
  //! want %neg: -7 7 -7 7 -2147483647 -2147483648 1 0
  %abs = absi %a : tile<8xi32>
  //! want %abs: 7 7 7 7 2147483647 -2147483648 1 0
  %both = andi %a, %b : tile<8xi32>
  //! want %both: 2 0 6 -8 2147483647 0 -2147483648 0
  %either = ori %a, %b : tile<8xi32>
  //! want %either: 7 -5 -1 -1 2147483647 -2147483645 -1 -1
  %differ = xori %a, %b : tile<8xi32>
  //! want %differ: 5 -5 -7 7 0 -2147483645 2147483647 -1
  %smax = maxi %a, %b signed : tile<8xi32>
  //! want %smax: 7 2 7 -2 2147483647 3 -1 0
  %umax = maxi %a, %b unsigned : tile<8xi32>
  //! want %umax: 7 -7 -2 -2 2147483647 -2147483648 -1 -1
  %smin = mini %a, %b signed : tile<8xi32>
  //! want %smin: 2 -7 -2 -7 2147483647 -2147483648 -2147483648 -1
  %umin = mini %a, %b unsigned : tile<8xi32>
  //! want %umin: 2 2 7 -7 2147483647 3 -2147483648 0
  %srem = remi %a, %b signed : tile<8xi32>
  //! want %srem: 1 -1 1 -1 0 -2 -1 0
  %urem = remi %a, %b unsigned : tile<8xi32>
  //! want %urem: 1 1 7 -7 0 2 2147483647 0
  %sdiv = divi %a, %b signed : tile<8xi32>
  //! want %sdiv: 3 -3 -3 3 1 -715827882 0 0
  %udiv = divi %a, %b unsigned : tile<8xi32>
  //! want %udiv: 3 2147483644 0 0 1 715827882 1 0
  %sfloor = divi %a, %b signed rounding<negative_inf> : tile<8xi32>
  //! want %sfloor: 3 -4 -4 3 1 -715827883 0 0
  %sceil = divi %a, %b signed rounding<positive_inf> : tile<8xi32>
  //! want %sceil: 4 -3 -3 4 1 -715827882 1 0
  %uceil = divi %a, %b unsigned rounding<positive_inf> : tile<8xi32>
  //! want %uceil: 4 2147483645 1 1 1 715827883 2 0
  %sless = cmpi less_than %a, %b, signed : tile<8xi32> -> tile<8xi1>
  //! want %sless: 0 1 0 1 0 1 0 0
  %uless = cmpi less_than %a, %b, unsigned : tile<8xi32> -> tile<8xi1>
  //! want %uless: 0 0 1 1 0 0 0 1

  %n = constant <i32: [0, 1, 31, 31, 3, 1, 4, 2]> : tile<8xi32>
  %left = shli %a, %n : tile<8xi32>
  //! want %left: 7 -14 -2147483648 -2147483648 -8 0 -16 0
  %sright = shri %a, %n signed : tile<8xi32>
  //! want %sright: 7 -4 0 -1 268435455 -1073741824 -1 0
  %uright = shri %a, %n unsigned : tile<8xi32>
  //! want %uright: 7 2147483644 0 1 268435455 1073741824 268435455 0
  return
}
