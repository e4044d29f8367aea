//! A frame's coarse picture, and the statistics that are taken of it.
//!
//! A thumbnail has at most 4,096 pixels, so a sum of squares of 10-bit values fits 32 bits.

use super::area::Area;
use crate::{Plane, Size};

/// A variance in squared grey levels that counts as noise, so that two blank frames correlate and
/// a blank one and a picture do not. More hides the cuts between dark scenes.
const NOISE_VARIANCE: f64 = 2.0;

/// White noise, once the pyramid has blurred it, has a detail of 2.1 times its variance. Pictures
/// have under 1.5.
const NOISE_DETAIL: f64 = 1.8;

/// A contrast in grey levels that noise and compression leave in a blank frame.
pub(super) const BLANK: f64 = 2.0;

/// One in this many pixels at either end of the greys is left out of the contrast, so that a logo or
/// a subtitle does not count.
const OUTLIERS_ONE_IN: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct Thumbnail {
    pub size: Size,
    pub pixels: Vec<u8>,
}

/// Two measures of how much picture there is, both in squared grey levels a pixel.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Energy {
    pub variance: f64,
    /// The squared differences from the next pixel across and the next down.
    pub detail: f64,
}

/// How an area's greys are spread.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tones {
    pub mean: f64,
    /// The range of the greys, without outliers.
    pub contrast: f64,
    /// The share of the pixels that are about as bright as the brightest.
    pub clipped: f64,
}

impl Thumbnail {
    pub fn new(plane: Plane<'_>) -> Self {
        Self {
            size: plane.size(),
            pixels: plane.to_buf().into_pixels(),
        }
    }

    pub fn tones(&self, area: &Area) -> Tones {
        let mut histogram = [0_u16; 256];
        for row in area.rows_of(&self.pixels) {
            row.iter()
                .for_each(|&grey| histogram[usize::from(grey)] += 1);
        }
        let levels = (0..256).map(|grey| (grey, usize::from(histogram[grey])));
        let first_inlier = |mut levels: &mut dyn Iterator<Item = (usize, usize)>| {
            let mut passed = 0;
            let found = (&mut levels).find(|(_, count)| {
                passed += count;
                passed * OUTLIERS_ONE_IN > area.pixels()
            });
            found.map_or(0, |(grey, _)| grey)
        };
        let (dark, bright) = (
            first_inlier(&mut levels.clone()),
            first_inlier(&mut levels.clone().rev()),
        );
        let per_pixel = |sum: usize| sum as f64 / area.pixels() as f64;
        let brightest = levels.clone().skip(bright - bright / 32);
        Tones {
            mean: per_pixel(levels.map(|(grey, count)| grey * count).sum()),
            contrast: (bright - dark) as f64,
            clipped: per_pixel(brightest.map(|(_, count)| count).sum()),
        }
    }

    pub fn energy(&self, area: &Area) -> Energy {
        let values: Vec<_> = self.pixels.iter().map(|&grey| i16::from(grey)).collect();
        Energy::of(&values, area)
    }

    /// The energy of what is left when `other` is taken from this.
    pub fn difference(&self, other: &Self, area: &Area) -> Energy {
        let pairs = self.pixels.iter().zip(&other.pixels);
        let values: Vec<_> = pairs.map(|(&a, &b)| i16::from(a) - i16::from(b)).collect();
        Energy::of(&values, area)
    }

    /// Whether most of this is neither blank nor noise.
    pub fn shows_picture(&self) -> bool {
        let whole = Area::whole(self.size);
        self.tones(&whole).contrast > BLANK && !self.is_noise(&whole)
    }

    /// Whether this shows noise and no picture, as a dead channel or a covered lens does.
    pub fn is_noise(&self, area: &Area) -> bool {
        let energy = self.energy(area);
        energy.detail > NOISE_DETAIL * energy.variance
    }
}

impl Energy {
    fn of(values: &[i16], area: &Area) -> Self {
        let square = |value: i16| (i32::from(value) * i32::from(value)).cast_unsigned();
        let steps = |a: &[i16], b: &[i16]| a.iter().zip(b).map(|(a, b)| square(a - b)).sum::<u32>();
        let (mut sum, mut squares, mut detail) = (0, 0, 0);
        let mut above = &[][..];
        for row in area.rows_of(values) {
            sum += row.iter().map(|&value| i32::from(value)).sum::<i32>();
            squares += row.iter().map(|&value| square(value)).sum::<u32>();
            detail += steps(row, &row[1..]) + steps(row, above);
            above = row;
        }
        let count = area.pixels() as f64;
        let mean = f64::from(sum) / count;
        Self {
            variance: f64::from(squares) / count - mean * mean,
            detail: f64::from(detail) / count,
        }
    }
}

/// Sums over pairs of greys, from which their correlation follows.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    count: u64,
    sums: [u64; 2],
    squares: [u64; 2],
    product: u64,
}

impl Moments {
    pub fn add(&mut self, greys: [u8; 2]) {
        let [a, b] = greys.map(u64::from);
        self.merge(Self {
            count: 1,
            sums: [a, b],
            squares: [a * a, b * b],
            product: a * b,
        });
    }

    /// Adds two equally long parts of thumbnails.
    pub fn add_rows(&mut self, [first, second]: [&[u8]; 2]) {
        let mut sums = [0_u32; 5];
        for (&a, &b) in first.iter().zip(second) {
            let [a, b] = [a, b].map(u16::from);
            for (sum, term) in sums.iter_mut().zip([a, b, a * a, b * b, a * b]) {
                *sum += u32::from(term);
            }
        }
        let [a, b, aa, bb, product] = sums.map(u64::from);
        self.merge(Self {
            count: first.len() as u64,
            sums: [a, b],
            squares: [aa, bb],
            product,
        });
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.product += other.product;
        for side in 0..2 {
            self.sums[side] += other.sums[side];
            self.squares[side] += other.squares[side];
        }
    }

    pub fn correlation(&self) -> f64 {
        let spreads = self.variance(0) * self.variance(1);
        self.covariance(self.product, self.sums) / spreads.sqrt()
    }

    /// The second side's contrast over the first's.
    pub fn gain(&self) -> f64 {
        (self.variance(1) / self.variance(0)).sqrt()
    }

    fn variance(&self, side: usize) -> f64 {
        self.covariance(self.squares[side], [self.sums[side]; 2])
    }

    fn covariance(&self, product: u64, [a, b]: [u64; 2]) -> f64 {
        let mean = |sum: u64| sum as f64 / self.count.max(1) as f64;
        NOISE_VARIANCE + mean(product) - mean(a) * mean(b)
    }
}
