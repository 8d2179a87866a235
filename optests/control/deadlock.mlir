// Waiting for a flag that nothing sets is a fault.
//! format: 1
//! reference: the kernel has no store
//! no-gpu: the card would wait forever
//! faults: deadlock
entry @deadlock(%flag: tile<ptr<i32>>) {
  //! given %flag: 0
  loop {
    %value, %t = load_ptr_tko acquire device %flag : tile<ptr<i32>> -> tile<i32>, token
    %set = trunci %value : tile<i32> -> tile<i1>
    if %set {
      break
    }
  }
  return
}
