//! format: 1
//! reference: worked out by counting the edges below each key
//! grid: 3
entry @search() {
  %edges = constant <i32: [0, 1, 1, 5]> : tile<4xi32>
  // Each block looks up its own id.
  %x, %y, %z = get_tile_block_id : tile<i32>
  %below = sorting.search %x in %edges : tile<i32>, tile<4xi32> -> tile<i32>
  //! want %below: 0 1 3
  %not_above = sorting.search %x in %edges right : tile<i32>, tile<4xi32> -> tile<i32>
  //! want %not_above: 1 3 3
  return
}
