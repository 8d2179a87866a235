// Along each axis, with one side the same in all blocks and the other not.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 2
entry @cat() {
  %a = constant <i32: [[10, 11], [12, 13]]> : tile<2x2xi32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %cell = reshape %x : tile<i32> -> tile<1x1xi32>
  %b = broadcast %cell : tile<1x1xi32> -> tile<2x2xi32>
  %below = cat %a, %b dim = 0 : tile<2x2xi32>, tile<2x2xi32> -> tile<4x2xi32>
  //! want %below: 10 11, 12 13, 0 0, 0 0, 10 11, 12 13, 1 1, 1 1
  %beside = cat %a, %b dim = 1 : tile<2x2xi32>, tile<2x2xi32> -> tile<2x4xi32>
  //! want %beside: 10 11 0 0, 12 13 0 0, 10 11 1 1, 12 13 1 1
  return
}
