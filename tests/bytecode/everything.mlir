// One of each thing that bytecode can hold. The round-trip and mutation tests start from it.
cuda_tile.module @kernels {
  global private constant @table alignment = 16 <i32: [1, 2, 3, 4]> : tile<4xi32>
  global @lock <i32: 0> : tile<1xi32>

  entry @views(%data: tile<ptr<f32>>, %rows: tile<i32>) optimization_hints=<sm_90 = {occupancy = 2}> {
    %aligned = assume div_by<16>, %data : tile<ptr<f32>>
    %n = assume bounded<0, ?>, %rows : tile<i32>
    %x, %y, %z = get_tile_block_id : tile<i32>
    %tensor = make_tensor_view %aligned, shape = [%n, 8], strides = [8, 1] : tile<i32> -> tensor_view<?x8xf32, strides=[8,1]>
    %tiles = make_partition_view %tensor : partition_view<tile=(4x2), padding_value = neg_inf, tensor_view<?x8xf32, strides=[8,1]>, dim_map=[1, 0]>
    %tile, %loaded = load_view_tko weak %tiles[%y, %x] optimization_hints = <sm_90 = {allow_tma = false, latency = 3}> : partition_view<tile=(4x2), padding_value = neg_inf, tensor_view<?x8xf32, strides=[8,1]>, dim_map=[1, 0]>, tile<i32> -> tile<4x2xf32>, token
    %sums = scan %tile dim=0 reverse=true identities=[-0.000000e+00 : f32] : tile<4x2xf32> -> tile<4x2xf32>
    (%a: tile<f32>, %b: tile<f32>) {
      %sum = addf %a, %b rounding<zero> flush_to_zero : tile<f32>
      yield %sum : tile<f32>
    }
    %turned = permute %sums [1, 0] : tile<4x2xf32> -> tile<2x4xf32>
    %windows = make_strided_view %tensor : strided_view<tile=(2x4), traversal_strides=[1,2], tensor_view<?x8xf32, strides=[8,1]>>
    %stored = store_view_tko release device %turned, %windows[%x, %y] token = %loaded : tile<2x4xf32>, strided_view<tile=(2x4), traversal_strides=[1,2], tensor_view<?x8xf32, strides=[8,1]>>, tile<i32> -> token
    %picked = make_gather_scatter_view %tensor : gather_scatter_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1]>, sparse_dim=0>
    return
  }

  entry @control(%out: tile<ptr<i32>>, %count: tile<i32>) {
    %zero = constant <i32: 0> : tile<i32>
    %one = constant <i32: 1> : tile<i32>
    %mask = constant <i1: [true, false, false, true]> : tile<4xi1>
    %narrow = constant <tf32: [1.5, -2.0]> : tile<2xtf32>
    %tiny = constant <f4E2M1FN: [0.5, -6.0]> : tile<2xf4E2M1FN>
    %wide = constant <f64: [1.0, -1.0e300]> : tile<2xf64>
    %steps = iota : tile<4xi32>
    %same = assume same_elements<[1]>, %steps : tile<4xi32>
    %top = reduce %wide dim=0 identities=[0xFFF0000000000000 : f64] : tile<2xf64> -> tile<f64>
    (%a: tile<f64>, %b: tile<f64>) {
      %greater = maxf %a, %b propagate_nan : tile<f64>
      yield %greater : tile<f64>
    }
    %any = reduce %mask dim=0 identities=[false] : tile<4xi1> -> tile<i1>
    (%a: tile<i1>, %b: tile<i1>) {
      %either = ori %a, %b : tile<i1>
      yield %either : tile<i1>
    }
    assert %any, "no lane is set: größe" : tile<i1>
    %total = for unsigned %i in (%zero to %count, step %one) : tile<i32> iter_values(%so_far = %zero) -> (tile<i32>) {
      %next = addi %so_far, %i overflow<no_signed_wrap> : tile<i32>
      continue %next : tile<i32>
    }
    %left = loop iter_values(%rest = %total) : tile<i32> -> tile<i32> {
      %done = cmpi less_than %rest, %count, signed : tile<i32> -> tile<i1>
      if %done {
        break %rest : tile<i32>
      }
      %less = subi %rest, %count : tile<i32>
      continue %less : tile<i32>
    }
    %entry = get_global @table : tile<ptr<i32>>
    %chosen = if %any -> (tile<i32>) {
      %first, %read = load_ptr_tko weak %entry, %any, %zero : tile<ptr<i32>>, tile<i1>, tile<i32> -> tile<i32>, token
      yield %first : tile<i32>
    } else {
      yield %left : tile<i32>
    }
    %scratch = alloca num_elem = 4, alignment = 16 : tile<ptr<i32>>
    %old, %updated = atomic_rmw_tko relaxed device %out, add, %chosen : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
    %printed = print_tko "%d %f\n", %old, %top token = %updated : tile<i32>, tile<f64> -> token
    return
  }
}
