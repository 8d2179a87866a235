// On the tensor cores, a sum beyond i32 saturates.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @mmai_overflow() {
  %zero = constant <i32: 0> : tile<i32>
  %a_high = constant <i8: 100> : tile<64x64xi8>
  %b_high = constant <i8: 100> : tile<64x64xi8>
  %acc_high = constant <i32: 2147483000> : tile<64x64xi32>
  %sum_high = mmai %a_high, %b_high, %acc_high signed signed : tile<64x64xi8>, tile<64x64xi8>, tile<64x64xi32>
  %high = extract %sum_high[%zero, %zero] : tile<64x64xi32> -> tile<1x2xi32>
  //! want %high: 2147483647 2147483647

  %a_low = constant <i8: -100> : tile<64x64xi8>
  %b_low = constant <i8: 100> : tile<64x64xi8>
  %acc_low = constant <i32: -2147483000> : tile<64x64xi32>
  %sum_low = mmai %a_low, %b_low, %acc_low signed signed : tile<64x64xi8>, tile<64x64xi8>, tile<64x64xi32>
  %low = extract %sum_low[%zero, %zero] : tile<64x64xi32> -> tile<1x2xi32>
  //! want %low: -2147483648 -2147483648
  return
}
