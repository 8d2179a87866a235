// An offset counts elements, so an even one moves a pointer to fp4 by half as many bytes.
//! format: 1
//! reference: worked out from the specification
//! no-gpu: tileiras refuses this type for sm_90
entry @pointers_to_f4E2M1FN(%p: tile<ptr<f4E2M1FN>>) {
  //! given %p: 0 0.5 1 1.5 2 3 4 6
  %six = constant <i32: 6> : tile<i32>
  %last_pair = offset %p, %six : tile<ptr<f4E2M1FN>>, tile<i32> -> tile<ptr<f4E2M1FN>>
  %as_byte = ptr_to_ptr %last_pair : tile<ptr<f4E2M1FN>> -> tile<ptr<i8>>
  %byte, %t = load_ptr_tko weak %as_byte : tile<ptr<i8>> -> tile<i8>, token
  //! want %byte: 0x76
  return
}
