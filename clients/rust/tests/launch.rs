//! Arguments, options and the errors of a healthy tilery.

mod common;

use common::{FILL, kernel};
use tilery::{Arg, ElementType, Error, Fault, FaultKind, Launch, launch};

const ONE_BLOCK: [u32; 3] = [1, 1, 1];

fn refusal(outcome: Result<(), Error>) -> String {
    let Err(Error::InvalidLaunch(message)) = outcome else { panic!("{outcome:?}") };
    message
}

fn fault(outcome: Result<(), Error>) -> Fault {
    let Err(Error::KernelFault(fault)) = outcome else { panic!("{outcome:?}") };
    fault
}

/// The `i32` parameters that follow the pointer of a tensor.
fn sizes(tensor: Arg, element: &str, count: usize) -> String {
    let names: Vec<_> = (0..count).map(|i| format!("%size{i}")).collect();
    let parameters: String = names.iter().map(|name| format!(", {name}: tile<i32>")).collect();
    let prints: String = names
        .iter()
        .map(|name| format!("print_tko \"%d \", {name} : tile<i32> -> token\n"))
        .collect();
    let program = kernel(&format!("%data: tile<ptr<{element}>>{parameters}"), &prints);
    let mut printed = String::new();
    Launch::new(&program).capture(&mut printed).run(ONE_BLOCK, &mut [tensor]).unwrap();
    printed.trim_end().into()
}

#[test]
fn tensors_expand_as_in_cutile() {
    let mut data = [0.0_f32; 24];
    assert_eq!(sizes(Arg::input(&data), "f32", 2), "24 1");
    assert_eq!(sizes(Arg::input(&data).shape([2, 3, 4]), "f32", 6), "2 3 4 12 4 1");
    assert_eq!(sizes(Arg::input(&data).shape([3, 4]).strides([10, 1]), "f32", 4), "3 4 10 1");
    assert_eq!(sizes(Arg::input(&data[..0]).shape([0, 3]), "f32", 4), "0 3 3 1");
    assert_eq!(sizes(Arg::tensor(&mut data), "f32", 4), "24 1 24 1");
    let partitioned = Arg::tensor(&mut data).shape([4, 6]).partition([2, 8]);
    assert_eq!(sizes(partitioned, "f32", 8), "4 6 6 1 2 8 6 1");
}

#[test]
fn narrow_types_arrive_under_their_own_names() {
    use ElementType::{F4E2M1FN, F8E4M3FN, F8E5M2, F8E5M3FNU, F8E8M0FNU};
    let bytes = [0_u8; 3];
    let cases = [
        (F4E2M1FN, "f4E2M1FN", "6 1"),
        (F8E4M3FN, "f8E4M3FN", "3 1"),
        (F8E5M2, "f8E5M2", "3 1"),
        (F8E8M0FNU, "f8E8M0FNU", "3 1"),
        (F8E5M3FNU, "f8E5M3FNU", "3 1"),
    ];
    for (element, name, expected) in cases {
        assert_eq!(sizes(Arg::input(&bytes).bits_of(element), name, 2), expected);
    }
}

#[test]
fn settings_that_do_not_fit_are_refused() {
    let data = [0_i32; 6];
    let (mut first, mut second) = (data, data);
    let cases = [
        (Arg::input(&data).shape([2, 2]), "shape [2, 2] does not have the slice's 6 elements"),
        (Arg::input(&data).shape([usize::MAX, 2]), "does not have the slice's 6 elements"),
        (Arg::input(&data).strides([1, 1]), "differ in rank"),
        (Arg::input(&data).shape([2, 3]).strides([4, 1]), "reaches past the slice's 6 elements"),
        (Arg::input(&data).strides([usize::MAX]), "reaches past"),
        (Arg::input(&data).shape([1 << 31]).strides([0]), "extent 0 is 2147483648"),
        (Arg::input(&data).partition([2]), "only Arg::tensor has a partition"),
        (Arg::tensor(&mut first).partition([2, 2]), "differ in rank"),
        (Arg::tensor(&mut second).partition([0]), "is empty"),
        (Arg::const_pointer(&data).shape([6]), "only a tensor has a shape"),
        (Arg::i32(0).bits_of(ElementType::F16), "i32 data is not as wide as f16"),
    ];
    for (arg, expected) in cases {
        let message = refusal(launch(FILL, ONE_BLOCK, &mut [arg.name("x")]));
        assert!(message.starts_with("x: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn arguments_must_have_the_kernels_types() {
    let mut data = [0; 1];
    let message = refusal(launch(FILL, ONE_BLOCK, &mut [Arg::tensor(&mut data), Arg::i64(1)]));
    assert!(message.ends_with("args[1] is i64, not i32"), "{message}");
    let message = refusal(launch(FILL, ONE_BLOCK, &mut [Arg::input(&data), Arg::i32(1)]));
    assert!(message.ends_with("but was given (ptr<i32>, i32, i32, i32)"), "{message}");
}

#[test]
fn bad_programs_entries_and_grids_are_typed_errors() {
    let empty = kernel("", "");
    assert!(matches!(launch(b"\x7fTile", ONE_BLOCK, &mut []), Err(Error::InvalidProgram(_))));
    let outcome = launch(&kernel("", "no_such_op"), ONE_BLOCK, &mut []);
    assert!(matches!(outcome, Err(Error::Unsupported(_))), "{outcome:?}");
    assert!(refusal(Launch::new(&empty).entry("other").run(ONE_BLOCK, &mut [])).contains("other"));
    assert!(refusal(launch(&empty, [u32::MAX, 1, 1], &mut [])).contains("grid"));
    Launch::new(&empty).entry("main").run(ONE_BLOCK, &mut []).unwrap();
}

#[test]
fn a_fault_leaves_the_buffers_as_they_were() {
    let program = kernel(
        "%out: tile<ptr<i32>>, %value: tile<i32>, %fine: tile<i1>",
        "%done = store_ptr_tko weak %out, %value : tile<ptr<i32>>, tile<i32> -> token
         assert %fine, \"not fine\" : tile<i1>",
    );
    let mut data = [1];
    let mut args = [Arg::pointer(&mut data), Arg::i32(2), Arg::bool(false)];
    let fault = fault(launch(&program, ONE_BLOCK, &mut args));
    assert_eq!((fault.kind, fault.kernel.as_str()), (FaultKind::Assertion, "main"));
    assert_eq!(fault.location.map(|location| location.line), Some(3));
    assert_eq!(data, [1]);

    launch(&program, ONE_BLOCK, &mut [Arg::pointer(&mut data), Arg::i32(2), Arg::bool(true)])
        .unwrap();
    assert_eq!(data, [2]);
}

#[test]
fn a_fault_names_the_block_and_the_argument() {
    let mut data = [0; 4];
    let fault =
        fault(launch(FILL, [5, 1, 1], &mut [Arg::tensor(&mut data).name("sink"), Arg::i32(1)]));
    assert_eq!((fault.kind, fault.block), (FaultKind::OutOfBounds, [4, 0, 0]));
    assert!(fault.message.contains("sink"), "{}", fault.message);
}

#[test]
fn a_store_to_shared_data_is_an_error() {
    let mut args = vec![Arg::const_pointer(&[0]).name("constant")];
    args.extend([1; 5].map(Arg::i32));
    let message = launch(FILL, ONE_BLOCK, &mut args).unwrap_err().to_string();
    assert!(message.contains("constant") && message.contains("read-only"), "{message}");
}

#[test]
fn checked_mode_finds_a_race() {
    let program = kernel(
        "%out: tile<ptr<i32>>",
        "%x, %y, %z = get_tile_block_id : tile<i32>
         %done = store_ptr_tko weak %out, %x : tile<ptr<i32>>, tile<i32> -> token",
    );
    let run =
        |check| Launch::new(&program).check(check).run([2, 1, 1], &mut [Arg::pointer(&mut [0])]);
    run(false).unwrap();
    assert_eq!(fault(run(true)).kind, FaultKind::DataRace);
}

#[test]
fn a_bool_stays_valid_whatever_byte_the_kernel_stores() {
    let program = kernel(
        "%out: tile<ptr<i8>>, %value: tile<i8>",
        "%done = store_ptr_tko weak %out, %value : tile<ptr<i8>>, tile<i8> -> token",
    );
    let mut flags = [false; 2];
    let mut args = [Arg::pointer(&mut flags).bits_of(ElementType::I8), Arg::u8(2)];
    launch(&program, ONE_BLOCK, &mut args).unwrap();
    assert_eq!(flags.map(u8::from), [1, 0]);
}

#[test]
fn buffers_may_be_larger_than_a_pipe() {
    let mut data: Vec<i32> = (0..1 << 20).collect();
    launch(FILL, [3, 1, 1], &mut [Arg::tensor(&mut data), Arg::i32(-1)]).unwrap();
    assert!(data.into_iter().eq([-1; 3].into_iter().chain(3..1 << 20)));
}

#[test]
fn threads_get_their_own_results() {
    std::thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || {
                for value in (0..20).map(|round| thread * 100 + round) {
                    let mut data = [-1; 4];
                    launch(FILL, [4, 1, 1], &mut [Arg::tensor(&mut data), Arg::i32(value)])
                        .unwrap();
                    assert_eq!(data, [value; 4]);
                }
            });
        }
    });
}
