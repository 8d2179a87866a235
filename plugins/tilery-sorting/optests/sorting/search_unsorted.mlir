//! format: 1
//! reference: the definition of sorting.search
//! faults: undefined-behavior
entry @search_unsorted() {
  %edges = constant <f32: [2.0, 1.0]> : tile<2xf32>
  %indices = sorting.search %edges in %edges : tile<2xf32>, tile<2xf32> -> tile<2xi32>
  return
}
