//! The search's passes with AVX2 or NEON. Each equals the plain twin of its name, which says what is
//! computed and why; these say only how that is made fast.
//!
//! Arithmetic is done for a `batch` of eight neighbouring cells at once, a lane for each, so what they
//! read of the cells around them is contiguous. Codes are compared a cell at a time, 32 to a register.
//!
//! With AVX2 at 1080p, that makes propagation and measuring four times as fast as the plain twins
//! compiled for AVX2, the fit five times, and the search for repeats six times.

pub(crate) mod affines;
pub(crate) mod batch;
mod codes;
mod fit;
mod least_squares;
mod matches;
mod measure;
mod neighbours;
#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) mod pictures;
mod planes;
mod propagate;
mod strips;
mod windows;
pub(crate) mod xys;

pub(super) use self::fit::fit;
pub(super) use self::measure::measure;
pub(super) use self::propagate::propagate;
pub(super) use self::strips::{seed, tile_costs};

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use mvflow_core::motion::schedule::Effort;
    use mvflow_core::search::{BlockSize, SearchSettings};

    use super::pictures::{pairs, scattered_vectors};
    use crate::motion::search;
    use crate::pyramid::Pyramid;
    use crate::simd::Simd;

    #[test]
    fn the_tuned_search_equals_the_plain() {
        let simd = Simd::detect().expect("this test needs AVX2 or NEON");
        // Predictors keep this many of their 16 bits.
        let cases = [
            (BlockSize::B4, false, Effort::Blocks, None),
            (BlockSize::B8, false, Effort::AccurateFlow, None),
            (BlockSize::B8, false, Effort::Blocks, Some(16)),
            (BlockSize::B8, true, Effort::Blocks, Some(7)),
            (BlockSize::B16, false, Effort::Blocks, None),
            (BlockSize::B16, true, Effort::Blocks, Some(16)),
        ];
        for (name, frames) in pairs() {
            let [a, b] = frames.map(Pyramid::owning);
            for case @ (block, half_size, effort, bits) in cases {
                let mut settings = SearchSettings::motion();
                (settings.block, settings.half_size) = (block, half_size);
                let grid = a.size().cells(block.side());
                let predictors = bits.map(|bits| scattered_vectors(grid, bits));
                let [tuned, plain] = [Some(simd), None].map(|simd| {
                    let found = search(simd, [&a, &b], &settings, effort, predictors.as_deref());
                    (found.models.map(|field| field.values), found.confidences)
                });
                assert!(tuned == plain, "{name}, {case:?}");
            }
        }
    }
}
