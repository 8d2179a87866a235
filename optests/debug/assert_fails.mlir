// A failed assertion prints a line for each false element, and then faults.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! faults: assertion
entry @assert_fails() {
  %ok = constant <i1: [[true, false, true, true], [true, true, false, true]]> : tile<2x4xi1>
  assert %ok, "too large" : tile<2x4xi1> loc("kernel.py":7:4)
  //! prints:
  //!   "kernel.py:7: tile block: [0, 0, 0], position: [0, 1]: too large\n"
  //!   "kernel.py:7: tile block: [0, 0, 0], position: [1, 2]: too large\n"
  return
}
