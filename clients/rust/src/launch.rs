//! Launching kernels.

use crate::protocol::Call;
use crate::{Arg, Error, Vm};

static SHARED: Vm = Vm::new();

/// Runs the only kernel of `program`, which is Tile IR bytecode or text, on a grid of blocks.
///
/// The mutable arguments change only if it succeeds. [`Launch`] has more options.
pub fn launch(program: &[u8], grid: [u32; 3], args: &mut [Arg]) -> Result<(), Error> {
    Launch::new(program).run(grid, args)
}

/// A launch with options.
///
/// ```no_run
/// # use tilery::{Arg, Launch};
/// # let (bytecode, mut output) = (Vec::new(), [0.0_f32; 8]);
/// Launch::new(&bytecode).check(true).run([1, 1, 1], &mut [Arg::tensor(&mut output)])?;
/// # Ok::<(), tilery::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing happens until `run`"]
pub struct Launch<'a> {
    program: &'a [u8],
    entry: Option<&'a str>,
    check: Option<bool>,
    captured: Option<&'a mut String>,
    vm: &'a Vm,
}

impl<'a> Launch<'a> {
    /// Prepares to run `program`, which is Tile IR bytecode or text.
    pub fn new(program: &'a [u8]) -> Self {
        Self { program, entry: None, check: None, captured: None, vm: &SHARED }
    }

    /// Picks one of several kernels. cutile names a kernel `<function>_entry`.
    pub fn entry(mut self, name: &'a str) -> Self {
        self.entry = Some(name);
        self
    }

    /// Turns checked mode on or off. By default `TILERY_CHECK` decides.
    pub fn check(mut self, check: bool) -> Self {
        self.check = Some(check);
        self
    }

    /// Appends what the kernel prints to `text`. By default it goes to [`print!`].
    pub fn capture(mut self, text: &'a mut String) -> Self {
        self.captured = Some(text);
        self
    }

    /// Runs on `vm` rather than on the shared process.
    pub fn on(mut self, vm: &'a Vm) -> Self {
        self.vm = vm;
        self
    }

    /// Runs the kernel on a grid of blocks. The mutable arguments change only if it succeeds.
    pub fn run(mut self, grid: [u32; 3], args: &mut [Arg]) -> Result<(), Error> {
        let mut call = Call { entry: self.entry, check: self.check, grid, args: Vec::new() };
        for (position, arg) in args.iter().enumerate() {
            call.args.extend(arg.parameters(position)?);
        }
        let results =
            self.vm.launch(self.program, &call, &mut |text| match &mut self.captured {
                Some(captured) => captured.push_str(text),
                None => print!("{text}"),
            })?;
        for (arg, result) in args.iter_mut().filter(|arg| arg.memory.is_mutable()).zip(results) {
            arg.memory.overwrite(&result);
        }
        Ok(())
    }
}
