//! Kernel arguments.

use std::fmt;

use half::{bf16, f16};

use crate::element::sealed::Memory;
use crate::layout::Layout;
use crate::protocol::Parameter;
use crate::{Element, ElementType, Error};

/// The argument for one parameter of a cutile kernel.
///
/// | Parameter | Argument |
/// |---|---|
/// | `&mut Tensor<T, S>`, `MappedPartitionMut<T, S, M>` | [`Arg::tensor`] |
/// | `&Tensor<T, S>` | [`Arg::input`] |
/// | `*mut T`, `*const T` | [`Arg::pointer`], [`Arg::const_pointer`] |
/// | `T` | [`Arg::scalar`], or [`Arg::f32`] and the like |
///
/// A tensor has one dimension unless it is given a [`shape`](Arg::shape). The launch reports
/// settings that do not fit together as [`Error::InvalidLaunch`].
///
/// ```
/// # use tilery::Arg;
/// let mut product = vec![0.0_f32; 64 * 32];
/// let arg = Arg::tensor(&mut product).shape([64, 32]).partition([16, 16]).name("product");
/// ```
#[must_use]
pub struct Arg<'a> {
    kind: Kind,
    pub(crate) memory: Memory<'a>,
    stored_as: ElementType,
    element: ElementType,
    layout: Layout,
    name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Scalar,
    Pointer,
    Tensor,
}

macro_rules! scalars {
    ($($scalar:ident)*) => {$(
        #[doc = concat!("A scalar of type `", stringify!($scalar), "`.")]
        pub fn $scalar(value: $scalar) -> Self {
            Self::scalar(value)
        }
    )*};
}

impl<'a> Arg<'a> {
    /// A `&mut Tensor`. `data` changes only if the launch succeeds.
    pub fn tensor<T: Element>(data: &'a mut [T]) -> Self {
        Self::new::<T>(Kind::Tensor, T::mutable(data))
    }

    /// A `&Tensor`.
    pub fn input<T: Element>(data: &'a [T]) -> Self {
        Self::new::<T>(Kind::Tensor, Memory::Shared(bytemuck::cast_slice(data)))
    }

    /// A bare pointer to `data`, which changes only if the launch succeeds.
    pub fn pointer<T: Element>(data: &'a mut [T]) -> Self {
        Self::new::<T>(Kind::Pointer, T::mutable(data))
    }

    /// A bare pointer to `data`, which the kernel may only read.
    pub fn const_pointer<T: Element>(data: &'a [T]) -> Self {
        Self::new::<T>(Kind::Pointer, Memory::Shared(bytemuck::cast_slice(data)))
    }

    /// A scalar.
    pub fn scalar<T: Element>(value: T) -> Self {
        Self::new::<T>(Kind::Scalar, Memory::Scalar(bytemuck::bytes_of(&value).to_vec()))
    }

    scalars!(bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64);

    /// Sets a tensor's extents.
    pub fn shape(mut self, extents: impl AsRef<[usize]>) -> Self {
        self.layout.shape = Some(extents.as_ref().to_vec());
        self
    }

    /// Sets a tensor's strides, in elements. By default it is dense and row-major.
    pub fn strides(mut self, strides: impl AsRef<[usize]>) -> Self {
        self.layout.strides = Some(strides.as_ref().to_vec());
        self
    }

    /// Sets the extents of each block's part of a `&mut Tensor`. By default it is all of it.
    pub fn partition(mut self, extents: impl AsRef<[usize]>) -> Self {
        self.layout.partition = Some(extents.as_ref().to_vec());
        self
    }

    /// Passes the data as the bits of a type that Rust lacks.
    ///
    /// Use `u32` or `f32` for tf32, and `u8` for the 8-bit floats and the 4-bit types. A slice
    /// holds two 4-bit elements in a byte, the first in the low bits.
    pub fn bits_of(mut self, element: ElementType) -> Self {
        self.element = element;
        self
    }

    /// Sets what errors call this argument. By default it is `args[0]`, `args[1]` and so on.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    fn new<T: Element>(kind: Kind, memory: Memory<'a>) -> Self {
        let layout = Layout::default();
        Self { kind, memory, stored_as: T::TYPE, element: T::TYPE, layout, name: None }
    }

    /// The Tile IR parameters that this argument fills.
    pub(crate) fn parameters(&self, position: usize) -> Result<Vec<Parameter<'_>>, Error> {
        let name = self.name.clone().unwrap_or_else(|| format!("args[{position}]"));
        let sizes = self.sizes().map_err(|why| Error::InvalidLaunch(format!("{name}: {why}")))?;
        let element = self.element.name();
        let mut parameters = vec![Parameter {
            r#type: match self.kind {
                Kind::Scalar => element.into(),
                Kind::Pointer | Kind::Tensor => format!("ptr<{element}>"),
            },
            name: name.clone(),
            writable: self.memory.is_mutable(),
            payload: self.memory.bytes().into(),
        }];
        parameters.extend(sizes.into_iter().map(|(role, size)| Parameter {
            r#type: ElementType::I32.name().into(),
            name: format!("{role} of {name}"),
            writable: false,
            payload: size.to_ne_bytes().to_vec().into(),
        }));
        Ok(parameters)
    }

    fn sizes(&self) -> Result<Vec<(String, i32)>, String> {
        if self.element.bits().max(8) != self.stored_as.bits() {
            let (stored_as, element) = (self.stored_as.name(), self.element.name());
            return Err(format!("{stored_as} data is not as wide as {element}"));
        }
        if self.kind == Kind::Tensor {
            let len = self.memory.bytes().len() * 8 / self.element.bits();
            return self.layout.parameters(len, self.memory.is_mutable());
        }
        if self.layout != Layout::default() {
            return Err("only a tensor has a shape, strides or a partition".into());
        }
        Ok(Vec::new())
    }
}

impl fmt::Debug for Arg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arg")
            .field("name", &self.name)
            .field("kind", &self.kind)
            .field("element", &self.element)
            .field("mutable", &self.memory.is_mutable())
            .field("layout", &self.layout)
            .finish_non_exhaustive()
    }
}
