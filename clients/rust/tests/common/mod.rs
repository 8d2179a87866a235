//! Kernels in Tile IR text, so that these tests need no cutile.

/// Takes a `&mut Tensor<i32, [1]>` and a value, and stores the value at each block's index.
pub const FILL: &[u8] = b"
cuda_tile.module @kernels {
  entry @fill(%out: tile<ptr<i32>>, %extent: tile<i32>, %stride: tile<i32>,
              %partition_extent: tile<i32>, %partition_stride: tile<i32>, %value: tile<i32>) {
    %x, %y, %z = get_tile_block_id : tile<i32>
    %place = offset %out, %x : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
    %done = store_ptr_tko weak %place, %value : tile<ptr<i32>>, tile<i32> -> token
    return
  }
}";

/// A module of one kernel.
pub fn kernel(parameters: &str, body: &str) -> Vec<u8> {
    format!("cuda_tile.module @kernels {{ entry @main({parameters}) {{\n{body}\nreturn\n}} }}")
        .into()
}
