// Every fp4 value, and rounding to it: ties go to even, and it saturates, NaN to +6.
//! format: 1
//! reference: __nv_cvt_float_to_fp4 and __nv_cvt_fp4_to_halfraw of CUDA 13.5's cuda_fp4.h, run on a CPU
//! no-gpu: tileiras refuses this type for sm_90
entry @ftof_f4E2M1FN() {
  %x = constant <f32: [
    0.25, 0.26, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0, 5.1, 7.0, -0.1, -2.9, 1.0e-45, 0x7F800000, 0xFF800000,
    0x7FC00000
  ]> : tile<16xf32>
  %narrow = ftof %x : tile<16xf32> -> tile<16xf4E2M1FN>
  //! want %narrow: 0 0.5 1 1 2 2 4 4 6 6 -0 -3 0 6 -6 6
  %bytes = constant <i8: [16, 50, 84, 118, -104, -70, -36, -2]> : tile<8xi8>
  %all = unpack %bytes : tile<8xi8> -> tile<16xf4E2M1FN>
  %wide = ftof %all : tile<16xf4E2M1FN> -> tile<16xf16>
  //! want %wide: 0 0.5 1 1.5 2 3 4 6 -0 -0.5 -1 -1.5 -2 -3 -4 -6
  return
}
