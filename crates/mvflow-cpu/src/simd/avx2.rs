//! The operations on x86-64. The types that call them say what they do.

use std::arch::x86_64::*;

use bytemuck::cast;

pub(super) type Register = __m256i;

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
pub(super) fn run<T>(work: impl FnOnce() -> T) -> T {
    work()
}

macro_rules! operations {
    ($($operation:item)*) => {
        $(#[inline] #[target_feature(enable = "avx2")] $operation)*
    };
}

macro_rules! binary {
    ($($name:ident = $intrinsic:ident,)*) => {
        operations! {
            $(pub(super) fn $name(a: Register, b: Register) -> Register { $intrinsic(a, b) })*
        }
    };
}

binary! {
    and = _mm256_and_si256,
    or = _mm256_or_si256,
    xor = _mm256_xor_si256,
    add = _mm256_add_epi32,
    sub = _mm256_sub_epi32,
    mul = _mm256_mullo_epi32,
    min = _mm256_min_epi32,
    max = _mm256_max_epi32,
    shl = _mm256_sllv_epi32,
    shr = _mm256_srav_epi32,
    equal = _mm256_cmpeq_epi32,
    greater = _mm256_cmpgt_epi32,
    permute = _mm256_permutevar8x32_epi32,
    add_shorts = _mm256_add_epi16,
    sub_shorts = _mm256_sub_epi16,
    min_shorts = _mm256_min_epi16,
    max_shorts = _mm256_max_epi16,
    dot_shorts = _mm256_madd_epi16,
    min_unsigned_shorts = _mm256_min_epu16,
    add_bytes = _mm256_add_epi8,
    sub_bytes = _mm256_sub_epi8,
    mean_bytes = _mm256_avg_epu8,
    distances = _mm256_sad_epu8,
}

operations! {
    pub(super) fn abs(a: Register) -> Register {
        _mm256_abs_epi32(a)
    }

    /// AVX2 cannot count leading zeros, but a float's exponent is that count.
    pub(super) fn ilog2(a: Register) -> Register {
        let exponents = _mm256_srli_epi32::<23>(cast(_mm256_cvtepi32_ps(a)));
        _mm256_sub_epi32(exponents, _mm256_set1_epi32(127))
    }

    pub(super) fn div(a: Register, b: Register) -> Register {
        let half = |a, b| {
            _mm256_cvttpd_epi32(_mm256_div_pd(_mm256_cvtepi32_pd(a), _mm256_cvtepi32_pd(b)))
        };
        _mm256_set_m128i(
            half(_mm256_extracti128_si256::<1>(a), _mm256_extracti128_si256::<1>(b)),
            half(_mm256_castsi256_si128(a), _mm256_castsi256_si128(b)),
        )
    }

    pub(super) fn select(mask: Register, yes: Register, no: Register) -> Register {
        cast(_mm256_blendv_ps(cast(no), cast(yes), cast(mask)))
    }

    pub(super) fn bits(mask: Register) -> u8 {
        _mm256_movemask_ps(cast(mask)) as u8
    }

    pub(super) fn transpose(rows: [[i32; 4]; 8]) -> [Register; 4] {
        let pair = |row: usize| _mm256_set_m128i(cast(rows[row + 4]), cast(rows[row]));
        let [a, b, c, d] = [pair(0), pair(1), pair(2), pair(3)];
        let left = [_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d)];
        let right = [_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)];
        [
            _mm256_unpacklo_epi64(left[0], left[1]),
            _mm256_unpackhi_epi64(left[0], left[1]),
            _mm256_unpacklo_epi64(right[0], right[1]),
            _mm256_unpackhi_epi64(right[0], right[1]),
        ]
    }

    pub(super) fn join(low: [i32; 4], high: [i32; 4]) -> Register {
        _mm256_set_m128i(cast(high), cast(low))
    }

    /// The caller vouches for the runs' memory.
    pub(super) unsafe fn runs<const WIDTH: usize>(first: *const u8, stride: usize) -> Register {
        // SAFETY: only the runs are read.
        unsafe {
            let run = |row: usize| first.add(row * stride).cast::<f64>().read_unaligned();
            let two = |row: usize| _mm_setr_pd(run(row), run(row + 1));
            match WIDTH {
                8 => cast(_mm256_setr_m128d(two(0), two(2))),
                16 => _mm256_loadu2_m128i(first.add(stride).cast(), first.cast()),
                _ => _mm256_loadu_si256(first.cast()),
            }
        }
    }

    pub(super) fn narrow([first, second]: [Register; 2]) -> Register {
        _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi32(first, second))
    }

    pub(super) fn abs_shorts(a: Register) -> Register {
        _mm256_abs_epi16(a)
    }

    pub(super) fn count_ones(a: Register) -> Register {
        let counts = cast([[0u8, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2]);
        let of_nibble = |a| _mm256_shuffle_epi8(counts, _mm256_and_si256(a, _mm256_set1_epi8(15)));
        _mm256_add_epi8(of_nibble(a), of_nibble(_mm256_srli_epi16::<4>(a)))
    }

    pub(super) fn total(a: Register) -> i32 {
        let sums = _mm256_sad_epu8(a, _mm256_setzero_si256());
        let sums = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
        _mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums)))
    }

    pub(super) fn four_totals([a, b, c, d]: [Register; 4]) -> [i32; 4] {
        let sums = |a| _mm256_sad_epu8(a, _mm256_setzero_si256());
        four_sums([sums(a), sums(b), sums(c), sums(d)])
    }

    pub(super) fn four_sums([a, b, c, d]: [Register; 4]) -> [i32; 4] {
        let pairs = [_mm256_packus_epi32(a, b), _mm256_packus_epi32(c, d)];
        let sums = _mm256_madd_epi16(_mm256_packus_epi32(pairs[0], pairs[1]), _mm256_set1_epi16(1));
        cast(_mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums)))
    }
}
