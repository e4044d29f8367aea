//! From samples of any format to 8-bit grey. The shaders that load frames have this as their twin.

use super::{FrameFormat, PixelLayout};

/// Fraction bits of [`GreyMap::gain`]. 255 with this many is still under 2^31.
pub const GAIN_BITS: u32 = 23;

/// A format's conversion to grey, as numbers that the CPU and the GPU share.
///
/// A stored value becomes the 8-bit level `(min((stored >> shift) - black, span) * gain + rounding)
/// >> GAIN_BITS`, where the subtraction stops at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GreyMap {
    /// The shares of a pixel's first three samples, in 256ths.
    pub weights: [u32; 3],
    /// Samples in a pixel.
    pub channels: u32,
    /// Bytes in a sample.
    pub sample_bytes: u32,
    /// Unused low bits of a stored value.
    pub shift: u32,
    /// The sample that becomes 0.
    pub black: u32,
    /// How far above it lies the sample that becomes 255.
    pub span: u32,
    /// Levels for each step of the sample, with [`GAIN_BITS`] fraction bits.
    pub gain: u32,
    /// Half a level for a stretch, and nothing for the plain shift, which rounds down.
    pub rounding: u32,
}

impl FrameFormat {
    /// How the first plane's pixels become grey.
    #[doc(hidden)]
    pub fn grey_map(self) -> GreyMap {
        let (layout, bits) = (self.layout(), self.bits());
        let (black, span, gain, rounding) = match self.range() {
            None => (0, (1 << bits) - 1, 1 << (GAIN_BITS + 8 - bits), 0),
            Some(range) => {
                let span = u32::from(range.white() - range.black());
                let gain = (255_u32 << GAIN_BITS).div_ceil(span);
                (range.black().into(), span, gain, 1 << (GAIN_BITS - 1))
            }
        };
        GreyMap {
            weights: match layout {
                PixelLayout::Rgb | PixelLayout::Rgba => [77, 150, 29],
                PixelLayout::Bgr | PixelLayout::Bgra => [29, 150, 77],
                _ => [256, 0, 0],
            },
            channels: layout.channels() as u32,
            sample_bytes: self.sample_bytes() as u32,
            shift: if layout == PixelLayout::P010 {
                16 - bits
            } else {
                0
            },
            black,
            span,
            gain,
            rounding,
        }
    }
}

impl GreyMap {
    /// Whether the stored bytes are the grey already.
    pub fn is_identity(&self) -> bool {
        self.channels == 1 && self.sample_bytes == 1 && self.span == 255
    }

    /// Converts one row of the first plane. `grey` has a byte for each of its pixels.
    pub fn convert_row(&self, row: &[u8], grey: &mut [u8]) {
        let deep = |bytes| self.level(u16::from_ne_bytes(bytes).into());
        match self.sample_bytes {
            1 if self.span == 255 => self.convert(row, grey, u32::from),
            1 => self.convert(row, grey, |sample| self.level(sample.into())),
            _ => self.convert(row.as_chunks().0, grey, deep),
        }
    }

    /// Each count of channels gets a loop of its own, which the compiler can then vectorise.
    fn convert<T: Copy>(&self, row: &[T], grey: &mut [u8], level: impl Fn(T) -> u32) {
        let colour = |samples: [T; 3]| {
            let [a, b, c] = samples.map(&level);
            let [u, v, w] = self.weights;
            (a * u + b * v + c * w + 128) >> 8
        };
        match self.channels {
            1 => fill(grey, row, |[sample]| level(sample)),
            2 => fill(grey, row, |[sample, _]| level(sample)),
            3 => fill(grey, row, colour),
            _ => fill(grey, row, |[a, b, c, _]| colour([a, b, c])),
        }
    }

    fn level(&self, stored: u32) -> u32 {
        let above_black = (stored >> self.shift).saturating_sub(self.black);
        (above_black.min(self.span) * self.gain + self.rounding) >> GAIN_BITS
    }

    /// The samples of a row that count towards grey, at the format's depth.
    pub(super) fn samples(&self, row: &[u8]) -> impl Iterator<Item = u16> {
        let bytes = self.sample_bytes as usize;
        let counted = if self.channels < 3 { 1 } else { 3 };
        (row.chunks_exact(self.channels as usize * bytes))
            .flat_map(move |pixel| pixel.chunks_exact(bytes).take(counted))
            .map(|sample| match *sample {
                [first, second] => u16::from_ne_bytes([first, second]) >> self.shift,
                _ => sample[0].into(),
            })
    }
}

fn fill<T: Copy, const CHANNELS: usize>(
    grey: &mut [u8],
    row: &[T],
    value: impl Fn([T; CHANNELS]) -> u32,
) {
    for (grey, &pixel) in grey.iter_mut().zip(row.as_chunks().0) {
        *grey = value(pixel) as u8;
    }
}
