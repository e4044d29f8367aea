//! Census codes: eight bits a pixel, each saying whether one nearby pixel is brighter.

use std::iter::repeat_n;
use std::sync::Arc;

use mvflow_core::motion::tuning::MARGIN;
use mvflow_core::{Plane, Size};
use rayon::prelude::*;

use super::xy::Xy;

/// The pixels compared, lowest bit first. The near ones place a match exactly; the far ones see
/// through noise and blur.
const PATTERN: [[i32; 2]; 8] = [
    [4, 0],
    [-4, 0],
    [0, 4],
    [0, -4],
    [1, 1],
    [-1, -1],
    [1, -1],
    [-1, 1],
];

/// Pixels read to the left of a row.
const APRON: usize = MARGIN as usize + 4;

/// Rows in one parallel task, which copies eight more.
const ROWS_PER_TASK: usize = 64;

/// Room before and after each level's codes. Tuned code reads whole registers, and ignores the lanes
/// that lie up to this many rows and bytes past the margin.
const SPARE_ROWS: usize = 2;
const SPARE_BYTES: usize = 64;

/// The codes of one level and of a margin around it, where the edge pixels repeat.
pub(crate) struct Census {
    size: Size,
    stride: usize,
    /// The index of the level's top left code.
    origin: usize,
    /// Shared with the levels that were encoded together with this one.
    codes: Arc<[u8]>,
    /// The sum of the greys of each 4x4 square, margin included.
    sums: Vec<u16>,
}

impl Census {
    /// Encodes all `planes` into one allocation. With one for each, glibc gives the memory back after
    /// every search, and the page faults make the next a fifth slower.
    pub fn of_all(planes: &[Plane]) -> Vec<Self> {
        let layouts: Vec<_> = planes
            .iter()
            .map(|plane| Layout::of(plane.size()))
            .collect();
        let mut codes: Arc<[u8]> = repeat_n(0, layouts.iter().map(Layout::bytes).sum()).collect();
        let mut rest = Arc::get_mut(&mut codes).expect("it is not shared yet");
        let parts: Vec<_> = (layouts.iter())
            .map(|layout| {
                rest.split_off_mut(..layout.bytes())
                    .expect("there is room for each")
            })
            .collect();
        let sums: Vec<_> = (planes, &layouts, parts)
            .into_par_iter()
            .map(|(&plane, layout, part)| layout.fill(plane, part))
            .collect();

        let (mut all, mut start) = (Vec::new(), 0);
        for ((plane, layout), sums) in planes.iter().zip(&layouts).zip(sums) {
            all.push(Self {
                size: plane.size(),
                stride: layout.stride,
                origin: start + layout.spare() + MARGIN as usize * (layout.stride + 1),
                codes: Arc::clone(&codes),
                sums,
            });
            start += layout.bytes();
        }
        all
    }

    #[inline(always)]
    pub fn size(&self) -> Size {
        self.size
    }

    /// From one row's codes to the next's.
    #[inline(always)]
    pub fn stride(&self) -> u32 {
        self.stride as u32
    }

    /// Every code, for reading by [`index_of`](Self::index_of).
    #[inline(always)]
    pub fn all(&self) -> &[u8] {
        &self.codes
    }

    #[inline(always)]
    pub fn index_of(&self, pixel: Xy) -> u32 {
        let offset = pixel
            .y
            .wrapping_mul(self.stride as i32)
            .wrapping_add(pixel.x);
        (self.origin as u32).wrapping_add_signed(offset)
    }

    #[inline(always)]
    pub fn contains(&self, pixel: Xy) -> bool {
        pixel.is_inside(self.size)
    }

    /// The position nearest to `start` from which a run of nine codes stays within the margin.
    #[inline(always)]
    pub fn readable(&self, start: Xy) -> Xy {
        let margin = Xy::new(MARGIN as i32, MARGIN as i32);
        let starts = Size::new(self.size.width + MARGIN, self.size.height + 2 * MARGIN);
        (start + margin).within(starts) - margin
    }

    /// `N` codes of a row, which must be within the margin.
    #[inline(always)]
    pub fn codes<const N: usize>(&self, start: Xy) -> [u8; N] {
        self.codes_from(self.index_of(start))
    }

    /// `N` codes from an index on. With that in 32 bits the end cannot wrap, which spares one of two
    /// bounds checks.
    #[inline(always)]
    pub fn codes_from<const N: usize>(&self, index: u32) -> [u8; N] {
        let first = index as usize;
        let mut codes = [0; N];
        codes.copy_from_slice(&self.codes[first..first.wrapping_add(N)]);
        codes
    }

    /// Four codes, the first in the lowest byte.
    #[inline(always)]
    pub fn word(&self, start: Xy) -> u32 {
        u32::from_le_bytes(self.codes(start))
    }

    /// Eight codes, the first in the lowest byte.
    #[inline(always)]
    pub fn run(&self, start: Xy) -> u64 {
        u64::from_le_bytes(self.codes(start))
    }

    /// The mean grey of the 4x4 squares that meet at the top left corner of `centre`. For the centre
    /// of a cell of 4 or 8 pixels, those are the cell.
    #[inline(always)]
    pub fn mean_grey(&self, centre: Xy) -> u32 {
        let mut total = 0;
        for corner in [
            Xy::new(-1, -1),
            Xy::new(0, -1),
            Xy::new(-1, 0),
            Xy::new(0, 0),
        ] {
            let square = (centre + corner).map(|at| (at + MARGIN as i32) >> 2);
            total +=
                u32::from(self.sums[square.y as usize * (self.stride / 4) + square.x as usize]);
        }
        total / 64
    }
}

/// The bytes of one level, margin included.
struct Layout {
    stride: usize,
    rows: usize,
}

impl Layout {
    fn of(size: Size) -> Self {
        let [stride, rows] =
            [size.width, size.height].map(|side| (side + 2 * MARGIN).next_multiple_of(4) as usize);
        Self { stride, rows }
    }

    fn spare(&self) -> usize {
        SPARE_ROWS * self.stride + SPARE_BYTES
    }

    fn bytes(&self) -> usize {
        self.stride * self.rows + 2 * self.spare()
    }

    /// Writes the codes of `plane` into its `bytes`, and gives the sums of its squares.
    fn fill(&self, plane: Plane, bytes: &mut [u8]) -> Vec<u16> {
        let Self { stride, rows } = *self;
        let mut sums = vec![0; stride * rows / 16];
        bytes[self.spare()..][..stride * rows]
            .par_chunks_mut(stride * ROWS_PER_TASK)
            .zip(sums.par_chunks_mut(stride * ROWS_PER_TASK / 16))
            .enumerate()
            .for_each(|(task, (rows, sums))| {
                let top = (task * ROWS_PER_TASK) as i32 - MARGIN as i32;
                encode(plane, top, stride, rows, sums);
            });
        sums
    }
}

/// Fills `rows`, the first of which is row `top` of the plane, and the `sums` of their squares.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn encode(plane: Plane, top: i32, stride: usize, rows: &mut [u8], sums: &mut [u16]) {
    let last_row = plane.size().height as i32 - 1;
    let extended_stride = stride + 8;
    let count = rows.len() / stride;
    let mut extended = Vec::with_capacity(extended_stride * (count + 8));
    for y in top - 4..top + count as i32 + 4 {
        let row = plane.row(y.clamp(0, last_row) as u32);
        extended.extend([row[0]; APRON]);
        extended.extend(row);
        extended.extend(repeat_n(
            row[row.len() - 1],
            extended_stride - APRON - row.len(),
        ));
    }
    for (y, codes) in (0..).zip(rows.chunks_mut(stride)) {
        let pixels = |[dx, dy]: [i32; 2]| {
            &extended[(y + 4 + dy) as usize * extended_stride + (4 + dx) as usize..]
        };
        let sums = &mut sums[y as usize / 4 * (stride / 4)..][..stride / 4];
        for (sum, four) in sums.iter_mut().zip(pixels([0, 0]).as_chunks::<4>().0) {
            *sum = four
                .iter()
                .fold(*sum, |sum, &grey| sum.wrapping_add(grey.into()));
        }
        let centres = &pixels([0, 0])[..codes.len()];
        let others = PATTERN.map(|offset| &pixels(offset)[..codes.len()]);
        for (x, (code, centre)) in codes.iter_mut().zip(centres).enumerate() {
            let bits = (0..8).map(|bit| u8::from(others[bit][x] > *centre) << bit);
            *code = bits.fold(0, |code, bit| code | bit);
        }
    }
}
