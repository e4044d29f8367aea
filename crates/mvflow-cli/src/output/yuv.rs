//! From RGB pictures to 4:2:0 frames.

use anyhow::{Context, Result};
use image::RgbImage;

use crate::video_format::VideoFormat;

/// The shares of red and blue in luma, by ffmpeg's name for each matrix.
const MATRICES: [(&str, [f64; 2]); 6] = [
    (YuvConverter::BT601, [0.299, 0.114]),
    ("bt470bg", [0.299, 0.114]),
    ("bt709", [0.2126, 0.0722]),
    ("bt2020nc", [0.2627, 0.0593]),
    ("smpte240m", [0.212, 0.087]),
    ("fcc", [0.30, 0.11]),
];

/// Converts to one matrix, range and depth. Weights are of red, green and blue, in 256ths.
#[derive(Clone, Copy)]
pub struct YuvConverter {
    luma: [u16; 3],
    chroma: [[i32; 3]; 2],
    black: u8,
    bits: u8,
}

impl YuvConverter {
    pub const BT601: &str = "smpte170m";

    pub fn knows(matrix: &str) -> bool {
        MATRICES.iter().any(|(name, _)| *name == matrix)
    }

    /// The range is limited unless `format` says otherwise.
    pub fn new(format: &VideoFormat) -> Result<Self> {
        let matrix = format.colour.matrix.as_deref().unwrap_or(Self::BT601);
        let (_, [red, blue]) = (MATRICES.into_iter().find(|(name, _)| *name == matrix))
            .with_context(|| format!("the colour matrix {matrix} is not supported"))?;
        let (black, luma_span, chroma_span) = match format.colour.full_range {
            Some(true) => (0, 255.0, 255.0),
            _ => (16, 219.0, 224.0),
        };
        // Green takes up the rounding, so that grey stays grey and white stays white.
        let weights = |red: f64, blue: f64, total: f64, span: f64| {
            let [red, blue, total] = [red, blue, total].map(|w| (w * span * 256.0 / 255.0).round());
            [red, total - red - blue, blue].map(|weight| weight as i32)
        };
        Ok(Self {
            luma: weights(red, blue, 1.0, luma_span).map(|weight| weight as u16),
            chroma: [
                weights(-0.5 * red / (1.0 - blue), 0.5, 0.0, chroma_span),
                weights(0.5, -0.5 * blue / (1.0 - red), 0.0, chroma_span),
            ],
            black,
            bits: format.bits,
        })
    }

    /// Fills the three `planes` of a frame of the image's size.
    pub fn fill(&self, planes: &mut [u8], image: &RgbImage) {
        if self.bits == 8 {
            return self.fill_shallow(planes, image);
        }
        let mut shallow = vec![0; planes.len() / 2];
        self.fill_shallow(&mut shallow, image);
        for (deep, sample) in planes.as_chunks_mut().0.iter_mut().zip(shallow) {
            *deep = (u16::from(sample) << (self.bits - 8)).to_le_bytes();
        }
    }

    fn fill_shallow(&self, planes: &mut [u8], image: &RgbImage) {
        let pixels: &[[u8; 3]] = image.as_chunks().0;
        let (luma, chroma) = planes.split_at_mut(pixels.len());
        let [red, green, blue] = self.luma;
        for (sample, pixel) in luma.iter_mut().zip(pixels) {
            let [r, g, b] = pixel.map(u16::from);
            *sample = self.black + ((red * r + green * g + blue * b + 128) >> 8) as u8;
        }

        let width = image.width() as usize;
        let (blue_plane, red_plane) = chroma.split_at_mut(chroma.len() / 2);
        let chroma_rows =
            (blue_plane.chunks_mut(width.div_ceil(2))).zip(red_plane.chunks_mut(width.div_ceil(2)));
        for (rows, (blue_row, red_row)) in pixels.chunks(2 * width).zip(chroma_rows) {
            // At an odd edge, the last row or column counts twice.
            let (upper, lower) = (&rows[..width], &rows[rows.len() - width..]);
            let squares = upper.chunks(2).zip(lower.chunks(2));
            for ((upper, lower), (blue, red)) in squares.zip(blue_row.iter_mut().zip(red_row)) {
                let last = upper.len() - 1;
                [*blue, *red] = self.chroma_of([upper[0], upper[last], lower[0], lower[last]]);
            }
        }
    }

    fn chroma_of(&self, square: [[u8; 3]; 4]) -> [u8; 2] {
        let sum = |channel: usize| square.iter().map(|pixel| i32::from(pixel[channel])).sum();
        let [r, g, b]: [i32; 3] = [sum(0), sum(1), sum(2)];
        let weigh = |[red, green, blue]: [i32; 3]| {
            (128 + ((red * r + green * g + blue * b + 512) >> 10)).min(255) as u8
        };
        [weigh(self.chroma[0]), weigh(self.chroma[1])]
    }
}
