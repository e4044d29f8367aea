//! The operations on 64-bit Arm, where a register is two of NEON's. The types that call them say
//! what they do.

use std::arch::aarch64::*;

use bytemuck::cast;

pub(super) type Register = [int32x4_t; 2];

pub(super) fn is_available() -> bool {
    // Narrow lanes are filled by way of wider numbers.
    cfg!(target_endian = "little") && std::arch::is_aarch64_feature_detected!("neon")
}

#[target_feature(enable = "neon")]
pub(super) fn run<T>(work: impl FnOnce() -> T) -> T {
    work()
}

macro_rules! operations {
    ($($operation:item)*) => {
        $(#[inline] #[target_feature(enable = "neon")] $operation)*
    };
}

/// Operations that treat both halves alike, in whichever lanes their instruction has.
macro_rules! by_halves {
    ($($name:ident($($argument:ident),*) = $half:expr,)*) => {
        operations! {$(
            pub(super) fn $name($($argument: Register),*) -> Register {
                let half = |$($argument),*| cast($half);
                [half($(cast($argument[0])),*), half($(cast($argument[1])),*)]
            }
        )*}
    };
}

by_halves! {
    and(a, b) = vandq_s32(a, b),
    or(a, b) = vorrq_s32(a, b),
    xor(a, b) = veorq_s32(a, b),
    add(a, b) = vaddq_s32(a, b),
    sub(a, b) = vsubq_s32(a, b),
    mul(a, b) = vmulq_s32(a, b),
    div(a, b) = vcombine_s32(
        divide_two(vget_low_s32(a), vget_low_s32(b)),
        divide_two(vget_high_s32(a), vget_high_s32(b)),
    ),
    min(a, b) = vminq_s32(a, b),
    max(a, b) = vmaxq_s32(a, b),
    abs(a) = vabsq_s32(a),
    ilog2(a) = vsubq_s32(vdupq_n_s32(31), vclzq_s32(a)),
    shl(a, b) = vshlq_s32(a, b),
    shr(a, b) = vshlq_s32(a, vnegq_s32(b)),
    equal(a, b) = vceqq_s32(a, b),
    greater(a, b) = vcgtq_s32(a, b),
    select(mask, yes, no) = vbslq_s32(mask, yes, no),
    add_shorts(a, b) = vaddq_s16(a, b),
    sub_shorts(a, b) = vsubq_s16(a, b),
    min_shorts(a, b) = vminq_s16(a, b),
    max_shorts(a, b) = vmaxq_s16(a, b),
    min_unsigned_shorts(a, b) = vminq_u16(a, b),
    abs_shorts(a) = vabsq_s16(a),
    dot_shorts(a, b) = vpaddlq_s16(vmulq_s16(a, b)),
    add_bytes(a, b) = vaddq_u8(a, b),
    sub_bytes(a, b) = vsubq_u8(a, b),
    mean_bytes(a, b) = vrhaddq_u8(a, b),
    distances(a, b) = vpaddlq_u8(vabdq_u8(a, b)),
    count_ones(a) = vcntq_u8(a),
}

operations! {
    fn divide_two(a: int32x2_t, b: int32x2_t) -> int32x2_t {
        let quotients = vdivq_f64(vcvtq_f64_s64(vmovl_s32(a)), vcvtq_f64_s64(vmovl_s32(b)));
        vmovn_s64(vcvtq_s64_f64(quotients))
    }

    pub(super) fn permute(a: Register, lanes: Register) -> Register {
        let table = uint8x16x2_t(cast(a[0]), cast(a[1]));
        let half = |lanes| {
            let bytes = vmlaq_n_s32(vdupq_n_s32(0x0302_0100), lanes, 0x0404_0404);
            cast(vqtbl2q_u8(table, cast(bytes)))
        };
        [half(lanes[0]), half(lanes[1])]
    }

    pub(super) fn bits(mask: Register) -> u8 {
        let shorts = vuzp1q_u16(cast(mask[0]), cast(mask[1]));
        vaddvq_u16(vandq_u16(shorts, cast([1u16, 2, 4, 8, 16, 32, 64, 128]))) as u8
    }

    pub(super) fn transpose(rows: [[i32; 4]; 8]) -> [Register; 4] {
        let half = |[a, b, c, d]: [int32x4_t; 4]| {
            let left = [vzip1q_s32(a, c), vzip1q_s32(b, d)];
            let right = [vzip2q_s32(a, c), vzip2q_s32(b, d)];
            [
                vzip1q_s32(left[0], left[1]),
                vzip2q_s32(left[0], left[1]),
                vzip1q_s32(right[0], right[1]),
                vzip2q_s32(right[0], right[1]),
            ]
        };
        let [low, high] = cast(rows);
        let (low, high) = (half(low), half(high));
        [[low[0], high[0]], [low[1], high[1]], [low[2], high[2]], [low[3], high[3]]]
    }

    pub(super) fn join(low: [i32; 4], high: [i32; 4]) -> Register {
        [cast(low), cast(high)]
    }

    /// The caller vouches for the runs' memory.
    pub(super) unsafe fn runs<const WIDTH: usize>(first: *const u8, stride: usize) -> Register {
        // SAFETY: only the runs are read.
        unsafe {
            let run = |row: usize| vld1_u8(first.add(row * stride));
            cast(match WIDTH {
                8 => [vcombine_u8(run(0), run(1)), vcombine_u8(run(2), run(3))],
                16 => [vld1q_u8(first), vld1q_u8(first.add(stride))],
                _ => [vld1q_u8(first), vld1q_u8(first.add(16))],
            })
        }
    }

    pub(super) fn narrow([first, second]: [Register; 2]) -> Register {
        let half = |[a, b]: Register| cast(vuzp1q_s16(cast(a), cast(b)));
        [half(first), half(second)]
    }

    fn partial_totals([low, high]: Register) -> uint16x8_t {
        vpadalq_u8(vpaddlq_u8(cast(low)), cast(high))
    }

    pub(super) fn total(a: Register) -> i32 {
        vaddvq_u16(partial_totals(a)).into()
    }

    pub(super) fn four_totals([a, b, c, d]: [Register; 4]) -> [i32; 4] {
        let pair = |a, b| vpaddq_u16(partial_totals(a), partial_totals(b));
        cast(vpaddlq_u16(vpaddq_u16(pair(a, b), pair(c, d))))
    }

    pub(super) fn four_sums([a, b, c, d]: [Register; 4]) -> [i32; 4] {
        let halves = |[low, high]: Register| vaddq_u16(cast(low), cast(high));
        let pair = |a, b| vpaddq_u16(halves(a), halves(b));
        cast(vpaddlq_u16(vpaddq_u16(pair(a, b), pair(c, d))))
    }
}
