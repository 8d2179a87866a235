// A product big enough for the tensor cores. Each row of the result is then summed.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @tensor_core() {
  %count = iota : tile<4096xi32>
  %seven = constant <i32: 7> : tile<4096xi32>
  %digits = remi %count, %seven unsigned : tile<4096xi32>
  %flat = itof %digits signed : tile<4096xi32> -> tile<4096xf16>
  %x = reshape %flat : tile<4096xf16> -> tile<64x64xf16>
  %acc = constant <f32: 0.5> : tile<64x64xf32>
  %product = mmaf %x, %x, %acc : tile<64x64xf16>, tile<64x64xf16>, tile<64x64xf32>
  %rows = reduce %product dim=1 identities=[0.0 : f32] : tile<64x64xf32> -> tile<64xf32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
  //! want %rows:
  //!   36572 36572 36635 36761 36950 37202 37517 36572 36572 36635 36761 36950 37202 37517 36572 36572 36635
  //!   36761 36950 37202 37517 36572 36572 36635 36761 36950 37202 37517 36572 36572 36635 36761 36950 37202
  //!   37517 36572 36572 36635 36761 36950 37202 37517 36572 36572 36635 36761 36950 37202 37517 36572 36572
  //!   36635 36761 36950 37202 37517 36572 36572 36635 36761 36950 37202 37517 36572
  return
}
