//! The frames that the sustained rows take in turn.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use mvflow::{PlaneBuf, Size};

use crate::input::{Input, open};

/// So many 1080p frames are 100 MB, which no core's cache holds.
const LEAST_FRAMES: usize = 50;

pub struct Clip {
    pub frames: Vec<PlaneBuf>,
}

impl Clip {
    /// The images in `folder`, in the order of their names.
    pub fn load(folder: &Path) -> Result<Self> {
        let entries = std::fs::read_dir(folder).with_context(|| folder.display().to_string())?;
        let mut paths = entries
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        paths.sort();
        ensure!(
            paths.len() >= LEAST_FRAMES,
            "{} has {} frames, but must have at least {LEAST_FRAMES}",
            folder.display(),
            paths.len()
        );
        let frames = paths
            .iter()
            .map(|path| Ok(PlaneBuf::from_image(&open(path)?)?));
        Ok(Self {
            frames: frames.collect::<Result<_>>()?,
        })
    }

    /// The two real frames in turn, under a pan of a pixel a frame that makes each one distinct.
    pub fn pan(input: &Input) -> Result<Self> {
        let frame = |number: u32| {
            let source = [&input.a, &input.b][number as usize % 2].as_plane();
            let column = |x: u32| x.abs_diff(number).min(source.size().width - 1) as usize;
            PlaneBuf::from_fn(source.size(), |x, y| source.row(y)[column(x)])
        };
        Ok(Self {
            frames: (0..LEAST_FRAMES as u32)
                .map(frame)
                .collect::<Result<_, _>>()?,
        })
    }

    pub fn size(&self) -> Size {
        self.frames[0].size()
    }

    /// Which frame is shown at `step`. The clip plays forwards and backwards, so that it has no cut.
    pub fn index(&self, step: usize) -> usize {
        let last = self.frames.len() - 1;
        last - (step % (2 * last)).abs_diff(last)
    }
}
