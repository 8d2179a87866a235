// The destination is a value, so it is left as it was.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 2
entry @insert() {
  %whole = constant <i16: [[0, 1, 2, 3], [4, 5, 6, 7]]> : tile<2x4xi16>
  %part = constant <i16: [[-1, -2]]> : tile<1x2xi16>
  %one = constant <i32: 1> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %changed = insert %part, %whole[%x, %one] : tile<1x2xi16>, tile<2x4xi16>
  //! want %changed: 0 1 -1 -2, 4 5 6 7, 0 1 2 3, 4 5 -1 -2
  %same = reshape %whole : tile<2x4xi16> -> tile<8xi16>
  //! want %same: 0..7, 0..7
  return
}
