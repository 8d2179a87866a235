// Row-major order is kept, and axes of size 1 repeat.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @reshape_broadcast() {
  %x = constant <i32: [[0, 1, 2, 3], [4, 5, 6, 7]]> : tile<2x4xi32>
  %tall = reshape %x : tile<2x4xi32> -> tile<4x2xi32>
  //! want %tall: 0 1, 2 3, 4 5, 6 7
  %gapped = reshape %x : tile<2x4xi32> -> tile<2x1x4xi32>
  %repeated = broadcast %gapped : tile<2x1x4xi32> -> tile<2x2x4xi32>
  //! want %repeated: 0 1 2 3, 0 1 2 3, 4 5 6 7, 4 5 6 7
  %scalar = constant <f16: 1.5> : tile<f16>
  %cell = reshape %scalar : tile<f16> -> tile<1x1xf16>
  %filled = broadcast %cell : tile<1x1xf16> -> tile<2x4xf16>
  //! want %filled: 1.5 1.5 1.5 1.5, 1.5 1.5 1.5 1.5
  %column = constant <i1: [[true], [false]]> : tile<2x1xi1>
  %mask = broadcast %column : tile<2x1xi1> -> tile<2x4xi1>
  //! want %mask: 1 1 1 1, 0 0 0 0
  return
}
