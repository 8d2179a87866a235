//! Compiles a kernel with cutile and runs it on the CPU.

use cutile::compile_api::KernelCompiler;
use cutile_ir::bytecode::BytecodeVersion;
use tilery::Arg;

#[cutile::module]
mod kernels {
    use cutile::core::*;

    #[cutile::entry()]
    fn add_scalar<const S: [i32; 1]>(output: &mut Tensor<f32, S>, scalar: f32) {
        let tile: Tile<f32, S> = broadcast_scalar(scalar + 1.0f32, output.shape());
        output.store(tile);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytecode = KernelCompiler::new(kernels::__module_ast_self, "kernels", "add_scalar")
        .generics(vec!["8".into()])
        .strides(&[("output", &[1])])
        .bytecode_version(BytecodeVersion::V13_3) // or else cutile asks tileiras which to write
        .compile()?
        .bytecode()?;

    let mut output = vec![0.0_f32; 8];
    tilery::launch(&bytecode, [1, 1, 1], &mut [Arg::tensor(&mut output), Arg::f32(5.0)])?;
    println!("output = {output:?}");
    assert_eq!(output, [6.0; 8]);
    Ok(())
}
