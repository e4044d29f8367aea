//! The Gaussian pyramid as a result in its own right.

mod plan;

use std::sync::Arc;

use mvflow_core::limits::MAX_REDUCTIONS;
use mvflow_core::pyramid::{Border, Image, ImageBuf, PyramidSettings, Sample};
use mvflow_core::{PlaneBuf, Result, Size, check_range};

use crate::device::level_layout;
use crate::engine::{Downloads, Engine, GpuEngine, vme_lacks};
use crate::{Context, IntoFrame};
use plan::Reduction;

impl Context {
    /// The Gaussian reductions of an image, the largest first.
    ///
    /// 8-bit and 16-bit results equal OpenCV's `pyrDown` exactly, on every device. A finite `f32`
    /// result is within 2e-6 of the exact one, for each reduction, relative to the largest magnitude
    /// in its window. The image must fit one of the device's buffers.
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// let row = Image::new(&[10_u8, 20, 30, 40, 50], Size::new(5, 1), 1)?;
    /// let levels = context.reduce(row, &PyramidSettings::default())?;
    /// assert_eq!(levels[0].samples(), [18, 30, 43]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn reduce<T: Sample>(
        &self,
        image: Image<'_, T>,
        settings: &PyramidSettings,
    ) -> Result<Vec<ImageBuf<T>>> {
        settings.validate()?;
        if let Some(plane) = image
            .as_plane()
            .filter(|_| settings.border == Border::default())
        {
            // `T` is `u8` here.
            let as_image = |level: PlaneBuf| {
                let size = level.size();
                ImageBuf::new(bytemuck::cast_vec(level.into_pixels()), size, 1)
            };
            return self
                .reduce_frame(plane, settings.reductions)?
                .into_iter()
                .map(as_image)
                .collect();
        }
        match self.engine() {
            Engine::Cpu => {
                let mut levels: Vec<ImageBuf<T>> = Vec::new();
                for _ in 0..settings.reductions {
                    let source = levels.last().map_or(image, ImageBuf::as_image);
                    levels.push(mvflow_cpu::reduce::reduce(source, settings.border)?);
                }
                Ok(levels)
            }
            Engine::Gpu(gpu) => reduce_on_gpu(gpu, image, settings),
            Engine::Vme(_) => Err(vme_lacks("pyramids")),
        }
    }

    /// The grey reductions of a frame that search and tracking see, the largest first.
    pub fn reduce_frame<'a>(
        &self,
        frame: impl IntoFrame<'a>,
        reductions: u32,
    ) -> Result<Vec<PlaneBuf>> {
        check_range("reductions", reductions, 1..=MAX_REDUCTIONS)?;
        let frame = frame.into_frame()?;
        let size = frame.size();
        match self.engine() {
            Engine::Cpu => (1..=reductions)
                .map(|level| Ok(frame.cpu()?.level(level).to_buf()))
                .collect(),
            Engine::Gpu(gpu) => gpu.call(
                |call| {
                    let [pyramid] = call.pyramids([&frame], reductions)?;
                    let start = |level| 4 * u64::from(level_layout(size, level).offset);
                    for level in 1..=reductions {
                        call.batch
                            .download(pyramid.buffer(), start(level)..start(level + 1));
                    }
                    Ok(())
                },
                |(), downloads| {
                    let levels = read_levels(downloads, size, 1, reductions)?.into_iter();
                    (1..)
                        .zip(levels)
                        .map(|(level, image)| {
                            PlaneBuf::new(image.into_samples(), size.at_level(level))
                        })
                        .collect()
                },
            ),
            Engine::Vme(_) => Err(vme_lacks("pyramids")),
        }
    }
}

fn reduce_on_gpu<T: Sample>(
    gpu: &Arc<GpuEngine>,
    image: Image<'_, T>,
    settings: &PyramidSettings,
) -> Result<Vec<ImageBuf<T>>> {
    let (size, channels, bits) = (image.size(), image.channels(), 8 * size_of::<T>() as u32);
    gpu.call(
        |call| {
            let plan = call.plan((size, channels, bits, *settings), |recorder| {
                Reduction::new(recorder, size, channels, bits, settings)
            })?;
            let source = &plan.levels[0];
            let rows = image.rows().map(bytemuck::cast_slice);
            call.batch
                .upload_rows(&source.buffer, 0, 4 * source.stride_words as usize, rows)?;
            plan.encode(&mut call.batch.commands)?;
            for level in &plan.levels[1..] {
                let words = u64::from(level.stride_words) * u64::from(level.size.height);
                call.batch.download(&level.buffer, 0..4 * words);
            }
            Ok(())
        },
        |(), downloads| read_levels(downloads, size, channels, settings.reductions),
    )
}

/// Each download is one level's padded rows.
fn read_levels<T: Sample>(
    downloads: &mut Downloads<'_>,
    size: Size,
    channels: u32,
    reductions: u32,
) -> Result<Vec<ImageBuf<T>>> {
    let read = |level| {
        let (size, padded) = (size.at_level(level), downloads.next::<T>());
        let image =
            Image::with_stride(padded, size, channels, padded.len() / size.height as usize)?;
        ImageBuf::new(image.rows().collect::<Vec<_>>().concat(), size, channels)
    };
    (1..=reductions).map(read).collect()
}
