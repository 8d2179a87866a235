// Maximum and minimum over NaNs and zeros. A row of NaNs gives NaN, so the identity takes no part.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @extremes() {
  %x = constant <f32: [
    [1.0, 0x7FC00000, 3.0, 0xFF800000], [-0.0, 0.0, -0.0, -0.0], [-0.0, -0.0, -0.0, -0.0], [0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000]
  ]> : tile<4x4xf32>
  %max = reduce %x dim=1 identities=[0xFF800000 : f32] : tile<4x4xf32> -> tile<4xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = maxf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %max: 3 0 -0 nan
  %min = reduce %x dim=1 identities=[0x7F800000 : f32] : tile<4x4xf32> -> tile<4xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = minf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %min: -inf -0 -0 nan
  %max_nan = reduce %x dim=1 identities=[0xFF800000 : f32] : tile<4x4xf32> -> tile<4xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = maxf %a, %b propagate_nan : tile<f32>
    yield %c : tile<f32>
  }
  //! want %max_nan: nan 0 -0 nan
  return
}
