//! Times the first launch of a small kernel, and those after it.

use std::time::Instant;

use cutile::compile_api::KernelCompiler;
use cutile_ir::bytecode::BytecodeVersion;
use tilery::Arg;

#[cutile::module]
mod kernels {
    use cutile::core::*;

    #[cutile::entry()]
    fn add<const S: [i32; 1]>(
        z: &mut Tensor<f32, S>,
        x: &Tensor<f32, { [-1] }>,
        y: &Tensor<f32, { [-1] }>,
    ) {
        z.store(load_tile_like(x, z) + load_tile_like(y, z));
    }
}

const LAUNCHES: usize = 2000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytecode = KernelCompiler::new(kernels::__module_ast_self, "kernels", "add")
        .generics(vec!["256".into()])
        .strides(&[("z", &[1]), ("x", &[1]), ("y", &[1])])
        .bytecode_version(BytecodeVersion::V13_3)
        .compile()?
        .bytecode()?;

    let (x, y, mut z) = ([1.0_f32; 1024], [2.0_f32; 1024], [0.0_f32; 1024]);
    let mut times = Vec::new();
    for _ in 0..=LAUNCHES {
        let start = Instant::now();
        let mut args = [Arg::tensor(&mut z).partition([256]), Arg::input(&x), Arg::input(&y)];
        tilery::launch(&bytecode, [4, 1, 1], &mut args)?;
        times.push(start.elapsed());
    }
    assert_eq!(z, [3.0; 1024]);

    println!("first launch: {:.0?}", times.remove(0));
    times.sort();
    println!("median of the next {LAUNCHES}: {:.0?}", times[LAUNCHES / 2]);
    Ok(())
}
