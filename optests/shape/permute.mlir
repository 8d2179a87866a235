// Result axis i is source axis permutation[i].
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @permute() {
  %count = iota : tile<16xi32>
  %x = reshape %count : tile<16xi32> -> tile<2x4x2xi32>
  %forward = permute %x [1, 2, 0] : tile<2x4x2xi32> -> tile<4x2x2xi32>
  //! want %forward: 0 8, 1 9, 2 10, 3 11, 4 12, 5 13, 6 14, 7 15
  %backward = permute %x [2, 0, 1] : tile<2x4x2xi32> -> tile<2x2x4xi32>
  //! want %backward: 0 2 4 6, 8 10 12 14, 1 3 5 7, 9 11 13 15
  %flat = reshape %backward : tile<2x2x4xi32> -> tile<16xi32>
  //! want %flat: 0 2 4 6 8 10 12 14 1 3 5 7 9 11 13 15
  %matrix = constant <f8E4M3FN: [[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]> : tile<2x4xf8E4M3FN>
  %turned = permute %matrix [1, 0] : tile<2x4xf8E4M3FN> -> tile<4x2xf8E4M3FN>
  //! want %turned: 1 5, 2 6, 3 7, 4 8
  return
}
