// Tokens order accesses to one location, through joins and fences, with any memory order.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @tokens(%p: tile<ptr<i32>>) {
  //! given %p: 1
  //! want %p: 10
  %ten = constant <i32: 10> : tile<i32>
  %start = make_token : token
  %waited = gdc_wait_tko token = %start -> token
  %first, %t0 = load_ptr_tko relaxed tl_blk %p token=%waited : tile<ptr<i32>> -> tile<i32>, token
  %second, %t1 = load_ptr_tko acquire sys %p token=%waited : tile<ptr<i32>> -> tile<i32>, token
  %both = join_tokens %t0, %t1 : token
  %t2 = store_ptr_tko release device %p, %ten token=%both : tile<ptr<i32>>, tile<i32> -> token
  %fenced = memory_fence_alias_tko %t2
  %third, %t3 = load_ptr_tko weak %p token=%fenced : tile<ptr<i32>> -> tile<i32>, token
  %released = gdc_launch_dependents_tko token = %t3 -> token
  //! want %first: 1
  //! want %second: 1
  //! want %third: 10
  return
}
