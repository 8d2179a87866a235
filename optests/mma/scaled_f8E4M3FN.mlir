// fp8 with a power of two for every 32 elements. Each run along K repeats one value.
//! format: 1
//! reference: the specification's formula in exact rational arithmetic
//! no-gpu: block scaling needs sm_100
entry @scaled_f8E4M3FN() {
  %a_runs = constant <f8E4M3FN: [[[1.5], [-2.0]], [[0.5], [6.0]]]> : tile<2x2x1xf8E4M3FN>
  %a_spread = broadcast %a_runs : tile<2x2x1xf8E4M3FN> -> tile<2x2x32xf8E4M3FN>
  %a = reshape %a_spread : tile<2x2x32xf8E4M3FN> -> tile<2x64xf8E4M3FN>
  %b_runs = constant <f8E4M3FN: [[[1.0, 3.0]], [[-0.5, 4.0]]]> : tile<2x1x2xf8E4M3FN>
  %b_spread = broadcast %b_runs : tile<2x1x2xf8E4M3FN> -> tile<2x32x2xf8E4M3FN>
  %b = reshape %b_spread : tile<2x32x2xf8E4M3FN> -> tile<64x2xf8E4M3FN>
  %acc = constant <f32: 1.0> : tile<2x2xf32>
  %a_scales = constant <f8E8M0FNU: [[1.0, 2.0], [0.25, 8.0]]> : tile<2x2xf8E8M0FNU>
  %b_scales = constant <f8E8M0FNU: [[4.0, 1.0], [0.5, 16.0]]> : tile<2x2xf8E8M0FNU>
  %product = mmaf_scaled %a, %b, %acc, %a_scales, %b_scales
    : tile<2x64xf8E4M3FN>, tile<64x2xf8E4M3FN>, tile<2x2xf32>, tile<2x2xf8E8M0FNU>, tile<2x2xf8E8M0FNU>
  //! want %product: 225 -8047 -367 98317
  return
}
