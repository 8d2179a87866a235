//! format: 1
//! reference: worked out from the definition of a stable sort
entry @sort() {
  // Equal keys keep their order in both directions.
  %keys = constant <i32: [3, -1, 2, -1]> : tile<4xi32>
  %up, %up_from = sorting.sort %keys along 0 : tile<4xi32> -> tile<4xi32>
  //! want %up: -1 -1 2 3
  //! want %up_from: 1 3 2 0
  %down, %down_from = sorting.sort %keys along 0 descending : tile<4xi32> -> tile<4xi32>
  //! want %down: 3 2 -1 -1
  //! want %down_from: 0 2 1 3

  // NaN, infinity, zero and negative zero.
  %special = constant <bf16: [0x7FC0, 0x7F80, 0x0000, 0x8000]> : tile<4xbf16>
  %ordered, %special_from = sorting.sort %special along 0 : tile<4xbf16> -> tile<4xi32>
  //! want %special_from: 2 3 1 0

  %matrix = constant <f32: [[4.0, 1.0], [3.0, 2.0]]> : tile<2x2xf32>
  %columns, %rows_from = sorting.sort %matrix along 0 : tile<2x2xf32> -> tile<2x2xi32>
  //! want %columns: 3 1 4 2
  %rows, %columns_from = sorting.sort %matrix along 1 : tile<2x2xf32> -> tile<2x2xi32>
  //! want %rows: 1 4 2 3
  return
}
