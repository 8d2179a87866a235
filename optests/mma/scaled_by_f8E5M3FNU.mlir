// fp4 with an unsigned fp8 scale for every 32 elements. Each run along K repeats one value.
//! format: 1
//! reference: the specification's formula in exact rational arithmetic
//! no-gpu: block scaling needs sm_100
entry @scaled_by_f8E5M3FNU() {
  %a_runs = constant <f4E2M1FN: [[[1.5], [-2.0]], [[0.5], [6.0]]]> : tile<2x2x1xf4E2M1FN>
  %a_spread = broadcast %a_runs : tile<2x2x1xf4E2M1FN> -> tile<2x2x32xf4E2M1FN>
  %a = reshape %a_spread : tile<2x2x32xf4E2M1FN> -> tile<2x64xf4E2M1FN>
  %b_runs = constant <f4E2M1FN: [[[1.0, 3.0]], [[-0.5, 4.0]]]> : tile<2x1x2xf4E2M1FN>
  %b_spread = broadcast %b_runs : tile<2x1x2xf4E2M1FN> -> tile<2x32x2xf4E2M1FN>
  %b = reshape %b_spread : tile<2x32x2xf4E2M1FN> -> tile<64x2xf4E2M1FN>
  %acc = constant <f32: 1.0> : tile<2x2xf32>
  %a_scales = constant <fnv8E5M3FNU: [[1.5, 2.0], [0.25, 1024.0]]> : tile<2x2xfnv8E5M3FNU>
  %b_scales = constant <fnv8E5M3FNU: [[3.0, 1.0], [0.5, 1.125]]> : tile<2x2xfnv8E5M3FNU>
  %product = mmaf_scaled %a, %b, %acc, %a_scales, %b_scales
    : tile<2x64xf4E2M1FN>, tile<64x2xf4E2M1FN>, tile<2x2xf32>, tile<2x2xfnv8E5M3FNU>, tile<2x2xfnv8E5M3FNU>
  //! want %product: 249 -359 -49139 884749
  return
}
