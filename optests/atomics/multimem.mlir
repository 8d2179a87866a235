// Every multimem reduction, each into a row of its own.
//! format: 1
//! reference: worked out for a group of one device
//! no-gpu: multicast pointers need sm_100
!tensor = tensor_view<32xi32, strides=[1], #cuda_tile.ptr_attr<multicast>>
!view = partition_view<tile=(4), !tensor>

entry @multimem(%p: tile<ptr<i32, <multicast>>>) {
  //! given %p: 6 -6 0 -1, 6 -6 0 -1, 6 -6 0 -1, 6 -6 0 -1, 6 -6 0 -1, 6 -6 0 -1, 6 -6 0 -1, 6 -6 0 -1
  //! want %p: 9 -3 -2 -2, 3 -6 -2 -1, 6 3 0 -1, 3 3 0 -1, 6 -6 -2 -1, 2 2 0 -1, 7 -5 -2 -1, 5 -7 -2 0
  %tile = constant <i32: [3, 3, -2, -1]> : tile<4xi32>
  %tensor = make_tensor_view %p, shape = [32], strides = [1] : tile<ptr<i32, <multicast>>> -> !tensor
  %view = make_partition_view %tensor : !view
  %row_add = constant <i32: 0> : tile<i32>
  %add = multimem_reduce_view_tko relaxed sys %view, %tile[%row_add]
    attributes {reduction = #cuda_tile.multimem_reduction_kind<add>} : !view, tile<4xi32>, tile<i32> -> token
  %row_min = constant <i32: 1> : tile<i32>
  %min = multimem_reduce_view_tko relaxed sys %view, %tile[%row_min]
    attributes {reduction = #cuda_tile.multimem_reduction_kind<min>} : !view, tile<4xi32>, tile<i32> -> token
  %row_max = constant <i32: 2> : tile<i32>
  %max = multimem_reduce_view_tko relaxed sys %view, %tile[%row_max]
    attributes {reduction = #cuda_tile.multimem_reduction_kind<max>} : !view, tile<4xi32>, tile<i32> -> token
  %row_umin = constant <i32: 3> : tile<i32>
  %umin = multimem_reduce_view_tko relaxed sys %view, %tile[%row_umin]
    attributes {reduction = #cuda_tile.multimem_reduction_kind<umin>} : !view, tile<4xi32>, tile<i32> -> token
  %row_umax = constant <i32: 4> : tile<i32>
  %umax = multimem_reduce_view_tko relaxed sys %view, %tile[%row_umax]
    attributes {reduction = #cuda_tile.multimem_reduction_kind<umax>} : !view, tile<4xi32>, tile<i32> -> token
  %row_and = constant <i32: 5> : tile<i32>
  %and = multimem_reduce_view_tko relaxed sys %view, %tile[%row_and]
    attributes {reduction = #cuda_tile.multimem_reduction_kind<and>} : !view, tile<4xi32>, tile<i32> -> token
  %row_or = constant <i32: 6> : tile<i32>
  %or = multimem_reduce_view_tko relaxed sys %view, %tile[%row_or]
    attributes {reduction = #cuda_tile.multimem_reduction_kind<or>} : !view, tile<4xi32>, tile<i32> -> token
  %row_xor = constant <i32: 7> : tile<i32>
  %xor = multimem_reduce_view_tko relaxed sys %view, %tile[%row_xor]
    attributes {reduction = #cuda_tile.multimem_reduction_kind<xor>} : !view, tile<4xi32>, tile<i32> -> token
  return
}
