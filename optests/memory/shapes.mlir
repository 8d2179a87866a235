// The shape of a tensor and of an index space, from 64-bit sizes and in any integer type.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
!tensor = tensor_view<?x5xf32, strides=[5,1]>
!view = partition_view<tile=(2x1), !tensor>

entry @shapes(%p: tile<ptr<f32>>, %n: tile<i64>) {
  //! given %p: 0*15
  //! given %n: 3
  %tensor = make_tensor_view %p, shape = [%n, 5], strides = [5, 1] : tile<i64> -> !tensor
  %rows, %columns = get_tensor_shape %tensor : !tensor -> tile<i64>
  //! want %rows: 3
  //! want %columns: 5
  %view = make_partition_view %tensor : !view
  %down, %across = get_index_space_shape %view : !view -> tile<i16>
  //! want %down: 2
  //! want %across: 5
  return
}
