// A loop carries a pointer and a token, so each trip sees what the last one stored.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @carried_pointer(%p: tile<ptr<i32>>) {
  //! given %p: 1..5
  //! want %p: 1 2 6 24 120
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %four = constant <i32: 4> : tile<i32>
  %start = make_token : token
  %end, %done = for %i in (%zero to %four, step %one) : tile<i32>
    iter_values(%at = %p, %order = %start) -> (tile<ptr<i32>>, token) {
    %next = offset %at, %one : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
    %a, %t0 = load_ptr_tko weak %at token=%order : tile<ptr<i32>> -> tile<i32>, token
    %b, %t1 = load_ptr_tko weak %next token=%t0 : tile<ptr<i32>> -> tile<i32>, token
    %product = muli %a, %b : tile<i32>
    %t2 = store_ptr_tko weak %next, %product token=%t1 : tile<ptr<i32>>, tile<i32> -> token
    continue %next, %t2 : tile<ptr<i32>>, token
  }
  return
}
