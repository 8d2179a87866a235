//! The types of scalars and of tensors' elements.

use half::{bf16, f16};

/// A number type of Tile IR. Integers have no sign there, so `u32` and `i32` are both `I32`.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ElementType {
    I1,
    I4,
    I8,
    I16,
    I32,
    I64,
    F16,
    BF16,
    TF32,
    F32,
    F64,
    F8E4M3FN,
    F8E5M2,
    F8E8M0FNU,
    F8E5M3FNU,
    F4E2M1FN,
}

impl ElementType {
    /// Its spelling in Tile IR.
    pub(crate) fn name(self) -> &'static str {
        self.name_and_bits().0
    }

    /// Its width in memory.
    pub(crate) fn bits(self) -> usize {
        self.name_and_bits().1
    }

    fn name_and_bits(self) -> (&'static str, usize) {
        match self {
            Self::I1 => ("i1", 8),
            Self::I4 => ("i4", 4),
            Self::I8 => ("i8", 8),
            Self::I16 => ("i16", 16),
            Self::I32 => ("i32", 32),
            Self::I64 => ("i64", 64),
            Self::F16 => ("f16", 16),
            Self::BF16 => ("bf16", 16),
            Self::TF32 => ("tf32", 32),
            Self::F32 => ("f32", 32),
            Self::F64 => ("f64", 64),
            Self::F8E4M3FN => ("f8E4M3FN", 8),
            Self::F8E5M2 => ("f8E5M2", 8),
            Self::F8E8M0FNU => ("f8E8M0FNU", 8),
            Self::F8E5M3FNU => ("f8E5M3FNU", 8),
            Self::F4E2M1FN => ("f4E2M1FN", 4),
        }
    }
}

/// A Rust type that kernels take. For the others see [`Arg::bits_of`](crate::Arg::bits_of).
pub trait Element: sealed::Sealed {
    /// The matching type of Tile IR.
    const TYPE: ElementType;
}

pub(crate) mod sealed {
    /// The bytes of an argument.
    pub enum Memory<'a> {
        Scalar(Vec<u8>),
        Shared(&'a [u8]),
        Mutable(&'a mut [u8]),
        /// Kept apart because not every byte is a `bool`.
        MutableBools(&'a mut [bool]),
    }

    impl Memory<'_> {
        pub fn bytes(&self) -> &[u8] {
            match self {
                Self::Scalar(bytes) => bytes,
                Self::Shared(bytes) => bytes,
                Self::Mutable(bytes) => bytes,
                Self::MutableBools(bools) => bytemuck::cast_slice(bools),
            }
        }

        pub fn is_mutable(&self) -> bool {
            matches!(self, Self::Mutable(_) | Self::MutableBools(_))
        }

        pub fn overwrite(&mut self, new: &[u8]) {
            match self {
                Self::Scalar(_) | Self::Shared(_) => unreachable!("only mutable memory comes back"),
                Self::Mutable(bytes) => bytes.copy_from_slice(new),
                Self::MutableBools(bools) => {
                    for (value, &byte) in bools.iter_mut().zip(new) {
                        *value = byte != 0;
                    }
                }
            }
        }
    }

    pub trait Sealed: bytemuck::NoUninit {
        fn mutable(data: &mut [Self]) -> Memory<'_>;
    }
}

impl Element for bool {
    const TYPE: ElementType = ElementType::I1;
}

impl sealed::Sealed for bool {
    fn mutable(data: &mut [Self]) -> sealed::Memory<'_> {
        sealed::Memory::MutableBools(data)
    }
}

macro_rules! numbers {
    ($($number:ty => $variant:ident),*) => {$(
        impl Element for $number {
            const TYPE: ElementType = ElementType::$variant;
        }

        impl sealed::Sealed for $number {
            fn mutable(data: &mut [Self]) -> sealed::Memory<'_> {
                sealed::Memory::Mutable(bytemuck::cast_slice_mut(data))
            }
        }
    )*};
}

numbers!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => I8, u16 => I16, u32 => I32, u64 => I64);
numbers!(f16 => F16, bf16 => BF16, f32 => F32, f64 => F64);
