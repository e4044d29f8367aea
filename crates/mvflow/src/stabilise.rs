//! Removing shake from a video.

use std::sync::Arc;

use mvflow_core::frame::{FrameBuf, FrameFormat, FrameLayout, MAX_CHANNELS, PlanarFrame};
use mvflow_core::stabilise::{Framing, Path};
use mvflow_core::warp::{AffineMap, plane_map};
use mvflow_core::{Result, Size};

pub use mvflow_core::stabilise::{StabiliseSettings, StabilisedFrame};

use crate::context::Context;
use crate::device::Recorder;
use crate::engine::{Batch, FrameDownload, GpuPlanes, Stream};
use crate::filter::{Filter, Reach, Reel, Shot};
use crate::warp::Warp;

impl Context {
    /// A stream that moves each frame of `size` and `format` onto a smooth path, with the least zoom
    /// that leaves no border. Each shot has a path of its own, and deliberate pans survive.
    ///
    /// It looks ahead: a frame's result comes a few more than [`StabiliseSettings::look_ahead`] pushes
    /// later, or from [`Stream::finish`].
    pub fn stabilise_stream(
        &self,
        size: Size,
        format: FrameFormat,
        settings: &StabiliseSettings,
    ) -> Result<Stream<StabilisedFrame>> {
        size.validate_frame()?;
        settings.validate()?;
        let layout = FrameLayout::new(size, format, settings.siting);
        let filter = Stabilise {
            layout,
            settings: settings.clone(),
            path: Path::new(size, settings),
        };
        self.filter_stream(layout, &settings.analysis(), filter)
    }
}

struct Stabilise {
    layout: FrameLayout,
    settings: StabiliseSettings,
    path: Path,
}

struct Decision {
    frame: u64,
    cut: bool,
    framing: Framing,
    maps: Vec<AffineMap>,
}

impl Filter for Stabilise {
    const NAME: &'static str = "stabilising";
    type Decision = Decision;
    type Output = StabilisedFrame;
    /// With the buffer that the maps are uploaded to.
    type Plan = (Warp, wgpu::Buffer);

    fn reach(&self) -> Reach {
        Reach {
            searched: 0,
            behind: 0,
            ahead: self.settings.look_ahead as usize,
        }
    }

    fn plan(&self, recorder: &Recorder) -> Result<Self::Plan> {
        let maps = recorder.buffer("map", size_of::<[AffineMap; MAX_CHANNELS]>() as u64)?;
        Ok((Warp::by_maps(recorder, self.layout)?, maps))
    }

    fn decide(&mut self, shot: &Shot<'_>) -> Decision {
        if shot.is_cut() {
            self.path = Path::new(self.layout.size(), &self.settings);
        }
        let cameras: Vec<_> = (shot.frames.clone())
            .map(|frame| shot.analyses[frame].camera)
            .collect();
        let framing = self.path.advance(&cameras);
        Decision {
            frame: shot.frame,
            cut: shot.is_cut(),
            framing,
            maps: (self.layout.planes().iter())
                .map(|plane| plane_map(&framing.matrix, plane))
                .collect(),
        }
    }

    fn render_twin(&self, decision: &Decision, frames: &Reel<Arc<PlanarFrame>>) -> Vec<FrameBuf> {
        vec![mvflow_cpu::warp::transform(&frames[decision.frame], &decision.maps).into()]
    }

    fn render(
        &self,
        (warp, maps): &Self::Plan,
        batch: &mut Batch<'_>,
        decision: &Decision,
        frames: &Reel<Arc<GpuPlanes>>,
    ) -> Result<Vec<FrameDownload>> {
        batch.upload(maps, 0, &decision.maps)?;
        warp.encode(batch.commands()?, &frames[decision.frame], maps)?;
        Ok(vec![batch.download_frame(&warp.result)?])
    }

    fn output(decision: Decision, mut pictures: Vec<FrameBuf>) -> StabilisedFrame {
        StabilisedFrame::new(
            decision.frame,
            decision.cut,
            decision.framing,
            pictures.remove(0),
        )
    }
}
