// A scalar assertion that fails in one block.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 1 3
//! faults: assertion
entry @assert_scalar() {
  %two = constant <i32: 2> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %ok = cmpi not_equal %y, %two, signed : tile<i32> -> tile<i1>
  assert %ok, "third row" : tile<i1> loc("kernel.py":9:4)
  //! prints: "kernel.py:9: tile block: [0, 2, 0], position: []: third row\n"
  return
}
