//! SAD with AVX2 or NEON, straight from the reference's rows.
//!
//! [`Padded::sample`] and [`distortion`](super::metric::distortion) define the answers, and the test
//! below holds these equal to them. No portable SIMD library has the instructions that sum absolute
//! differences, and left to the compiler a 16x16 search took three times as long.

#![allow(unsafe_code)]

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    path = "absent.rs"
)]
mod arch;

use super::Pair;
use super::matcher::UNTRIED;
use super::patch::{Padded, Patch};
use crate::motion::tuned::xys::Xys;
use crate::simd::{Ints, LANES, Simd, set_bits};

/// The offsets that [`Simd::sads_across`] tries at once.
pub(super) const STRIP: usize = 16;

/// The weights in sixteenths of the four pixels around a place, by 4 times its quarters down plus its
/// quarters across.
const WEIGHTS: [[[u8; 2]; 2]; 16] = {
    let (mut weights, mut place) = ([[[0; 2]; 2]; 16], 0);
    while place < 16 {
        let (right, down) = (place % 4, place / 4);
        let (left, up) = (4 - right, 4 - down);
        weights[place as usize] = [[left * up, right * up], [left * down, right * down]];
        place += 1;
    }
    weights
};

impl Simd {
    /// The SAD between `source` and the reference at `place`, in quarter pixels.
    #[inline(always)]
    pub(super) fn sad<const W: usize, const H: usize>(
        self,
        source: &Patch<W, H>,
        reference: &Padded,
        [x, y]: Pair,
    ) -> u32 {
        let (pixels, stride) = reference.readable(W + 1, H + 1);
        let fraction = (x & 3 | (y & 3) << 2) as usize;
        let [top, bottom] = WEIGHTS[fraction];
        // SAFETY: `self` proves the instructions. H + 1 rows of W + 1 are readable from any start,
        // and no tap lies more than one column and one row past the block.
        unsafe {
            let first = (pixels.as_ptr()).add(reference.start([x >> 2, y >> 2]) as usize);
            match fraction {
                0 => arch::sad(source, first, stride),
                1..4 => arch::blended_sad(source, first, stride, 1, [top]),
                4 | 8 | 12 => {
                    arch::blended_sad(source, first, stride, stride, [[top[0], bottom[0]]])
                }
                _ => arch::blended_sad(source, first, stride, 1, [top, bottom]),
            }
        }
    }

    /// Each lane's SADs at eight `corners`, in whole pixels. Each of those has a bit in `wanted` for
    /// each lane, and where that is clear the SAD is [`UNTRIED`].
    #[inline(always)]
    pub(super) fn listed_sads<const N: usize>(
        self,
        sources: &[Patch<N, N>; LANES],
        reference: &Padded,
        corners: &[Xys; 8],
        wanted: [u8; 8],
    ) -> [Ints; 8] {
        let (pixels, stride) = reference.readable(N, N);
        let (mut starts, mut sads) = ([[0; LANES]; 8], [[UNTRIED as i32; LANES]; 8]);
        for (starts, &corners) in starts.iter_mut().zip(corners) {
            *starts = *reference.starts(corners).indices();
        }
        for bit in set_bits(u64::from_le_bytes(wanted)) {
            // SAFETY: `self` proves the instructions, and N rows of N are readable from any start.
            sads.as_flattened_mut()[bit % 64] = unsafe {
                let first = pixels
                    .as_ptr()
                    .add(starts.as_flattened()[bit % 64] as usize);
                arch::sad(&sources[bit % LANES], first, stride) as i32
            };
        }
        let mut registers = [self.splat(0); 8];
        for (register, sads) in registers.iter_mut().zip(sads) {
            *register = self.ints(sads);
        }
        registers
    }

    /// The SADs at the steps of the diamond's ring, times `spacing`, from the place `centre`, if the architecture has
    /// code for that. Both are in quarter pixels, and `spacing` is 1 or 2.
    #[inline(always)]
    pub(super) fn ring_sads(
        self,
        source: &Patch<8, 8>,
        reference: &Padded,
        centre: Pair,
        spacing: i32,
    ) -> Option<[u32; LANES]> {
        let corner = [(centre[0] - spacing) >> 2, (centre[1] - spacing) >> 2];
        let places = |axis: usize| {
            let middle = centre[axis] - 4 * corner[axis];
            [middle - spacing, middle, middle + spacing]
        };
        let (pixels, stride) = reference.readable(16, 10);
        let first = pixels[reference.start(corner) as usize..].as_ptr();
        // SAFETY: `self` proves the instructions, and ten rows of sixteen are readable there.
        unsafe { arch::ring_sads(source, first, stride, [places(0), places(1)]) }
    }

    /// The SADs at `corner` and at each of the next columns, for blocks of up to 16 pixels a side.
    #[inline(always)]
    pub(super) fn sads_across<const N: usize>(
        self,
        source: &Patch<N, N>,
        reference: &Padded,
        corner: Pair,
    ) -> [u16; STRIP] {
        assert!(N <= 16, "a larger block's SAD needs more than 16 bits");
        let (pixels, stride) = reference.readable(N + STRIP + 4, N);
        let first = pixels[reference.start(corner) as usize..].as_ptr();
        // SAFETY: `self` proves the instructions, and N rows of N + STRIP + 4 are readable there.
        unsafe { arch::sads_across(source, first, stride) }
    }
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use mvflow_core::search::Metric;
    use mvflow_core::{PlaneBuf, Size};

    use super::super::add;
    use super::super::metric::distortion;
    use super::*;
    use crate::motion::xy::Xy;

    /// Noise, and black against white, at every fraction, from well outside the frame on each side.
    fn assert_equals_plain<const W: usize, const H: usize>(simd: Simd) {
        let noise =
            |x: u32, y: u32| ((x * 7919 + y * 104_729).wrapping_mul(2_654_435_761) >> 24) as u8;
        for (least, grey) in [(0, 99_u8), (255, 0)] {
            let picture = |x, y| noise(x, y).max(least);
            let plane = PlaneBuf::from_fn(Size::new(75, 70), picture).unwrap();
            let reference = Padded::new(plane.as_plane(), W.max(H) as u32);
            let source: Patch<W, H> = std::array::from_fn(|y| {
                std::array::from_fn(|x| grey.wrapping_mul(noise(y as u32, x as u32)))
            });
            for vector in (-520..420).step_by(7).map(|x| [x, x * 5 % 509 + x / 28]) {
                let plain = distortion(Metric::Sad, &source, &reference.sample([1, 2], vector));
                let tuned = simd.sad(&source, &reference, add([4, 8], vector));
                assert_eq!(tuned, plain, "{W}x{H} at {vector:?}");
            }
        }
    }

    /// From well outside the frame on each side, with only some lanes wanted.
    fn assert_listed_equal_plain<const N: usize>(simd: Simd) {
        let picture = |x: u32, y: u32| (x * x * 31 + y * y * 57) as u8;
        let plane = PlaneBuf::from_fn(Size::new(75, 70), picture).unwrap();
        let reference = Padded::new(plane.as_plane(), N as u32);
        let sources = std::array::from_fn(|lane| reference.patch::<N, N>([lane as i32, 2]));
        let wanted = [0x55, 0, 0xaa, 0xff, 1, 0x80, 0, 0x0f];
        for x in (-130..105).step_by(3) {
            let corners = std::array::from_fn(|place| {
                Xys::row_from(simd, Xy::new(x, x * 5 % 127 + place as i32))
            });
            let sads = simd.listed_sads(&sources, &reference, &corners, wanted);
            for (place, lane) in (0..8).flat_map(|place| (0..LANES).map(move |lane| (place, lane)))
            {
                let Xy { x, y } = corners[place].lane(lane);
                let plain = match wanted[place] >> lane & 1 {
                    1 => distortion(Metric::Sad, &sources[lane], &reference.patch([x, y])),
                    _ => UNTRIED,
                };
                assert_eq!(sads[place].indices()[lane], plain, "{N}x{N} at {x}, {y}");
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[test]
    fn a_ring_equals_its_places_one_by_one() {
        let simd = Simd::detect().expect("this test needs AVX2");
        let picture = |x: u32, y: u32| ((x * x * 31 + y * y * 57) as u8).max(255 * u8::from(y < 9));
        let plane = PlaneBuf::from_fn(Size::new(41, 30), picture).unwrap();
        let reference = Padded::new(plane.as_plane(), 8);
        for source in [[[0; 8]; 8], reference.patch([5, 20])] {
            for (x, spacing) in (-200..200).flat_map(|x| [(x, 1), (x, 2)]) {
                let centre = [x, x * 7 % 151 + x / 4];
                let plain = mvflow_core::search::pattern::RING.map(|step| {
                    let place = add(centre, step.map(|unit| unit * spacing));
                    distortion(Metric::Sad, &source, &reference.sample([0, 0], place))
                });
                assert_eq!(
                    simd.ring_sads(&source, &reference, centre, spacing),
                    Some(plain)
                );
            }
        }
    }

    fn assert_strips_equal_single_offsets<const N: usize>(simd: Simd) {
        let picture = |x: u32, y: u32| {
            if y < 20 {
                255
            } else {
                (x * x * 31 + y * 57) as u8
            }
        };
        let plane = PlaneBuf::from_fn(Size::new(41, 60), picture).unwrap();
        let reference = Padded::new(plane.as_plane(), N as u32);
        for source in [[[0; N]; N], reference.patch([5, 30])] {
            for corner in (-70..70).map(|x| [x, x * 3 % 67]) {
                for (step, sad) in (0..).zip(simd.sads_across(&source, &reference, corner)) {
                    let patch = reference.patch([corner[0] + step, corner[1]]);
                    assert_eq!(u32::from(sad), distortion(Metric::Sad, &source, &patch));
                }
            }
        }
    }

    #[test]
    fn the_tuned_code_equals_the_plain() {
        let simd = Simd::detect().expect("this test needs AVX2 or NEON");
        let checks = [
            assert_equals_plain::<4, 4>,
            assert_equals_plain::<4, 8>,
            assert_equals_plain::<8, 4>,
            assert_equals_plain::<8, 8>,
            assert_equals_plain::<8, 16>,
            assert_equals_plain::<16, 8>,
            assert_equals_plain::<16, 16>,
            assert_equals_plain::<32, 32>,
            assert_equals_plain::<64, 64>,
            assert_listed_equal_plain::<4>,
            assert_listed_equal_plain::<8>,
            assert_listed_equal_plain::<16>,
            assert_listed_equal_plain::<32>,
            assert_listed_equal_plain::<64>,
            assert_strips_equal_single_offsets::<4>,
            assert_strips_equal_single_offsets::<8>,
            assert_strips_equal_single_offsets::<16>,
        ];
        checks.iter().for_each(|check| check(simd));
    }
}
