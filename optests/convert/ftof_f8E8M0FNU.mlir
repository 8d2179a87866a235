// e8m0 holds only a power of two. It drops the sign, has no zero, and saturates.
//! format: 1
//! reference: __nv_cvt_float_to_e8m0 and __nv_cvt_e8m0_to_bf16raw of CUDA 13.5's cuda_fp8.h, run on a CPU
//! no-gpu: tileiras refuses this type for sm_90
entry @ftof_f8E8M0FNU() {
  %x = constant <f32: [1.0, 1.5, -3.0, 0.0, 8.0e-39, 3.0e38, 0x7F800000, 0x7FC00000]> : tile<8xf32>
  %down = ftof %x rounding<zero> : tile<8xf32> -> tile<8xf8E8M0FNU>
  //! want %down: 0x7f 0x7f 0x80 0x0 0x0 0xfe 0xfe 0xff
  %up = ftof %x rounding<positive_inf> : tile<8xf32> -> tile<8xf8E8M0FNU>
  //! want %up: 0x7f 0x80 0x81 0x0 0x1 0xfe 0xfe 0xff
  %scales = constant <f8E8M0FNU: [0x00, 0x7F, 0xFE, 0xFF]> : tile<4xf8E8M0FNU>
  %wide = ftof %scales : tile<4xf8E8M0FNU> -> tile<4xbf16>
  //! want %wide: 0x40 1 0x7f00 nan
  return
}
