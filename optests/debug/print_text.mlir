// The format string is data, and a line may take several prints.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @print_text() {
  %n = constant <i32: 3> : tile<i32>
  %t0 = print_tko "100%% {0} {n} \\n \"quoted\"\ttab größe\n" -> token
  %t1 = print_tko "%d and ", %n token=%t0 : tile<i32> -> token
  %t2 = print_tko "then %d%%\n", %n token=%t1 : tile<i32> -> token
  //! prints:
  //!   "100% {0} {n} \\n \"quoted\"\ttab größe\n"
  //!   "3 and then 3%\n"
  return
}
