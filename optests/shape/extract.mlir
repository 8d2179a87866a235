// Indices count slices, not elements, and may differ between blocks.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 2
entry @extract() {
  %whole = constant <f32: [
    [0.0, 1.0, 2.0, 3.0], [4.0, 5.0, 6.0, 7.0], [8.0, 9.0, 10.0, 11.0], [12.0, 13.0, 14.0, 15.0]
  ]> : tile<4x4xf32>
  %one = constant <i32: 1> : tile<i32>
  %x, %y, %z = get_tile_block_id : tile<i32>
  %quarter = extract %whole[%x, %one] : tile<4x4xf32> -> tile<2x2xf32>
  //! want %quarter: 2 3, 6 7, 10 11, 14 15
  %row = extract %whole[%one, %z] : tile<4x4xf32> -> tile<1x4xf32>
  //! want %row: 4 5 6 7, 4 5 6 7
  %element = extract %whole[%one, %x] : tile<4x4xf32> -> tile<1x1xf32>
  //! want %element: 4 5
  return
}
