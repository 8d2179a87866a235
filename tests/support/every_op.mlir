// Every op, in kernels that each run with a pointer to 64 elements and n = 1.

entry @float_arithmetic(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %addf = addf %x, %x : tile<4xf32>
  %subf = subf %x, %x : tile<4xf32>
  %mulf = mulf %x, %x : tile<4xf32>
  %divf = divf %x, %x : tile<4xf32>
  %remf = remf %x, %x : tile<4xf32>
  %maxf = maxf %x, %x : tile<4xf32>
  %minf = minf %x, %x : tile<4xf32>
  %atan2 = atan2 %x, %x : tile<4xf32>
  %fpowf = fpowf %x, %x : tile<4xf32>
  %fma = fma %x, %x, %x rounding<zero> : tile<4xf32>
  %absf = absf %x : tile<4xf32>
  %negf = negf %x : tile<4xf32>
  %ceil = ceil %x : tile<4xf32>
  %floor = floor %x : tile<4xf32>
  %sqrt = sqrt %x : tile<4xf32>
  %rsqrt = rsqrt %x : tile<4xf32>
  %exp = exp %x : tile<4xf32>
  %exp2 = exp2 %x : tile<4xf32>
  %log = log %x : tile<4xf32>
  %log2 = log2 %x : tile<4xf32>
  %sin = sin %x : tile<4xf32>
  %cos = cos %x : tile<4xf32>
  %tan = tan %x : tile<4xf32>
  %sinh = sinh %x : tile<4xf32>
  %cosh = cosh %x : tile<4xf32>
  %tanh = tanh %x : tile<4xf32>
  return
}

entry @error_function(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = erf %x : tile<4xf32>
  %b = erfc %x : tile<4xf32>
  return
}

entry @division_mode(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = divf %x, %x rounding<full> : tile<4xf32>
  return
}

entry @root_mode(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = sqrt %x rounding<approx> : tile<4xf32>
  return
}

entry @exp_mode(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = exp %x rounding<approx> : tile<4xf32>
  return
}

entry @tanh_mode(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = tanh %x rounding<approx> : tile<4xf32>
  return
}

entry @flags(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = maxf %x, %x flush_to_zero propagate_nan : tile<4xf32>
  %b = addf %x, %x rounding<positive_inf> flush_to_zero : tile<4xf32>
  return
}

entry @integer_power(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %i = constant <i32: [1, 0, 3, 2]> : tile<4xi32>
  %a = fpowi %x, %i : tile<4xf32>, tile<4xi32>
  return
}

entry @integer_arithmetic(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %i = constant <i32: [1, 0, 3, 2]> : tile<4xi32>
  %subi = subi %i, %i : tile<4xi32>
  %muli = muli %i, %i : tile<4xi32>
  %mulhii = mulhii %i, %i : tile<4xi32>
  %andi = andi %i, %i : tile<4xi32>
  %ori = ori %i, %i : tile<4xi32>
  %xori = xori %i, %i : tile<4xi32>
  %shli = shli %i, %i : tile<4xi32>
  %remi = remi %i, %i unsigned : tile<4xi32>
  %maxi = maxi %i, %i unsigned : tile<4xi32>
  %mini = mini %i, %i unsigned : tile<4xi32>
  %shri = shri %i, %i unsigned : tile<4xi32>
  %a = addi %i, %i overflow<no_signed_wrap> : tile<4xi32>
  %b = absi %i : tile<4xi32>
  %c = negi %i overflow<no_wrap> : tile<4xi32>
  %d = divi %i, %i signed rounding<negative_inf> : tile<4xi32>
  return
}

entry @comparisons(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %i = constant <i32: [1, 0, 3, 2]> : tile<4xi32>
  %a = cmpf less_than unordered %x, %x : tile<4xf32> -> tile<4xi1>
  %b = cmpi not_equal %i, %i, signed : tile<4xi32> -> tile<4xi1>
  return
}

entry @selection(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %m = constant <i1: true> : tile<4xi1>
  %a = select %m, %x, %x : tile<4xi1>, tile<4xf32>
  return
}

entry @float_to_float(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = ftof %x rounding<zero> : tile<4xf32> -> tile<4xf16>
  return
}

entry @float_to_integer(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = ftoi %x signed saturating : tile<4xf32> -> tile<4xi32>
  return
}

entry @integer_to_float(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %i = constant <i32: [1, 0, 3, 2]> : tile<4xi32>
  %a = itof %i unsigned : tile<4xi32> -> tile<4xf32>
  return
}

entry @widths(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %i = constant <i32: [1, 0, 3, 2]> : tile<4xi32>
  %a = trunci %i overflow<no_unsigned_wrap> : tile<4xi32> -> tile<4xi4>
  %b = exti %a signed : tile<4xi4> -> tile<4xi64>
  return
}

entry @bits(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = bitcast %x : tile<4xf32> -> tile<4xi32>
  return
}

entry @packing(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: 1.0> : tile<16xf32>
  %a = pack %x : tile<16xf32> -> tile<64xi8>
  return
}

entry @unpacking(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <i8: 7> : tile<32xi8>
  %a = unpack %x : tile<32xi8> -> tile<16xf16>
  return
}

entry @pointer_casts(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %a = ptr_to_int %p : tile<ptr<f32>> -> tile<i64>
  %b = int_to_ptr %a : tile<i64> -> tile<ptr<i8>>
  %c = ptr_to_ptr %b : tile<ptr<i8>> -> tile<ptr<f16, <unicast>>>
  return
}

entry @shapes(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: 1.0> : tile<2x4xf32>
  %z = constant <i32: 0> : tile<i32>
  %a = permute %x [1, 0] : tile<2x4xf32> -> tile<4x2xf32>
  %b = cat %x, %x dim = 1 : tile<2x4xf32>, tile<2x4xf32> -> tile<2x8xf32>
  %c = extract %x[%z, %n] : tile<2x4xf32> -> tile<1x2xf32>
  %d = insert %c, %x[%z, %z] : tile<1x2xf32>, tile<2x4xf32>
  return
}

entry @counting(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %a = iota : tile<4xi32>
  return
}

entry @reduction(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: 1.0> : tile<2x4xf32>
  %a = reduce %x dim=1 identities=[0xFF800000 : f32] : tile<2x4xf32> -> tile<2xf32>
  (%l: tile<f32>, %r: tile<f32>) {
    %s = maxf %l, %r : tile<f32>
    yield %s : tile<f32>
  }
  return
}

entry @scan_of_two(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %i = constant <i32: [1, 0, 3, 2]> : tile<4xi32>
  %a, %b = scan %x, %i dim=0 reverse=true identities=[0.0 : f32, 0 : i32] : tile<4xf32>, tile<4xi32> -> tile<4xf32>, tile<4xi32>
  (%x0: tile<f32>, %x1: tile<f32>, %i0: tile<i32>, %i1: tile<i32>) {
    %c = iota : tile<2xi32>
    %d = reduce %c dim=0 identities=[0 : i32] : tile<2xi32> -> tile<i32>
    (%l: tile<i32>, %r: tile<i32>) {
      yield %i0 : tile<i32>
    }
    yield %x1, %d : tile<f32>, tile<i32>
  }
  return
}

entry @float_matrices(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %a = constant <f16: 1.0> : tile<2x4xf16>
  %b = constant <f16: 1.0> : tile<4x8xf16>
  %c = constant <f32: 1.0> : tile<2x8xf32>
  %d = mmaf %a, %b, %c fast_acc : tile<2x4xf16>, tile<4x8xf16>, tile<2x8xf32>
  return
}

entry @integer_matrices(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %a = constant <i8: 1> : tile<2x2x4xi8>
  %b = constant <i8: -1> : tile<2x4x8xi8>
  %c = constant <i32: 0> : tile<2x2x8xi32>
  %d = mmai %a, %b, %c signed unsigned : tile<2x2x4xi8>, tile<2x4x8xi8>, tile<2x2x8xi32>
  return
}

entry @scaled_matrices(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %a = constant <f4E2M1FN: 1.0> : tile<2x32xf4E2M1FN>
  %b = constant <f4E2M1FN: 1.0> : tile<32x4xf4E2M1FN>
  %c = constant <f32: 1.0> : tile<2x4xf32>
  %l = constant <f8E8M0FNU: 1.0> : tile<2x1xf8E8M0FNU>
  %r = constant <f8E8M0FNU: 1.0> : tile<1x4xf8E8M0FNU>
  %d = mmaf_scaled %a, %b, %c, %l, %r : tile<2x32xf4E2M1FN>, tile<32x4xf4E2M1FN>, tile<2x4xf32>, tile<2x1xf8E8M0FNU>, tile<1x4xf8E8M0FNU>
  return
}

entry @pointers(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %p1 = reshape %p : tile<ptr<f32>> -> tile<1xptr<f32>>
  %ps = broadcast %p1 : tile<1xptr<f32>> -> tile<4xptr<f32>>
  %m = constant <i1: [true, false, true, true]> : tile<4xi1>
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %i = constant <i32: [1, 0, 3, 2]> : tile<4xi32>
  %t = make_token : token
  %q = offset %ps, %i : tile<4xptr<f32>>, tile<4xi32> -> tile<4xptr<f32>>
  %a, %t1 = load_ptr_tko acquire device %q, %m, %x token=%t optimization_hints=<sm_90 = {latency = 3}> : tile<4xptr<f32>>, tile<4xi1>, tile<4xf32> -> tile<4xf32>, token
  %b, %t2 = load_ptr_tko weak %q, %x : tile<4xptr<f32>>, tile<4xf32> -> tile<4xf32>, token
  %t3 = store_ptr_tko weak %q, %a, %m : tile<4xptr<f32>>, tile<4xf32>, tile<4xi1> -> token
  return
}

entry @modify(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %p1 = reshape %p : tile<ptr<f32>> -> tile<1xptr<f32>>
  %ps = broadcast %p1 : tile<1xptr<f32>> -> tile<4xptr<f32>>
  %m = constant <i1: [true, false, true, true]> : tile<4xi1>
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a, %t = atomic_rmw_tko relaxed device %ps, addf, %x, %m : tile<4xptr<f32>>, tile<4xf32>, tile<4xi1> -> tile<4xf32>, token
  return
}

entry @swap(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %p1 = reshape %p : tile<ptr<f32>> -> tile<1xptr<f32>>
  %ps = broadcast %p1 : tile<1xptr<f32>> -> tile<4xptr<f32>>
  %m = constant <i1: [true, false, true, true]> : tile<4xi1>
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %t = make_token : token
  %a, %t1 = atomic_cas_tko acq_rel sys %ps, %x, %x token=%t : tile<4xptr<f32>>, tile<4xf32> -> tile<4xf32>, token
  return
}

entry @partition(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %z = constant <i32: 0> : tile<i32>
  %t = make_token : token
  %tv = make_tensor_view %p, shape = [%n, 8], strides = [8, 1] : tile<i32> -> tensor_view<?x8xf32, strides=[8,1]>
  %v = make_partition_view %tv : partition_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1]>>
  %a, %t1 = load_view_tko relaxed tl_blk %v[%z, %z] token = %t optimization_hints = <default = {allow_tma = false}> inbounds = [false, true] : partition_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1]>>, tile<i32> -> tile<2x4xf32>, token
  %t2 = store_view_tko weak %a, %v[%z, %z] : tile<2x4xf32>, partition_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1]>>, tile<i32> -> token
  %h, %w = get_tensor_shape %tv : tensor_view<?x8xf32, strides=[8,1]> -> tile<i64>
  return
}

entry @reduce_into_view(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: 1.0> : tile<2x4xf32>
  %z = constant <i32: 0> : tile<i32>
  %t = make_token : token
  %tv = make_tensor_view %p, shape = [%n, 8], strides = [8, 1] : tile<i32> -> tensor_view<?x8xf32, strides=[8,1]>
  %v = make_partition_view %tv : partition_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1]>>
  %t1 = atomic_red_view_tko relaxed device %v[%z, %z], addf, %x token = %t : tile<2x4xf32>, partition_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1]>>, tile<i32> -> token
  return
}

entry @strided(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %z = constant <i32: 0> : tile<i32>
  %t = make_token : token
  %tv = make_tensor_view %p, shape = [%n, 8], strides = [8, 1] : tile<i32> -> tensor_view<?x8xf32, strides=[8,1]>
  %v = make_strided_view %tv : strided_view<tile=(2x4), traversal_strides=[1,3], padding_value = nan, tensor_view<?x8xf32, strides=[8,1]>, dim_map=[1, 0]>
  %a, %t1 = load_view_tko weak %v[%z, %n] : strided_view<tile=(2x4), traversal_strides=[1,3], padding_value = nan, tensor_view<?x8xf32, strides=[8,1]>, dim_map=[1, 0]>, tile<i32> -> tile<2x4xf32>, token
  %h, %w = get_index_space_shape %v : strided_view<tile=(2x4), traversal_strides=[1,3], padding_value = nan, tensor_view<?x8xf32, strides=[8,1]>, dim_map=[1, 0]> -> tile<i16>
  return
}

entry @gathered(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %i = constant <i32: [1, 0, 3, 2]> : tile<4xi32>
  %z = constant <i32: 0> : tile<i32>
  %t = make_token : token
  %tv = make_tensor_view %p, shape = [%n, 8], strides = [8, 1] : tile<i32> -> tensor_view<?x8xf32, strides=[8,1]>
  %v = make_gather_scatter_view %tv : gather_scatter_view<tile=(4x2), padding_value = zero, tensor_view<?x8xf32, strides=[8,1]>, sparse_dim=0>
  %a, %t1 = load_view_tko weak %v[%i, %z] : gather_scatter_view<tile=(4x2), padding_value = zero, tensor_view<?x8xf32, strides=[8,1]>, sparse_dim=0>, tile<4xi32>, tile<i32> -> tile<4x2xf32>, token
  return
}

entry @multimem_load(%p: tile<ptr<f32, <multicast>>>, %n: tile<i32>) {
  %z = constant <i32: 0> : tile<i32>
  %t = make_token : token
  %tv = make_tensor_view %p, shape = [%n, 8], strides = [8, 1] : tile<ptr<f32, <multicast>>>, tile<i32> -> tensor_view<?x8xf32, strides=[8,1], #cuda_tile.ptr_attr<multicast>>
  %v = make_partition_view %tv : partition_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1], #cuda_tile.ptr_attr<multicast>>>
  %a, %t1 = multimem_load_reduce_view_tko relaxed sys %v[%z, %z] token = %t inbounds = [true, true] : partition_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1], #cuda_tile.ptr_attr<multicast>>>, tile<i32>, token -> tile<2x4xf32>, token
  return
}

entry @multimem_store(%p: tile<ptr<f32, <multicast>>>, %n: tile<i32>) {
  %x = constant <f32: 1.0> : tile<2x4xf32>
  %z = constant <i32: 0> : tile<i32>
  %t = make_token : token
  %tv = make_tensor_view %p, shape = [%n, 8], strides = [8, 1] : tile<ptr<f32, <multicast>>>, tile<i32> -> tensor_view<?x8xf32, strides=[8,1], #cuda_tile.ptr_attr<multicast>>
  %v = make_partition_view %tv : partition_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1], #cuda_tile.ptr_attr<multicast>>>
  %t1 = multimem_store_view_tko weak %v, %x[%z, %z] : partition_view<tile=(2x4), tensor_view<?x8xf32, strides=[8,1], #cuda_tile.ptr_attr<multicast>>>, tile<2x4xf32>, tile<i32> -> token
  return
}

entry @multimem_reduce(%p: tile<ptr<i64, <multicast>>>, %n: tile<i32>) {
  %x = constant <i64: 1> : tile<2x4xi64>
  %z = constant <i32: 0> : tile<i32>
  %t = make_token : token
  %tv = make_tensor_view %p, shape = [%n, 8], strides = [8, 1] : tile<ptr<i64, <multicast>>>, tile<i32> -> tensor_view<?x8xi64, strides=[8,1], #cuda_tile.ptr_attr<multicast>>
  %v = make_partition_view %tv : partition_view<tile=(2x4), tensor_view<?x8xi64, strides=[8,1], #cuda_tile.ptr_attr<multicast>>>
  %t1 = multimem_reduce_view_tko release device %v, %x[%z, %z] attributes {reduction = #cuda_tile.multimem_reduction_kind<umax>} : partition_view<tile=(2x4), tensor_view<?x8xi64, strides=[8,1], #cuda_tile.ptr_attr<multicast>>>, tile<2x4xi64>, tile<i32> -> token
  return
}

entry @tokens(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %t = make_token : token
  %a = gdc_wait_tko -> token
  %b = gdc_launch_dependents_tko token = %t -> token
  %c = join_tokens %a, %b : token
  %d = memory_fence_alias_tko %c
  return
}

global private constant @"a table" alignment = 16 <f32: [1.0, 0x7F800001]> : tile<2xf32>
entry @storage(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %g = get_global @"a table" : tile<ptr<f32>>
  %a = alloca num_elem = 4, alignment = 4 global : tile<ptr<f32>>
  return
}

entry @loops(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %z = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %a = for unsigned %i in (%z to %n, step %one) : tile<i32> iter_values(%c = %x) -> (tile<4xf32>) {
    continue %c : tile<4xf32>
  }
  %b = loop iter_values(%k = %z) : tile<i32> -> tile<4xf32> {
    %done = cmpi greater_than %k, %n, signed : tile<i32> -> tile<i1>
    if %done {
      break %x : tile<4xf32>
    }
    %next = addi %k, %one : tile<i32>
    continue %next : tile<i32>
  }
  return
}

entry @branches(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %w, %h, %d = get_num_tile_blocks : tile<i32>
  %c = trunci %x : tile<i32> -> tile<i1>
  %a = if %c -> (tile<i32>) {
    return
  } else {
    yield %w : tile<i32>
  }
  return
}

entry @printing(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %x = constant <f32: [1.5, 2.0, 0x7FC00000, -0.0]> : tile<4xf32>
  %t = make_token : token
  %t1 = print_tko "x = %5.2f, %d%%\0A", %x, %n token=%t : tile<4xf32>, tile<i32> -> token
  %m = constant <i1: true> : tile<2xi1>
  assert %m, "caf\C3\A9" : tile<2xi1>
  return
}

entry @assumptions(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %i = constant <i32: [1, 0, 3, 2]> : tile<4xi32>
  %a = assume div_by<16>, %p : tile<ptr<f32>>
  %b = assume div_by<1, every 2 along 0>, %i : tile<4xi32>
  %c = assume bounded<0, ?>, %i : tile<4xi32>
  %d = assume same_elements<[1]>, %i : tile<4xi32>
  return
}
