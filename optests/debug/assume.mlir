// An assumption that holds passes its value on.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @assume(%p: tile<ptr<f32>>) {
  //! given %p: 1.5
  %x = constant <i32: [16, 17, 32, 33]> : tile<4xi32>
  %pairs = constant <i32: [4, 4, 8, 8]> : tile<4xi32>
  %groups = assume div_by<16, every 2 along 0>, %x : tile<4xi32>
  //! want %groups: 16 17 32 33
  %bounded = assume bounded<16, 33>, %x : tile<4xi32>
  //! want %bounded: 16 17 32 33
  %same = assume same_elements<[2]>, %pairs : tile<4xi32>
  //! want %same: 4 4 8 8
  %aligned = assume div_by<16>, %p : tile<ptr<f32>>
  %value, %t = load_ptr_tko weak %aligned : tile<ptr<f32>> -> tile<f32>, token
  //! want %value: 1.5
  return
}
