//! Reducing images of any sample type, channel count and border: a buffer and a dispatch a level.

use mvflow_core::pyramid::PyramidSettings;
use mvflow_core::{Result, Size};
use mvflow_shaders::pyramid::{self as shaders, LOAD_SIDE, ReduceParams};

use crate::device::{Commands, Kernel, Recorder};

/// One level, whose rows start on whole words.
pub(crate) struct ImageLevel {
    pub(crate) size: Size,
    pub(crate) stride_words: u32,
    pub(crate) buffer: wgpu::Buffer,
}

pub(crate) struct Reduction {
    /// The source first.
    pub(crate) levels: Vec<ImageLevel>,
    kernels: Vec<Kernel>,
}

impl Reduction {
    pub(crate) fn new(
        recorder: &Recorder,
        size: Size,
        channels: u32,
        sample_bits: u32,
        settings: &PyramidSettings,
    ) -> Result<Self> {
        let levels = (0..=settings.reductions).map(|level| {
            let size = size.at_level(level);
            let stride_words = (size.width * channels * sample_bits).div_ceil(32);
            let buffer = recorder.buffer(
                "image",
                4 * u64::from(stride_words) * u64::from(size.height),
            )?;
            Ok(ImageLevel {
                size,
                stride_words,
                buffer,
            })
        });
        let levels = levels.collect::<Result<Vec<_>>>()?;
        let outside = |length: u32| {
            [-2, -1, length as i32, length as i32 + 1].map(|at| settings.border.resolve(at, length))
        };
        let kernels = levels.iter().zip(&levels[1..]).map(|(source, reduced)| {
            let params = ReduceParams {
                columns_outside: outside(source.size.width),
                rows_outside: outside(source.size.height),
                size: [source.size.width, source.size.height],
                source_stride: source.stride_words,
                reduced_stride: reduced.stride_words,
                channels,
            };
            recorder.kernel(shaders::reduce(sample_bits), &params)
        });
        Ok(Self {
            kernels: kernels.collect::<Result<_>>()?,
            levels,
        })
    }

    pub(crate) fn encode(&self, commands: &mut Commands<'_>) -> Result<()> {
        for ((kernel, source), reduced) in
            self.kernels.iter().zip(&self.levels).zip(&self.levels[1..])
        {
            let groups = [reduced.stride_words, reduced.size.height]
                .map(|length| length.div_ceil(LOAD_SIDE));
            commands.dispatch(kernel, &[&source.buffer, &reduced.buffer], groups)?;
        }
        Ok(())
    }
}
