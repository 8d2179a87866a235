//! Runs CUDA Tile IR on a CPU, so that kernels written with the `cutile` crate can be tested
//! without a GPU.
//!
//! The virtual machine is the Python package `tilery`. The first launch starts it as a child
//! process, which later launches reuse.
//!
//! ```no_run
//! use tilery::Arg;
//!
//! # let bytecode: Vec<u8> = Vec::new();
//! // `bytecode` comes from `cutile::compile_api::KernelCompiler`.
//! let mut output = vec![0.0_f32; 8];
//! tilery::launch(&bytecode, [1, 1, 1], &mut [Arg::tensor(&mut output), Arg::f32(5.0)])?;
//! assert_eq!(output, [6.0; 8]);
//! # Ok::<(), tilery::Error>(())
//! ```
//!
//! [`Arg`] lists the kinds of argument, [`Launch`] the options and [`Vm`] where tilery is sought.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod arg;
mod element;
mod error;
mod launch;
mod layout;
mod process;
mod protocol;
mod vm;

pub use arg::Arg;
pub use element::{Element, ElementType};
pub use error::{Error, Fault, FaultKind, Location};
pub use half::{bf16, f16};
pub use launch::{Launch, launch};
pub use vm::Vm;
