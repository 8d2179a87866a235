// Negative zeros add up to -0, so the identity takes no part.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @identity() {
  %x = constant <f32: -0.0> : tile<8xf32>
  %sum = reduce %x dim=0 identities=[0.0 : f32] : tile<8xf32> -> tile<f32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %sum: -0
  %sums = scan %x dim=0 reverse=false identities=[0.0 : f32] : tile<8xf32> -> tile<8xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %sums: -0*8
  %column = constant <f32: [[-0.0], [2.0]]> : tile<2x1xf32>
  %alone = reduce %column dim=1 identities=[0.0 : f32] : tile<2x1xf32> -> tile<2xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %alone: -0 2
  return
}
