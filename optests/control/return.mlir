// A block that has returned, or did not take a branch, neither stores nor faults there.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 8
entry @return(%p: tile<ptr<i32>>) {
  //! given %p: -1 -1 -1
  //! want %p: 0 -1 2
  %one = constant <i32: 1> : tile<i32>
  %three = constant <i32: 3> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %outside = cmpi greater_than_or_equal %x, %three, signed : tile<i32> -> tile<i1>
  if %outside {
    return
  }
  %cell = offset %p, %x : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
  %wanted = cmpi not_equal %x, %one, signed : tile<i32> -> tile<i1>
  if %wanted {
    %t = store_ptr_tko weak %cell, %x : tile<ptr<i32>>, tile<i32> -> token
  }
  return
}
