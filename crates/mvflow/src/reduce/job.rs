//! The two kinds of pyramid, as the engine runs them.

use mvflow_core::pyramid::{Image, ImageBuf, PyramidSettings, Sample};
use mvflow_core::{PlaneBuf, Result, Size};

use super::plan::Reduction;
use crate::device::{Recorder, level_layout};
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};

/// The grey levels that the engine makes of every frame, read back.
pub(super) struct FrameLevelsJob {
    pub(super) size: Size,
    pub(super) reductions: u32,
}

impl Job for FrameLevelsJob {
    const NAME: &'static str = "pyramids";
    type Input<'a> = ();
    type Output = Vec<PlaneBuf>;
    type Plan = ();
    type Key = ();
    type Pending = Vec<(Download<u8>, Size)>;

    fn needs(&self) -> Needs {
        Needs::one(self.size)
    }

    fn twin(&mut self, frames: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<Vec<PlaneBuf>> {
        Ok((1..=self.reductions)
            .map(|level| frames.current().level(level).to_buf())
            .collect())
    }

    fn key(&self) {}

    fn plan(&self, _: &Recorder) -> Result<()> {
        Ok(())
    }

    fn reductions(&self, (): &()) -> u32 {
        self.reductions
    }

    fn encode(
        &mut self,
        (): &mut (),
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        (): (),
    ) -> Result<Self::Pending> {
        let start = |level| 4 * u64::from(level_layout(self.size, level).offset);
        let download = |level| {
            let rows = batch.download(frames.current().buffer(), start(level)..start(level + 1));
            (rows, self.size.at_level(level))
        };
        Ok((1..=self.reductions).map(download).collect())
    }

    fn decode(
        &mut self,
        (): &(),
        levels: Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<Vec<PlaneBuf>> {
        let pixels = readback.images(&levels).into_iter().zip(&levels);
        pixels
            .map(|(pixels, (_, size))| PlaneBuf::new(pixels, *size))
            .collect()
    }
}

/// The levels of an image of any type. It is no grey frame, so the job brings it along.
pub(super) struct ImageLevelsJob<'a, T> {
    pub(super) image: Image<'a, T>,
    pub(super) settings: PyramidSettings,
}

impl<T: Sample> Job for ImageLevelsJob<'_, T> {
    const NAME: &'static str = "pyramids";
    type Input<'a> = ();
    type Output = Vec<ImageBuf<T>>;
    type Plan = Reduction;
    /// With the channels, and the bits of a sample.
    type Key = (Size, u32, u32, PyramidSettings);
    type Pending = Vec<(Download<T>, Size)>;

    fn needs(&self) -> Needs {
        Needs::one(self.image.size())
    }

    fn twin(&mut self, _: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<Self::Output> {
        let mut levels: Vec<ImageBuf<T>> = Vec::new();
        for _ in 0..self.settings.reductions {
            let source = levels.last().map_or(self.image, ImageBuf::as_image);
            levels.push(mvflow_cpu::reduce::reduce(source, self.settings.border)?);
        }
        Ok(levels)
    }

    fn key(&self) -> Self::Key {
        (
            self.image.size(),
            self.image.channels(),
            8 * size_of::<T>() as u32,
            self.settings,
        )
    }

    fn plan(&self, recorder: &Recorder) -> Result<Reduction> {
        let (size, channels, bits, settings) = self.key();
        Reduction::new(recorder, size, channels, bits, &settings)
    }

    fn reductions(&self, _: &Reduction) -> u32 {
        0
    }

    fn encode(
        &mut self,
        plan: &mut Reduction,
        batch: &mut Batch<'_>,
        _: &Window<'_, GpuFrame>,
        (): (),
    ) -> Result<Self::Pending> {
        let (source, rows) = (&plan.levels[0], self.image.rows().map(bytemuck::cast_slice));
        batch.upload_rows(&source.buffer, 4 * source.stride_words as usize, rows)?;
        plan.encode(batch.commands()?)?;
        let downloads = plan.levels[1..].iter().map(|level| {
            let Size { width, height } = level.size;
            let bytes = 4 * u64::from(level.stride_words) * u64::from(height);
            (
                batch.download(&level.buffer, 0..bytes),
                Size::new(width * self.image.channels(), height),
            )
        });
        Ok(downloads.collect())
    }

    fn decode(
        &mut self,
        plan: &Reduction,
        levels: Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<Self::Output> {
        let samples = readback.images(&levels).into_iter().zip(&plan.levels[1..]);
        samples
            .map(|(samples, level)| ImageBuf::new(samples, level.size, self.image.channels()))
            .collect()
    }
}
