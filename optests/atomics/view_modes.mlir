// Every integer mode into a view, each on a row of its own. The last element of the tile overhangs.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<8x3xi32, strides=[3,1]>
!view = partition_view<tile=(1x4), !tensor>

entry @view_modes(%p: tile<ptr<i32>>) {
  //! given %p: 6 -6 0, 6 -6 0, 6 -6 0, 6 -6 0, 6 -6 0, 6 -6 0, 6 -6 0, 6 -6 0
  //! want %p: 9 -3 -2, 3 -6 -2, 6 3 0, 3 3 0, 6 -6 -2, 2 2 0, 7 -5 -2, 5 -7 -2
  %tile = constant <i32: [[3, 3, -2, -1]]> : tile<1x4xi32>
  %zero = constant <i32: 0> : tile<i32>
  %tensor = make_tensor_view %p, shape = [8, 3], strides = [3, 1] : !tensor
  %view = make_partition_view %tensor : !view
  %row_add = constant <i32: 0> : tile<i32>
  %add = atomic_red_view_tko relaxed device %view[%row_add, %zero], add, %tile
    : tile<1x4xi32>, !view, tile<i32> -> token
  %row_min = constant <i32: 1> : tile<i32>
  %min = atomic_red_view_tko relaxed device %view[%row_min, %zero], min, %tile
    : tile<1x4xi32>, !view, tile<i32> -> token
  %row_max = constant <i32: 2> : tile<i32>
  %max = atomic_red_view_tko relaxed device %view[%row_max, %zero], max, %tile
    : tile<1x4xi32>, !view, tile<i32> -> token
  %row_umin = constant <i32: 3> : tile<i32>
  %umin = atomic_red_view_tko relaxed device %view[%row_umin, %zero], umin, %tile
    : tile<1x4xi32>, !view, tile<i32> -> token
  %row_umax = constant <i32: 4> : tile<i32>
  %umax = atomic_red_view_tko relaxed device %view[%row_umax, %zero], umax, %tile
    : tile<1x4xi32>, !view, tile<i32> -> token
  %row_and = constant <i32: 5> : tile<i32>
  %and = atomic_red_view_tko relaxed device %view[%row_and, %zero], and, %tile
    : tile<1x4xi32>, !view, tile<i32> -> token
  %row_or = constant <i32: 6> : tile<i32>
  %or = atomic_red_view_tko relaxed device %view[%row_or, %zero], or, %tile
    : tile<1x4xi32>, !view, tile<i32> -> token
  %row_xor = constant <i32: 7> : tile<i32>
  %xor = atomic_red_view_tko relaxed device %view[%row_xor, %zero], xor, %tile
    : tile<1x4xi32>, !view, tile<i32> -> token
  return
}
