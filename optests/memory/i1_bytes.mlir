// An i1 takes a byte. Any byte but 0 reads as true, and true is written as 1.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @i1_bytes(%p: tile<ptr<i1>>) {
  //! given %p: 0x0 0x1 0x2 0xff
  //! want %p: 0 1 1 1
  %each_one = reshape %p : tile<ptr<i1>> -> tile<1xptr<i1>>
  %each_all = broadcast %each_one : tile<1xptr<i1>> -> tile<4xptr<i1>>
  %each_steps = iota : tile<4xi32>
  %each = offset %each_all, %each_steps : tile<4xptr<i1>>, tile<4xi32> -> tile<4xptr<i1>>
  %flags, %loaded = load_ptr_tko weak %each : tile<4xptr<i1>> -> tile<4xi1>, token
  %numbers = exti %flags unsigned : tile<4xi1> -> tile<4xi32>
  //! want %numbers: 0 1 1 1
  %stored = store_ptr_tko weak %each, %flags token=%loaded : tile<4xptr<i1>>, tile<4xi1> -> token
  return
}
