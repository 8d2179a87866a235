// i64 wraps around, and takes its signedness from the op.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @integers_i64() {
  %a = constant <i64: [7, -7, 7, -7, 9223372036854775807, -9223372036854775808, -1, 0]> : tile<8xi64>
  %b = constant <i64: [2, 2, -2, -2, 9223372036854775807, 3, -9223372036854775808, -1]> : tile<8xi64>
  %add = addi %a, %b : tile<8xi64>
  //! want %add: 9 -5 5 -9 -2 -9223372036854775805 9223372036854775807 -1
  %sub = subi %a, %b : tile<8xi64>
  //! want %sub: 5 -9 9 -5 0 9223372036854775805 9223372036854775807 1
  %mul = muli %a, %b : tile<8xi64>
  //! want %mul: 14 -14 -14 14 1 -9223372036854775808 -9223372036854775808 0
  %high = mulhii %a, %b : tile<8xi64>
  //! want %high: 0 1 6 -9 4611686018427387903 1 9223372036854775807 0
  %neg = negi %a : tile<8xi64>
  //! want %neg: -7 7 -7 7 -9223372036854775807 -9223372036854775808 1 0
  %abs = absi %a : tile<8xi64>
  //! want %abs: 7 7 7 7 9223372036854775807 -9223372036854775808 1 0
  %both = andi %a, %b : tile<8xi64>
  //! want %both: 2 0 6 -8 9223372036854775807 0 -9223372036854775808 0
  %either = ori %a, %b : tile<8xi64>
  //! want %either: 7 -5 -1 -1 9223372036854775807 -9223372036854775805 -1 -1
  %differ = xori %a, %b : tile<8xi64>
  //! want %differ: 5 -5 -7 7 0 -9223372036854775805 9223372036854775807 -1
  %smax = maxi %a, %b signed : tile<8xi64>
  //! want %smax: 7 2 7 -2 9223372036854775807 3 -1 0
  %umax = maxi %a, %b unsigned : tile<8xi64>
  //! want %umax: 7 -7 -2 -2 9223372036854775807 -9223372036854775808 -1 -1
  %smin = mini %a, %b signed : tile<8xi64>
  //! want %smin: 2 -7 -2 -7 9223372036854775807 -9223372036854775808 -9223372036854775808 -1
  %umin = mini %a, %b unsigned : tile<8xi64>
  //! want %umin: 2 2 7 -7 9223372036854775807 3 -9223372036854775808 0
  %srem = remi %a, %b signed : tile<8xi64>
  //! want %srem: 1 -1 1 -1 0 -2 -1 0
  %urem = remi %a, %b unsigned : tile<8xi64>
  //! want %urem: 1 1 7 -7 0 2 9223372036854775807 0
  %sdiv = divi %a, %b signed : tile<8xi64>
  //! want %sdiv: 3 -3 -3 3 1 -3074457345618258602 0 0
  %udiv = divi %a, %b unsigned : tile<8xi64>
  //! want %udiv: 3 9223372036854775804 0 0 1 3074457345618258602 1 0
  %sfloor = divi %a, %b signed rounding<negative_inf> : tile<8xi64>
  //! want %sfloor: 3 -4 -4 3 1 -3074457345618258603 0 0
  %sceil = divi %a, %b signed rounding<positive_inf> : tile<8xi64>
  //! want %sceil: 4 -3 -3 4 1 -3074457345618258602 1 0
  %uceil = divi %a, %b unsigned rounding<positive_inf> : tile<8xi64>
  //! want %uceil: 4 9223372036854775805 1 1 1 3074457345618258603 2 0
  %sless = cmpi less_than %a, %b, signed : tile<8xi64> -> tile<8xi1>
  //! want %sless: 0 1 0 1 0 1 0 0
  %uless = cmpi less_than %a, %b, unsigned : tile<8xi64> -> tile<8xi1>
  //! want %uless: 0 0 1 1 0 0 0 1

  %n = constant <i64: [0, 1, 63, 63, 3, 1, 4, 2]> : tile<8xi64>
  %left = shli %a, %n : tile<8xi64>
  //! want %left: 7 -14 -9223372036854775808 -9223372036854775808 -8 0 -16 0
  %sright = shri %a, %n signed : tile<8xi64>
  //! want %sright: 7 -4 0 -1 1152921504606846975 -4611686018427387904 -1 0
  %uright = shri %a, %n unsigned : tile<8xi64>
  //! want %uright: 7 9223372036854775804 0 1 1152921504606846975 4611686018427387904 1152921504606846975 0
  return
}
