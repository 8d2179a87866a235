// Every integer mode in turn on four i64 cells. Each returns what the one before left.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @rmw_i64(%p: tile<ptr<i64>>) {
  //! given %p: 6 1 0 -1
  //! want %p: 1 2 3 4
  %cells_one = reshape %p : tile<ptr<i64>> -> tile<1xptr<i64>>
  %cells_all = broadcast %cells_one : tile<1xptr<i64>> -> tile<4xptr<i64>>
  %cells_steps = iota : tile<4xi32>
  %cells = offset %cells_all, %cells_steps : tile<4xptr<i64>>, tile<4xi32> -> tile<4xptr<i64>>
  %add_arg = constant <i64: [1, 9223372036854775807, -7, 0]> : tile<4xi64>
  %before_add, %add = atomic_rmw_tko relaxed device %cells, add, %add_arg
    : tile<4xptr<i64>>, tile<4xi64> -> tile<4xi64>, token
  //! want %before_add: 6 1 0 -1
  %max_arg = constant <i64: [3, 3, -9, -9]> : tile<4xi64>
  %before_max, %max = atomic_rmw_tko relaxed device %cells, max, %max_arg token=%add
    : tile<4xptr<i64>>, tile<4xi64> -> tile<4xi64>, token
  //! want %before_max: 7 -9223372036854775808 -7 -1
  %umin_arg = constant <i64: [5, 5, 5, -2]> : tile<4xi64>
  %before_umin, %umin = atomic_rmw_tko relaxed device %cells, umin, %umin_arg token=%max
    : tile<4xptr<i64>>, tile<4xi64> -> tile<4xi64>, token
  //! want %before_umin: 7 3 -7 -1
  %min_arg = constant <i64: [-1, 7, 0, -9223372036854775808]> : tile<4xi64>
  %before_min, %min = atomic_rmw_tko relaxed device %cells, min, %min_arg token=%umin
    : tile<4xptr<i64>>, tile<4xi64> -> tile<4xi64>, token
  //! want %before_min: 5 3 5 -2
  %umax_arg = constant <i64: [1, -1, 9, 1]> : tile<4xi64>
  %before_umax, %umax = atomic_rmw_tko relaxed device %cells, umax, %umax_arg token=%min
    : tile<4xptr<i64>>, tile<4xi64> -> tile<4xi64>, token
  //! want %before_umax: -1 3 0 -9223372036854775808
  %xor_arg = constant <i64: [12, 12, 12, 12]> : tile<4xi64>
  %before_xor, %xor = atomic_rmw_tko relaxed device %cells, xor, %xor_arg token=%umax
    : tile<4xptr<i64>>, tile<4xi64> -> tile<4xi64>, token
  //! want %before_xor: -1 -1 9 -9223372036854775808
  %and_arg = constant <i64: [-3, 10, 6, -1]> : tile<4xi64>
  %before_and, %and = atomic_rmw_tko relaxed device %cells, and, %and_arg token=%xor
    : tile<4xptr<i64>>, tile<4xi64> -> tile<4xi64>, token
  //! want %before_and: -13 -13 5 -9223372036854775796
  %or_arg = constant <i64: [64, 1, 1, 1]> : tile<4xi64>
  %before_or, %or = atomic_rmw_tko relaxed device %cells, or, %or_arg token=%and
    : tile<4xptr<i64>>, tile<4xi64> -> tile<4xi64>, token
  //! want %before_or: -15 2 4 -9223372036854775796
  %xchg_arg = constant <i64: [1, 2, 3, 4]> : tile<4xi64>
  %before_xchg, %xchg = atomic_rmw_tko relaxed device %cells, xchg, %xchg_arg token=%or
    : tile<4xptr<i64>>, tile<4xi64> -> tile<4xi64>, token
  //! want %before_xchg: -15 3 5 -9223372036854775795
  return
}
