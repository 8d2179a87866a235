//! A matrix product over many blocks, in checked mode, compared with a plain loop.

use cutile::compile_api::KernelCompiler;
use cutile_ir::bytecode::BytecodeVersion;
use tilery::{Arg, Launch};

#[cutile::module]
mod kernels {
    use cutile::core::*;

    #[cutile::entry()]
    fn matmul<const BM: i32, const BN: i32, const BK: i32, const K: i32>(
        c: &mut Tensor<f32, { [BM, BN] }>,
        a: &Tensor<f32, { [-1, K] }>,
        b: &Tensor<f32, { [K, -1] }>,
    ) {
        let block: (i32, i32, i32) = get_tile_block_id();
        let a_tiles = a.partition(const_shape![BM, BK]);
        let b_tiles = b.partition(const_shape![BK, BN]);
        let mut sum: Tile<f32, { [BM, BN] }> = broadcast_scalar(0.0f32, c.shape());
        for k in 0i32..(K / BK) {
            sum = mma(a_tiles.load([block.0, k]), b_tiles.load([k, block.1]), sum);
        }
        c.store(sum);
    }
}

// M and N are not multiples of the tile, so the last blocks hang over the edge.
const M: usize = 100;
const N: usize = 72;
const K: usize = 64;
const BM: usize = 32;
const BN: usize = 16;
const BK: usize = 8;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytecode = KernelCompiler::new(kernels::__module_ast_self, "kernels", "matmul")
        .generics([BM, BN, BK, K].map(|size| size.to_string()).into())
        .strides(&[("c", &[-1, 1]), ("a", &[-1, 1]), ("b", &[-1, 1])]) // -1: given at launch
        .bytecode_version(BytecodeVersion::V13_3)
        .compile()?
        .bytecode()?;

    // With small integers every sum is exact, whatever its order.
    let a: Vec<f32> = (0..M * K).map(|i| (i * 7 % 101) as f32 - 50.0).collect();
    let b: Vec<f32> = (0..K * N).map(|i| (i * 11 % 97) as f32 - 48.0).collect();
    let mut c = vec![f32::NAN; M * N];
    let grid = [M.div_ceil(BM) as u32, N.div_ceil(BN) as u32, 1];
    let mut args = [
        Arg::tensor(&mut c).shape([M, N]).partition([BM, BN]).name("c"),
        Arg::input(&a).shape([M, K]).name("a"),
        Arg::input(&b).shape([K, N]).name("b"),
    ];
    Launch::new(&bytecode).check(true).run(grid, &mut args)?;

    for (index, &value) in c.iter().enumerate() {
        let (row, column) = (index / N, index % N);
        let expected: f32 = (0..K).map(|k| a[row * K + k] * b[k * N + column]).sum();
        assert_eq!(value, expected, "c[{row}, {column}]");
    }
    println!("{M}x{K} times {K}x{N} on {} blocks matches the reference", grid[0] * grid[1]);
    Ok(())
}
