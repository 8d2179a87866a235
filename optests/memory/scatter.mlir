// A masked store leaves memory alone, and a loaded tile does not change with the memory it came from.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @scatter(%p: tile<ptr<i16>>) {
  //! given %p: 0..7
  //! want %p: 0 -2 2 -4 4 5 -1 7
  %steps = constant <i32: [6, 1, 100000, 3]> : tile<4xi32>
  %to_one = reshape %p : tile<ptr<i16>> -> tile<1xptr<i16>>
  %to_all = broadcast %to_one : tile<1xptr<i16>> -> tile<4xptr<i16>>
  %to = offset %to_all, %steps : tile<4xptr<i16>>, tile<4xi32> -> tile<4xptr<i16>>
  %mask = constant <i1: [true, true, false, true]> : tile<4xi1>
  %values = constant <i16: [-1, -2, -3, -4]> : tile<4xi16>
  %before, %loaded = load_ptr_tko weak %to, %mask, %values
    : tile<4xptr<i16>>, tile<4xi1>, tile<4xi16> -> tile<4xi16>, token
  %stored = store_ptr_tko weak %to, %values, %mask token=%loaded
    : tile<4xptr<i16>>, tile<4xi16>, tile<4xi1> -> token
  %change = subi %values, %before : tile<4xi16>
  //! want %change: -7 -3 0 -7
  return
}
