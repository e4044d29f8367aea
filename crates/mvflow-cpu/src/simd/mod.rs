//! Registers of 256 bits, on AVX2 or as pairs of NEON's, for the tuned forms of the twins.
//!
//! A [`Simd`] proves that the processor has the instructions. Every register is made from one, so it
//! is a proof too, and its operations are safe. They are fast only where they are inlined into
//! [`Simd::run`]: whatever handles a register, closures included, is `#[inline(always)]`.
//!
//! Of the libraries that would do this, `wide` chooses its instructions at compile time, and
//! `fearless_simd` needs a newer Rust than this crate does.

#![allow(unsafe_code)]

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    path = "absent.rs"
)]
mod arch;

/// Calls one of `arch`'s operations, from a method of a [`Simd`] or of a register.
macro_rules! proven {
    ($operation:ident($($argument:expr),*)) => {
        // SAFETY: `self` proves the instructions, and the operation needs nothing else.
        unsafe { super::arch::$operation($($argument),*) }
    };
}

/// Gives a type of register its operators with others of its type, each as one of `arch`'s operations.
macro_rules! operators {
    ($type:ident: $($operator:ident::$method:ident = $operation:ident),+ $(,)?) => {$(
        impl std::ops::$operator for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(proven!($operation(self.0, other.0)))
            }
        }
    )+};
}

mod area;
mod bytes;
mod distances;
mod ints;
mod short_pairs;

pub(crate) use self::area::Area;
pub(crate) use self::bytes::Bytes;
pub(crate) use self::distances::Distances;
pub(crate) use self::ints::{Ints, Mask, Operand};
pub(crate) use self::short_pairs::ShortPairs;

/// The 32-bit lanes of a register.
pub(crate) const LANES: usize = 8;

/// Proof that this processor has the instructions.
#[derive(Clone, Copy)]
pub(crate) struct Simd(());

impl Simd {
    pub fn detect() -> Option<Self> {
        arch::is_available().then_some(Self(()))
    }

    /// Calls `work`, compiled with the instructions.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        // SAFETY: `self` proves the instructions.
        unsafe { arch::run(work) }
    }
}

/// The numbers of the bits that are set, from the lowest up.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
