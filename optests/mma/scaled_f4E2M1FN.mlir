// fp4 with an fp8 scale for every 16 elements. Each run along K repeats one value.
//! format: 1
//! reference: the specification's formula in exact rational arithmetic
//! no-gpu: block scaling needs sm_100
entry @scaled_f4E2M1FN() {
  %a_runs = constant <f4E2M1FN: [[[1.5], [-2.0]], [[0.5], [6.0]]]> : tile<2x2x1xf4E2M1FN>
  %a_spread = broadcast %a_runs : tile<2x2x1xf4E2M1FN> -> tile<2x2x16xf4E2M1FN>
  %a = reshape %a_spread : tile<2x2x16xf4E2M1FN> -> tile<2x32xf4E2M1FN>
  %b_runs = constant <f4E2M1FN: [[[1.0, 3.0]], [[-0.5, 4.0]]]> : tile<2x1x2xf4E2M1FN>
  %b_spread = broadcast %b_runs : tile<2x1x2xf4E2M1FN> -> tile<2x16x2xf4E2M1FN>
  %b = reshape %b_spread : tile<2x16x2xf4E2M1FN> -> tile<32x2xf4E2M1FN>
  %acc = constant <f32: 1.0> : tile<2x2xf32>
  %a_scales = constant <f8E4M3FN: [[1.5, 2.0], [0.25, 448.0]]> : tile<2x2xf8E4M3FN>
  %b_scales = constant <f8E4M3FN: [[3.0, 1.0], [0.5, 1.125]]> : tile<2x2xf8E4M3FN>
  %product = mmaf_scaled %a, %b, %acc, %a_scales, %b_scales
    : tile<2x32xf4E2M1FN>, tile<32x2xf4E2M1FN>, tile<2x2xf32>, tile<2x2xf8E4M3FN>, tile<2x2xf8E4M3FN>
  //! want %product: 125 -179 -10745 193543
  return
}
