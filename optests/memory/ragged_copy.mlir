// Each block copies a tile between tensors of run-time shape, one with gaps between its rows and one column-
// major. What overhangs is not stored.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 2 2
!by_rows = tensor_view<?x?xf16, strides=[?,1]>
!by_columns = tensor_view<?x?xf16, strides=[1,?]>
!from = partition_view<tile=(2x2), !by_rows>
!to = partition_view<tile=(2x2), !by_columns>

entry @ragged_copy(%p: tile<ptr<f16>>, %q: tile<ptr<f16>>, %n: tile<i32>, %pitch: tile<i32>) {
  //! given %p: 0..2 -1, 10..12 -1, 20..22 -1
  //! given %q: 9 9 9 9, 9 9 9 9, 9 9 9 9
  //! want %q: 0 10 20 9, 1 11 21 9, 2 12 22 9
  //! given %n: 3
  //! given %pitch: 4
  %x, %y, %z = get_tile_block_id : tile<i32>
  %source = make_tensor_view %p, shape = [%n, %n], strides = [%pitch, 1] : tile<i32> -> !by_rows
  %target = make_tensor_view %q, shape = [%n, %n], strides = [1, %pitch] : tile<i32> -> !by_columns
  %from = make_partition_view %source : !from
  %to = make_partition_view %target : !to
  %tile, %loaded = load_view_tko weak %from[%x, %y] : !from, tile<i32> -> tile<2x2xf16>, token
  %stored = store_view_tko weak %tile, %to[%x, %y] : tile<2x2xf16>, !to, tile<i32> -> token
  return
}
