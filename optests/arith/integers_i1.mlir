// i1 is an integer of one bit, whose signed values are 0 and -1.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @integers_i1() {
  %a = constant <i1: [false, false, true, true]> : tile<4xi1>
  %b = constant <i1: [false, true, false, true]> : tile<4xi1>
  %ones = constant <i1: true> : tile<4xi1>
  %add = addi %a, %b : tile<4xi1>
  //! want %add: 0 1 1 0
  %sub = subi %a, %b : tile<4xi1>
  //! want %sub: 0 1 1 0
  %mul = muli %a, %b : tile<4xi1>
  //! want %mul: 0 0 0 1
  %high = mulhii %a, %b : tile<4xi1>
  //! want %high: 0 0 0 0
  %neg = negi %a : tile<4xi1>
  //! want %neg: 0 0 1 1
  %abs = absi %a : tile<4xi1>
  //! want %abs: 0 0 1 1
  %both = andi %a, %b : tile<4xi1>
  //! want %both: 0 0 0 1
  %either = ori %a, %b : tile<4xi1>
  //! want %either: 0 1 1 1
  %differ = xori %a, %b : tile<4xi1>
  //! want %differ: 0 1 1 0
  %smax = maxi %a, %b signed : tile<4xi1>
  //! want %smax: 0 0 0 1
  %umax = maxi %a, %b unsigned : tile<4xi1>
  //! want %umax: 0 1 1 1
  %smin = mini %a, %b signed : tile<4xi1>
  //! want %smin: 0 1 1 1
  %umin = mini %a, %b unsigned : tile<4xi1>
  //! want %umin: 0 0 0 1
  %div = divi %a, %ones unsigned : tile<4xi1>
  //! want %div: 0 0 1 1
  %rem = remi %a, %ones unsigned : tile<4xi1>
  //! want %rem: 0 0 0 0
  %sless = cmpi less_than %a, %b, signed : tile<4xi1> -> tile<4xi1>
  //! want %sless: 0 0 1 0
  %uless = cmpi less_than %a, %b, unsigned : tile<4xi1> -> tile<4xi1>
  //! want %uless: 0 1 0 0
  return
}
