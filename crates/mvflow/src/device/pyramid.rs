//! A frame and its reductions in one GPU buffer.

use std::ops::Range;

use mvflow_core::limits::MAX_REDUCTIONS;
use mvflow_core::pyramid::Border;
use mvflow_core::{Error, Result, Size, check_range};
use mvflow_shaders::pyramid::{
    self as shaders, Level, PyramidParams, STEPS_PER_DISPATCH, TILE_ROWS, TILE_WORDS,
};

use super::load::Loader;
use super::{Commands, Kernel, Recorder};

/// Words that rows are aligned to, and that follow the last level so that a kernel may read a
/// whole aligned group past a row's end.
const ALIGNMENT_WORDS: u32 = 4;

/// One level of a [`Pyramid`]: rows of grey bytes, with undefined bytes between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelLayout {
    /// Width and height in pixels.
    pub size: Size,
    /// Bytes before the first row, a multiple of 16.
    pub offset: u32,
    /// Bytes from one row to the next, a multiple of 16.
    pub stride: u32,
}

/// A grey frame and its Gaussian reductions on the GPU.
///
/// Search, tracking and corner detection all read pyramids, in any pairing, so load each frame
/// once. Loading another frame into a pyramid replaces the one before, in the order of recording.
#[derive(Debug)]
pub struct Pyramid {
    pub(super) recorder: Recorder,
    size: Size,
    reductions: u32,
    buffer: wgpu::Buffer,
    /// The kernel of each dispatch, which makes [`STEPS_PER_DISPATCH`] levels.
    kernels: Vec<Kernel>,
    pub(super) loader: Loader,
}

impl Pyramid {
    /// Room for frames of `size` and at least `reductions` smaller levels.
    ///
    /// Each plan says how many it needs; [`MAX_REDUCTIONS`] suits them all. Every three reductions
    /// cost one dispatch.
    pub fn new(recorder: &Recorder, size: Size, reductions: u32) -> Result<Self> {
        let pyramid = Self::unprepared(recorder, size, reductions)?;
        Self::prepare(recorder, reductions)?;
        Ok(pyramid)
    }

    /// Compiles what it takes to make so many reductions.
    pub(crate) fn prepare(recorder: &Recorder, reductions: u32) -> Result<()> {
        match reductions {
            0 => Ok(()),
            _ => recorder.prepare(&shaders::pyramid()),
        }
    }

    /// A pyramid whose shader is compiled only when it is first reduced, which some jobs never ask for.
    pub(crate) fn unprepared(recorder: &Recorder, size: Size, reductions: u32) -> Result<Self> {
        size.validate_frame()?;
        check_range("reductions", reductions, 0..=MAX_REDUCTIONS)?;
        let reductions = reductions
            .next_multiple_of(STEPS_PER_DISPATCH)
            .min(MAX_REDUCTIONS);
        let words = level_layout(size, reductions + 1).offset + ALIGNMENT_WORDS;
        let buffer = recorder.buffer("pyramid", 4 * u64::from(words))?;
        let kernels = (0..reductions)
            .step_by(STEPS_PER_DISPATCH as usize)
            .map(|first| {
                let params = PyramidParams {
                    levels: [0, 1, 2, 3].map(|step| level_layout(size, first + step)),
                    edge_taps: [0, 1, 2].map(|step| edge_taps(size.at_level(first + step).width)),
                    steps: (reductions - first).min(STEPS_PER_DISPATCH),
                };
                recorder.uncompiled_kernel(shaders::pyramid(), &params)
            });
        let kernels = kernels.collect::<Result<_>>()?;
        Ok(Self {
            recorder: recorder.clone(),
            size,
            reductions,
            buffer,
            kernels,
            loader: Loader::default(),
        })
    }

    /// The size of the frames that it holds.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How many smaller levels it has.
    pub fn reductions(&self) -> u32 {
        self.reductions
    }

    /// The storage buffer that holds every level, for your own shaders and copies to read.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// Where a level lies in the [`buffer`](Self::buffer). Level 0 is the frame.
    pub fn level(&self, level: u32) -> Result<LevelLayout> {
        check_range("the level", level, 0..=self.reductions)?;
        let Level { offset, stride, .. } = level_layout(self.size, level);
        Ok(LevelLayout {
            size: self.size.at_level(level),
            offset: 4 * offset,
            stride: 4 * stride,
        })
    }

    /// Refuses a pyramid that a plan for `size` and `reductions` cannot read, naming it `what`.
    pub(crate) fn check(&self, what: &'static str, size: Size, reductions: u32) -> Result<()> {
        self.size.check_equals(what, size)?;
        if self.reductions < reductions {
            return Err(Error::invalid(
                "a pyramid's reductions",
                self.reductions,
                format!("at least {reductions}"),
            ));
        }
        Ok(())
    }

    /// Records what it takes to go from `levels.start` reductions to at least `levels.end`.
    pub(crate) fn reduce(&self, commands: &mut Commands<'_>, levels: Range<u32>) -> Result<()> {
        let [first, end] =
            [levels.start, levels.end].map(|level| level.div_ceil(STEPS_PER_DISPATCH));
        for dispatch in first..end {
            let last = self.size.at_level((dispatch + 1) * STEPS_PER_DISPATCH);
            let groups = [
                last.width.div_ceil(4 * TILE_WORDS),
                last.height.div_ceil(TILE_ROWS),
            ];
            let kernel = &self.kernels[dispatch as usize];
            kernel.compile()?;
            commands.dispatch(kernel, &[&self.buffer], groups)?;
        }
        Ok(())
    }
}

/// Where `level` lies in the buffer of every pyramid of frames of `size`.
pub(crate) fn level_layout(size: Size, level: u32) -> Level {
    let stride = |size: Size| size.width.div_ceil(4).next_multiple_of(ALIGNMENT_WORDS);
    let offset = (0..level)
        .map(|finer| size.at_level(finer))
        .map(|size| stride(size) * size.height)
        .sum();
    let size = size.at_level(level);
    Level {
        offset,
        stride: stride(size),
        width: size.width,
        height: size.height,
    }
}

/// See [`PyramidParams::edge_taps`].
fn edge_taps(width: u32) -> [u32; 4] {
    let fold = |centre: u32| {
        let first = centre as i32 - 2;
        let mut taps = [0; 5];
        for (at, tap) in (first..).zip([1, 4, 6, 4, 1]) {
            taps[(Border::Reflect101.resolve(at, width) as i32 - first) as usize] += tap;
        }
        u32::from_le_bytes([taps[0], taps[1], taps[2], taps[3]])
    };
    [fold(0), fold((width - 1) & !1), 0, 0]
}
