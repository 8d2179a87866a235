// An access outside every argument is a fault.
//! format: 1
//! reference: the fourth pointer lies past a buffer of three elements
//! no-gpu: the card would write there without a word
//! faults: out-of-bounds
entry @out_of_bounds(%p: tile<ptr<f32>>) {
  //! given %p: 1 2 3
  %each_one = reshape %p : tile<ptr<f32>> -> tile<1xptr<f32>>
  %each_all = broadcast %each_one : tile<1xptr<f32>> -> tile<4xptr<f32>>
  %each_steps = iota : tile<4xi32>
  %each = offset %each_all, %each_steps : tile<4xptr<f32>>, tile<4xi32> -> tile<4xptr<f32>>
  %ones = constant <f32: 1.0> : tile<4xf32>
  %t = store_ptr_tko weak %each, %ones : tile<4xptr<f32>>, tile<4xf32> -> token
  return
}
