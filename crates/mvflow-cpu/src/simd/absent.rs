//! For other processors. No [`Simd`](super::Simd) can be made, so no operation is called.

pub(super) type Register = [i32; 8];

pub(super) fn is_available() -> bool {
    false
}

pub(super) unsafe fn run<T>(_: impl FnOnce() -> T) -> T {
    unreachable!()
}

pub(super) unsafe fn runs<const WIDTH: usize>(_: *const u8, _: usize) -> Register {
    unreachable!()
}

macro_rules! absent {
    ($($($name:ident)+: $arguments:tt -> $output:ty;)*) => {
        $($(absent!($name $arguments $output);)+)*
    };
    ($name:ident ($($argument:ty),*) $output:ty) => {
        pub(super) unsafe fn $name($(_: $argument),*) -> $output {
            unreachable!()
        }
    };
}

absent! {
    and or xor add sub mul div min max shl shr equal greater: (Register, Register) -> Register;
    permute add_shorts sub_shorts min_shorts max_shorts add_bytes: (Register, Register) -> Register;
    min_unsigned_shorts dot_shorts sub_bytes mean_bytes distances: (Register, Register) -> Register;
    abs ilog2 abs_shorts count_ones: (Register) -> Register;
    select: (Register, Register, Register) -> Register;
    bits: (Register) -> u8;
    transpose: ([[i32; 4]; 8]) -> [Register; 4];
    join: ([i32; 4], [i32; 4]) -> Register;
    narrow: ([Register; 2]) -> Register;
    total: (Register) -> i32;
    four_totals four_sums: ([Register; 4]) -> [i32; 4];
}
