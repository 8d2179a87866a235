// Bounds on both sides of the sign bit: unsigned they are five apart, and signed the loop is empty.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @for_unsigned() {
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>

  %low_i8 = constant <i8: 126> : tile<i8>
  %high_i8 = constant <i8: -125> : tile<i8>
  %step_i8 = constant <i8: 1> : tile<i8>
  %unsigned_i8 = for unsigned %i in (%low_i8 to %high_i8, step %step_i8)
    : tile<i8> iter_values(%n = %zero) -> (tile<i32>) {
    %more = addi %n, %one : tile<i32>
    continue %more : tile<i32>
  }
  //! want %unsigned_i8: 5
  %signed_i8 = for %i in (%low_i8 to %high_i8, step %step_i8)
    : tile<i8> iter_values(%n = %zero) -> (tile<i32>) {
    %more = addi %n, %one : tile<i32>
    continue %more : tile<i32>
  }
  //! want %signed_i8: 0

  %low_i32 = constant <i32: 2147483646> : tile<i32>
  %high_i32 = constant <i32: -2147483645> : tile<i32>
  %step_i32 = constant <i32: 1> : tile<i32>
  %unsigned_i32 = for unsigned %i in (%low_i32 to %high_i32, step %step_i32)
    : tile<i32> iter_values(%n = %zero) -> (tile<i32>) {
    %more = addi %n, %one : tile<i32>
    continue %more : tile<i32>
  }
  //! want %unsigned_i32: 5
  %signed_i32 = for %i in (%low_i32 to %high_i32, step %step_i32)
    : tile<i32> iter_values(%n = %zero) -> (tile<i32>) {
    %more = addi %n, %one : tile<i32>
    continue %more : tile<i32>
  }
  //! want %signed_i32: 0

  %low_i64 = constant <i64: 9223372036854775806> : tile<i64>
  %high_i64 = constant <i64: -9223372036854775805> : tile<i64>
  %step_i64 = constant <i64: 1> : tile<i64>
  %unsigned_i64 = for unsigned %i in (%low_i64 to %high_i64, step %step_i64)
    : tile<i64> iter_values(%n = %zero) -> (tile<i32>) {
    %more = addi %n, %one : tile<i32>
    continue %more : tile<i32>
  }
  //! want %unsigned_i64: 5
  %signed_i64 = for %i in (%low_i64 to %high_i64, step %step_i64)
    : tile<i64> iter_values(%n = %zero) -> (tile<i32>) {
    %more = addi %n, %one : tile<i32>
    continue %more : tile<i32>
  }
  //! want %signed_i64: 0
  return
}
