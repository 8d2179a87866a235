// Inclusive prefixes along each axis, in both directions.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @scan() {
  %x = constant <f32: [[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]> : tile<2x4xf32>
  %right = scan %x dim=1 reverse=false identities=[0.0 : f32] : tile<2x4xf32> -> tile<2x4xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %right: 1 3 6 10, 5 11 18 26
  %left = scan %x dim=1 reverse=true identities=[0.0 : f32] : tile<2x4xf32> -> tile<2x4xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %left: 10 9 7 4, 26 21 15 8
  %down = scan %x dim=0 reverse=false identities=[0.0 : f32] : tile<2x4xf32> -> tile<2x4xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %down: 1 2 3 4, 6 8 10 12
  %up = scan %x dim=0 reverse=true identities=[0.0 : f32] : tile<2x4xf32> -> tile<2x4xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %up: 6 8 10 12, 5 6 7 8
  return
}
