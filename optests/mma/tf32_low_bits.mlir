// Tensor cores ignore the low 13 bits that a tf32 read from memory may have set.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @tf32_low_bits(%p: tile<ptr<tf32>>) {
  //! given %p: 0x3F801FFF
  %x, %t = load_ptr_tko weak %p : tile<ptr<tf32>> -> tile<tf32>, token
  %cell = reshape %x : tile<tf32> -> tile<1x1xtf32>
  %a = broadcast %cell : tile<1x1xtf32> -> tile<64x64xtf32>
  %b = constant <tf32: 1.0> : tile<64x64xtf32>
  %acc = constant <f32: 0.0> : tile<64x64xf32>
  %product = mmaf %a, %b, %acc : tile<64x64xtf32>, tile<64x64xtf32>, tile<64x64xf32>
  %zero = constant <i32: 0> : tile<i32>
  %corner = extract %product[%zero, %zero] : tile<64x64xf32> -> tile<1x2xf32>
  //! want %corner: 64 64
  return
}
