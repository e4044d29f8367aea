//! Eight 32-bit integers, and a truth value for each.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Shl, Shr, Sub};

use bytemuck::cast;

use super::arch::Register;
use super::{LANES, Simd};

/// An `i32` in each lane. Arithmetic wraps, shifts are by 0 to 31, and divisors must be positive.
#[derive(Clone, Copy)]
pub(crate) struct Ints(pub(super) Register);

/// All bits of a lane, or none.
#[derive(Clone, Copy)]
pub(crate) struct Mask(pub(super) Register);

/// [`Ints`], or one number for all lanes.
pub(crate) trait Operand: Copy {
    fn register(self) -> Register;
}

impl Operand for Ints {
    #[inline(always)]
    fn register(self) -> Register {
        self.0
    }
}

impl Operand for i32 {
    #[inline(always)]
    fn register(self) -> Register {
        cast([self; LANES])
    }
}

impl Operand for u32 {
    #[inline(always)]
    fn register(self) -> Register {
        cast([self; LANES])
    }
}

impl Simd {
    #[inline(always)]
    pub fn splat(self, value: i32) -> Ints {
        Ints(value.register())
    }

    #[inline(always)]
    pub fn ints(self, values: [i32; LANES]) -> Ints {
        Ints(cast(values))
    }

    /// The number of each lane.
    #[inline(always)]
    pub fn lane_numbers(self) -> Ints {
        self.ints([0, 1, 2, 3, 4, 5, 6, 7])
    }

    /// The columns of a table that has a row for each lane.
    #[inline(always)]
    pub fn transpose(self, rows: [[i32; 4]; LANES]) -> [Ints; 4] {
        let [a, b, c, d] = proven!(transpose(rows));
        [Ints(a), Ints(b), Ints(c), Ints(d)]
    }

    /// The same truth value in every lane.
    #[inline(always)]
    pub fn mask(self, value: bool) -> Mask {
        Mask((-i32::from(value)).register())
    }
}

/// The other side of these may also be one number for all lanes.
macro_rules! int_operators {
    ($($operator:ident::$method:ident = $operation:ident,)*) => {$(
        impl<T: Operand> $operator<T> for Ints {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(proven!($operation(self.0, other.register())))
            }
        }
    )*};
}

int_operators! {
    Add::add = add,
    Sub::sub = sub,
    Mul::mul = mul,
    // Rounds towards zero. It goes through `f64`, which is exact for 32 bits.
    Div::div = div,
    BitAnd::bitand = and,
    BitOr::bitor = or,
    Shl::shl = shl,
    Shr::shr = shr,
}

impl Neg for Ints {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.simd().splat(0) - self
    }
}

impl Ints {
    #[inline(always)]
    pub fn simd(self) -> Simd {
        Simd(())
    }

    #[inline(always)]
    pub fn to_array(self) -> [i32; LANES] {
        cast(self.0)
    }

    /// The lanes as indices. A negative one is out of any bounds.
    #[inline(always)]
    pub fn indices(&self) -> &[u32; LANES] {
        bytemuck::cast_ref(&self.0)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> i32 {
        self.indices()[lane] as i32
    }

    /// For each lane, the number in the lane that `lanes` names there.
    #[inline(always)]
    pub fn permuted(self, lanes: Self) -> Self {
        Self(proven!(permute(self.0, lanes.0)))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(proven!(abs(self.0)))
    }

    /// The number of the highest bit that is set. Each must be from 1 to 2^24.
    #[inline(always)]
    pub fn ilog2(self) -> Self {
        Self(proven!(ilog2(self.0)))
    }

    #[inline(always)]
    pub fn min(self, other: impl Operand) -> Self {
        Self(proven!(min(self.0, other.register())))
    }

    #[inline(always)]
    pub fn max(self, other: impl Operand) -> Self {
        Self(proven!(max(self.0, other.register())))
    }

    #[inline(always)]
    pub fn equals(self, other: impl Operand) -> Mask {
        Mask(proven!(equal(self.0, other.register())))
    }

    #[inline(always)]
    pub fn above(self, other: impl Operand) -> Mask {
        Mask(proven!(greater(self.0, other.register())))
    }

    #[inline(always)]
    pub fn below(self, other: impl Operand) -> Mask {
        Mask(proven!(greater(other.register(), self.0)))
    }
}

impl Mask {
    /// `yes` in the lanes that are true, and `no` in the others.
    #[inline(always)]
    pub fn select(self, yes: impl Operand, no: impl Operand) -> Ints {
        Ints(proven!(select(self.0, yes.register(), no.register())))
    }

    /// A bit for each lane, from the lowest up.
    #[inline(always)]
    pub fn bits(self) -> u8 {
        proven!(bits(self.0))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.bits() != 0
    }

    /// The lanes that are true.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        super::set_bits(self.bits().into()).map(|lane| lane % LANES)
    }
}

operators!(Mask: BitAnd::bitand = and, BitOr::bitor = or);

impl Not for Mask {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(proven!(xor(self.0, u32::MAX.register())))
    }
}
