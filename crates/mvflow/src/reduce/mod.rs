//! The Gaussian pyramid as a result in its own right.

mod job;
mod plan;

use mvflow_core::limits::MAX_REDUCTIONS;
use mvflow_core::pyramid::{Border, Image, ImageBuf, PyramidSettings, Sample};
use mvflow_core::{PlaneBuf, Result, check_range};

use crate::context::Context;
use crate::engine::{Frames, IntoFrame};
use job::{FrameLevelsJob, ImageLevelsJob};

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
        let settings = *settings;
        self.engine()
            .call(ImageLevelsJob { image, settings }, Frames::default(), ())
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
        self.engine()
            .call(FrameLevelsJob { size, reductions }, [frame], ())
    }
}
