// Rows that lie outside are not stored.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<3x5xi32, strides=[5,1]>
!view = gather_scatter_view<tile=(4x4), !tensor, sparse_dim=0>

entry @scatter_view(%p: tile<ptr<i32>>) {
  //! given %p: 0*5, 0*5, 0*5
  //! want %p: 0 0 9 10 11, 0 0 0 0 0, 0 0 1 2 3
  %two = constant <i32: 2> : tile<i32>
  %chosen = constant <i32: [2, -1, 0, 3]> : tile<4xi32>
  %tile = constant <i32: [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]> : tile<4x4xi32>
  %tensor = make_tensor_view %p, shape = [3, 5], strides = [5, 1] : !tensor
  %view = make_gather_scatter_view %tensor : !view
  %t = store_view_tko weak %tile, %view[%chosen, %two] : tile<4x4xi32>, !view, tile<4xi32>, tile<i32> -> token
  return
}
