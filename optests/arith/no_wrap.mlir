// A promise not to wrap changes nothing while it is kept.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @no_wrap() {
  %a = constant <i32: [3, 100, 1073741823, 1]> : tile<4xi32>
  %b = constant <i32: [2, 7, 1, 1]> : tile<4xi32>
  %add = addi %a, %b overflow<no_wrap> : tile<4xi32>
  //! want %add: 5 107 1073741824 2
  %sub = subi %a, %b overflow<no_unsigned_wrap> : tile<4xi32>
  //! want %sub: 1 93 1073741822 0
  %mul = muli %a, %b overflow<no_signed_wrap> : tile<4xi32>
  //! want %mul: 6 700 1073741823 1
  %left = shli %a, %b overflow<no_wrap> : tile<4xi32>
  //! want %left: 12 12800 2147483646 2
  %neg = negi %a overflow<no_signed_wrap> : tile<4xi32>
  //! want %neg: -3 -100 -1073741823 -1
  return
}
