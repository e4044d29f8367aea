//! One reduction of an image of any sample type, channel count and border.

use mvflow_core::Result;
use mvflow_core::pyramid::{Border, Image, ImageBuf, Sample, SampleType};
use rayon::prelude::*;

const TAPS: [u32; 5] = [1, 4, 6, 4, 1];

/// Halves `source`. Integers round once; floats are summed in `f64`.
pub fn reduce<T: Sample>(source: Image<'_, T>, border: Border) -> Result<ImageBuf<T>> {
    let (from, size) = (source.size(), source.size().at_level(1));
    let channels = source.channels() as usize;
    let rows: Vec<&[T]> = source.rows().collect();
    let mut samples = vec![T::zeroed(); size.area() * channels];
    samples
        .par_chunks_mut(size.width as usize * channels)
        .enumerate()
        .for_each(|(y, row)| {
            // Integer sums stay under 2^24, which `f64` holds exactly.
            let mut columns = vec![0.0; from.width as usize * channels];
            for (dy, tap) in (-2..).zip(TAPS) {
                let source_row = rows[border.resolve(2 * y as i32 + dy, from.height) as usize];
                for (sum, &sample) in columns.iter_mut().zip(source_row) {
                    *sum += f64::from(tap) * widen(sample);
                }
            }
            for (x, pixel) in (0..).zip(row.chunks_mut(channels)) {
                let window =
                    [-2, -1, 0, 1, 2].map(|dx| border.resolve(2 * x + dx, from.width) as usize);
                for (channel, sample) in pixel.iter_mut().enumerate() {
                    let weighted = window.iter().zip(TAPS);
                    let sum: f64 = weighted
                        .map(|(x, tap)| f64::from(tap) * columns[x * channels + channel])
                        .sum();
                    *sample = narrow(sum / 256.0);
                }
            }
        });
    ImageBuf::new(samples, size, source.channels())
}

fn widen<T: Sample>(sample: T) -> f64 {
    match T::TYPE {
        SampleType::U8 => bytemuck::cast::<T, u8>(sample).into(),
        SampleType::U16 => bytemuck::cast::<T, u16>(sample).into(),
        SampleType::F32 => bytemuck::cast::<T, f32>(sample).into(),
    }
}

fn narrow<T: Sample>(value: f64) -> T {
    match T::TYPE {
        SampleType::U8 => bytemuck::cast((value + 0.5) as u8),
        SampleType::U16 => bytemuck::cast((value + 0.5) as u16),
        SampleType::F32 => bytemuck::cast(value as f32),
    }
}
