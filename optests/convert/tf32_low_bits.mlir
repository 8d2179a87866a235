// A tf32 in memory has 13 bits that its format lacks. A copy keeps them, and conversions read them.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @tf32_low_bits(%p: tile<ptr<tf32>>, %copy: tile<ptr<tf32>>) {
  //! given %p: 0x3F801FFF 0x3F808001 0x00000001 0xBF801000
  //! given %copy: 0*4
  //! want %copy: 0x3f801fff 0x3f808001 0x1 0xbf801000
  %from_one = reshape %p : tile<ptr<tf32>> -> tile<1xptr<tf32>>
  %from_all = broadcast %from_one : tile<1xptr<tf32>> -> tile<4xptr<tf32>>
  %from_steps = iota : tile<4xi32>
  %from = offset %from_all, %from_steps : tile<4xptr<tf32>>, tile<4xi32> -> tile<4xptr<tf32>>
  %x, %loaded = load_ptr_tko weak %from : tile<4xptr<tf32>> -> tile<4xtf32>, token
  %to_one = reshape %copy : tile<ptr<tf32>> -> tile<1xptr<tf32>>
  %to_all = broadcast %to_one : tile<1xptr<tf32>> -> tile<4xptr<tf32>>
  %to_steps = iota : tile<4xi32>
  %to = offset %to_all, %to_steps : tile<4xptr<tf32>>, tile<4xi32> -> tile<4xptr<tf32>>
  %stored = store_ptr_tko weak %to, %x : tile<4xptr<tf32>>, tile<4xtf32> -> token
  %f32 = ftof %x : tile<4xtf32> -> tile<4xf32>
  //! want %f32: 1.0009764 1.0039064 1.4e-45 -1.0004883
  %f64 = ftof %x : tile<4xtf32> -> tile<4xf64>
  //! want %f64: 1.0009764432907104 1.0039063692092896 1.401298464324817e-45 -1.00048828125
  %f16 = ftof %x : tile<4xtf32> -> tile<4xf16>
  //! want %f16: 1.001 1.00390625 0 -1
  %bf16 = ftof %x : tile<4xtf32> -> tile<4xbf16>
  //! want %bf16: 1 1.0078125 0 -1
  %bytes = pack %x : tile<4xtf32> -> tile<16xi8>
  //! want %bytes: -1 31 -128 63 1 -128 -128 63 1 0 0 0 0 16 -128 -65
  return
}
