//! Every kind of parameter that cutile has, in bytecode that it compiles here.

// To rustc, cutile's print and assert macros are `unreachable!()`.
#![allow(unreachable_code, unused_variables)]

use cutile::compile_api::KernelCompiler;
use cutile_ir::bytecode::BytecodeVersion;
use tilery::{Arg, Element, ElementType, Error, FaultKind, Launch, bf16, f16};

#[cutile::module]
mod kernels {
    use cutile::core::*;

    #[cutile::entry()]
    fn copy<E: ElementType, const S: [i32; 1]>(to: &mut Tensor<E, S>, from: &Tensor<E, { [-1] }>) {
        to.store(load_tile_like(from, to));
    }

    #[cutile::entry()]
    fn copy_3d<const S: [i32; 3]>(to: &mut Tensor<i32, S>, from: &Tensor<i32, { [-1, -1, -1] }>) {
        to.store(load_tile_like(from, to));
    }

    #[cutile::entry()]
    fn fill<E: ElementType, const S: [i32; 1]>(output: &mut Tensor<E, S>, value: E) {
        let tile: Tile<E, S> = broadcast_scalar(value, output.shape());
        output.store(tile);
    }

    #[cutile::entry()]
    fn fill_mapped<const B: i32, const MAP: [i32; 2]>(
        mut output: MappedPartitionMut<f32, { [B, B] }, MAP>,
        value: f32,
    ) {
        for index in output.iter_indices() {
            let tile: Tile<f32, { [B, B] }> = broadcast_scalar(value, const_shape![B, B]);
            output.store(tile, index);
        }
    }

    #[cutile::entry()]
    unsafe fn poke(pointer: *mut i32, offset: i32) {
        let base: PointerTile<*mut i32, { [] }> = pointer_to_tile(pointer);
        let place: PointerTile<*mut i32, { [] }> = base.offset(offset);
        let value: Tile<i32, { [] }> = scalar_to_tile(offset);
        unsafe {
            store_ptr_tko(
                place,
                value,
                ordering::Weak,
                None::<scope::TileBlock>,
                None,
                None,
                Latency::<0>,
            );
        }
    }

    #[cutile::entry()]
    fn report(limit: i32) {
        let block: (i32, i32, i32) = get_tile_block_id();
        cuda_tile_print!("block {}\n", block.0);
        cuda_tile_assert!(block.0 < limit, "too many blocks");
    }
}

type Strides<'a> = &'a [(&'a str, &'a [i32])];

fn compile(name: &str, generics: &[&str], strides: Strides) -> Vec<u8> {
    compile_as(BytecodeVersion::CURRENT, name, generics, strides)
}

fn compile_as(
    version: BytecodeVersion,
    name: &str,
    generics: &[&str],
    strides: Strides,
) -> Vec<u8> {
    KernelCompiler::new(kernels::__module_ast_self, "kernels", name)
        .generics(generics.iter().map(ToString::to_string).collect())
        .strides(strides)
        .bytecode_version(version)
        .compile()
        .and_then(|artifacts| artifacts.bytecode())
        .unwrap()
}

/// Passes `value` as a scalar, then reads it back from an input, over a ragged grid.
fn round_trip<T>(name: &str, element: ElementType, value: T)
where
    T: Element + Default + PartialEq + std::fmt::Debug,
{
    let (mut filled, mut copied) = ([T::default(); 10], [T::default(); 10]);
    let fill = compile("fill", &[name, "4"], &[("output", &[1])]);
    let args = [Arg::tensor(&mut filled).partition([4]), Arg::scalar(value)];
    tilery::launch(&fill, [3, 1, 1], &mut args.map(|arg| arg.bits_of(element))).unwrap();

    let copy = compile("copy", &[name, "4"], &[("to", &[1]), ("from", &[1])]);
    let args = [Arg::tensor(&mut copied).partition([4]), Arg::input(&filled)];
    tilery::launch(&copy, [3, 1, 1], &mut args.map(|arg| arg.bits_of(element))).unwrap();
    assert_eq!(copied, [value; 10], "{name}");
}

#[test]
fn every_type_is_a_scalar_and_an_element() {
    macro_rules! native {
        ($($name:ident $value:expr),*) => {
            $(round_trip::<$name>(stringify!($name), <$name>::TYPE, $value);)*
        };
    }
    native!(bool true, i8 i8::MIN, i16 i16::MIN, i32 i32::MIN, i64 i64::MIN);
    native!(u8 u8::MAX, u16 u16::MAX, u32 u32::MAX, u64 u64::MAX);
    native!(f16 f16::MAX, bf16 bf16::MAX, f32 0.1, f64 0.1);
    round_trip("tf32", ElementType::TF32, 1.5_f32);
    round_trip("f8e4m3fn", ElementType::F8E4M3FN, 0xb9_u8);
    round_trip("f8e5m2", ElementType::F8E5M2, 0xb9_u8);
    round_trip("f8e8m0fnu", ElementType::F8E8M0FNU, 0xb9_u8);
    round_trip("f8e5m3fnu", ElementType::F8E5M3FNU, 0xb9_u8);
    round_trip("f4e2m1fnx2", ElementType::I8, 0xb9_u8);
}

#[test]
fn every_bytecode_version_runs() {
    for version in BytecodeVersion::SUPPORTED {
        let fill = compile_as(version, "fill", &["i32", "4"], &[("output", &[1])]);
        let mut output = [0; 4];
        tilery::launch(&fill, [1, 1, 1], &mut [Arg::tensor(&mut output), Arg::i32(7)]).unwrap();
        assert_eq!(output, [7; 4], "{version}");
    }
}

#[test]
fn strides_transpose_a_tensor_of_three_dimensions() {
    let copy =
        compile("copy_3d", &["2", "2", "4"], &[("to", &[-1, -1, 1]), ("from", &[1, -1, -1])]);
    let from: Vec<i32> = (0..105).collect();
    let mut to = vec![0; 105];
    let mut args = [
        Arg::tensor(&mut to).shape([3, 5, 7]).partition([2, 2, 4]),
        Arg::input(&from).shape([3, 5, 7]).strides([1, 3, 15]),
    ];
    Launch::new(&copy).entry("copy_3d_entry").check(true).run([2, 3, 2], &mut args).unwrap();
    let expected: Vec<i32> = (0..105).map(|i| i / 35 + i / 7 % 5 * 3 + i % 7 * 15).collect();
    assert_eq!(to, expected);
}

#[test]
fn a_few_blocks_cover_a_mapped_partition() {
    let fill = compile("fill_mapped", &["4", "2", "1"], &[("output", &[-1, 1])]);
    let mut output = [0.0_f32; 16 * 12];
    let tensor = Arg::tensor(&mut output).shape([16, 12]).partition([4, 4]);
    tilery::launch(&fill, [5, 1, 1], &mut [tensor, Arg::f32(2.5)]).unwrap();
    assert_eq!(output, [2.5; 16 * 12]);
}

#[test]
fn a_raw_pointer_reaches_its_slice_and_no_further() {
    let poke = compile("poke", &[], &[]);
    let mut data = [0; 4];
    tilery::launch(&poke, [1, 1, 1], &mut [Arg::pointer(&mut data), Arg::i32(3)]).unwrap();
    let outcome = tilery::launch(&poke, [1, 1, 1], &mut [Arg::pointer(&mut data), Arg::i32(4)]);
    let Err(Error::KernelFault(fault)) = outcome else { panic!("{outcome:?}") };
    assert_eq!((fault.kind, data), (FaultKind::OutOfBounds, [0, 0, 0, 3]));
}

#[test]
fn kernels_print_and_assert() {
    let report = compile("report", &[], &[]);
    let mut printed = String::new();
    Launch::new(&report).capture(&mut printed).run([2, 1, 1], &mut [Arg::i32(2)]).unwrap();
    assert_eq!(printed, "block 0\nblock 1\n");

    let outcome = tilery::launch(&report, [3, 1, 1], &mut [Arg::i32(2)]);
    let Err(Error::KernelFault(fault)) = outcome else { panic!("{outcome:?}") };
    assert_eq!((fault.kind, fault.block), (FaultKind::Assertion, [2, 0, 0]));
    assert!(fault.message.contains("too many blocks"), "{}", fault.message);
    let location = fault.location.unwrap();
    let line = include_str!("cutile.rs").lines().nth(location.line as usize - 1).unwrap();
    assert_eq!(location.file, file!());
    assert!(line.trim().starts_with("cuda_tile_assert!"), "{line}");
}
