// The unsigned scale format, within its range: ties go to even.
//! format: 1
//! reference: worked out from the format, which has 5 exponent bits with a bias of 15 and 3 mantissa bits
//! no-gpu: tileiras refuses this type for sm_90
entry @ftof_f8E5M3FNU() {
  %x = constant <f32: [
    0.0, 1.0, 1.0625, 1.1875, 114688.0, 7.62939453125e-6, 1.1444091796875e-5, 0x7FC00000
  ]> : tile<8xf32>
  %narrow = ftof %x : tile<8xf32> -> tile<8xfnv8E5M3FNU>
  //! want %narrow: 0x0 0x78 0x78 0x7a 0xfe 0x1 0x2 0xff
  %wide = ftof %narrow : tile<8xfnv8E5M3FNU> -> tile<8xf32>
  //! want %wide: 0 1 1 1.25 114688 7.62939453125e-6 1.52587890625e-5 nan
  return
}
