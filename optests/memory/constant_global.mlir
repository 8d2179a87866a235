// A private constant global, and its alignment.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
global private constant @table alignment = 256 <i64: [-1, 4294967296]> : tile<2xi64>

entry @constant_global() {
  %table = get_global @table : tile<ptr<i64>>
  %each_one = reshape %table : tile<ptr<i64>> -> tile<1xptr<i64>>
  %each_all = broadcast %each_one : tile<1xptr<i64>> -> tile<2xptr<i64>>
  %each_steps = iota : tile<2xi32>
  %each = offset %each_all, %each_steps : tile<2xptr<i64>>, tile<2xi32> -> tile<2xptr<i64>>
  %entries, %t = load_ptr_tko weak %each : tile<2xptr<i64>> -> tile<2xi64>, token
  //! want %entries: -1 4294967296
  %address = ptr_to_int %table : tile<ptr<i64>> -> tile<i64>
  %low_byte = trunci %address : tile<i64> -> tile<i8>
  //! want %low_byte: 0
  return
}
