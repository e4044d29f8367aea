//! Which frames to make, and from what.

use std::any::Any;
use std::sync::Arc;

use mvflow_core::Result;
use mvflow_core::frame::{FrameBuf, FrameLayout, PlanarFrame};
use mvflow_core::interpolate::{InterpolatedFrames, Moment, PHASE_BITS, SMOOTHING};
use mvflow_cpu::field::Field;
use mvflow_cpu::motion::Fitted;

use super::plan::InterpolatePlan;
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, FrameDownload, GpuFrame, GpuPlanes, Window};
use crate::filter::{Filter, Reach, Reel, Shot};
use crate::motion::MotionPlan;

/// The pairs before and after bend the paths of the one between them.
pub(super) const REACH: Reach = Reach {
    searched: 1,
    behind: 2,
    ahead: 1,
};

pub(super) struct Interpolate {
    layout: FrameLayout,
    usual_phases: Vec<u32>,
    phases: Reel<Vec<u32>>,
    /// On the CPU, between each frame and the one before.
    fields: Reel<Option<[Field; 2]>>,
}

pub(super) struct Decision {
    frame: u64,
    cut: bool,
    /// The later frames of the pair before, this pair and the pair after. This pair stands in for one
    /// that the shot lacks.
    pairs: [u64; 3],
    pictures: Vec<Picture>,
}

enum Picture {
    /// The input frame of this number.
    Given(u64),
    Between(Moment),
}

impl Interpolate {
    pub(super) fn new(layout: FrameLayout, usual_phases: Vec<u32>) -> Self {
        Self {
            layout,
            usual_phases,
            phases: Reel::new(REACH),
            fields: Reel::new(REACH),
        }
    }
}

impl Filter for Interpolate {
    const NAME: &'static str = "frame interpolation";
    type Decision = Decision;
    type Output = InterpolatedFrames;
    type Plan = InterpolatePlan;

    fn reach(&self) -> Reach {
        REACH
    }

    fn plan(&self, recorder: &Recorder) -> Result<InterpolatePlan> {
        InterpolatePlan::new(recorder, self.layout)
    }

    fn expect(&mut self, pushed: &dyn Any) {
        (self.phases).push(pushed.downcast_ref().unwrap_or(&self.usual_phases).clone());
    }

    fn arrive_twin(
        &mut self,
        _: &Window<'_, CpuFrame<'_>>,
        motion: Option<&Fitted>,
    ) -> Vec<[u32; 2]> {
        self.fields
            .push(motion.map(|motion| Field::both_ways(self.layout.size(), motion, SMOOTHING)));
        Vec::new()
    }

    fn arrive(
        &self,
        plan: &InterpolatePlan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        motion: &MotionPlan,
    ) -> Result<Option<Download<[u32; 2]>>> {
        plan.fields.encode(batch.commands()?, frames, motion)?;
        Ok(None)
    }

    fn decide(&mut self, shot: &Shot<'_>) -> Decision {
        let (frame, cut) = (shot.frame, shot.is_cut());
        let [has_before, has_after] =
            [shot.frames.start() + 2 <= frame, *shot.frames.end() > frame];
        let picture = |&phase: &u32| match phase {
            _ if phase == 1 << PHASE_BITS => Picture::Given(frame),
            _ if phase == 0 || cut => Picture::Given(frame - 1),
            _ => Picture::Between(Moment::new(phase, [has_before, has_after])),
        };
        Decision {
            frame,
            cut,
            pairs: [
                frame - u64::from(has_before),
                frame,
                frame + u64::from(has_after),
            ],
            pictures: match frame {
                0 => vec![Picture::Given(0)],
                _ => self.phases[frame].iter().map(picture).collect(),
            },
        }
    }

    fn render_twin(&self, decision: &Decision, frames: &Reel<Arc<PlanarFrame>>) -> Vec<FrameBuf> {
        let render = |picture: &Picture| match *picture {
            Picture::Given(frame) => Arc::clone(&frames[frame]).into(),
            Picture::Between(moment) => {
                let pair = [&*frames[decision.frame - 1], &frames[decision.frame]];
                let fields = (decision.pairs)
                    .map(|frame| self.fields[frame].as_ref().expect("frame 0 ends no pair"));
                mvflow_cpu::interpolate::interpolate(pair, fields, moment).into()
            }
        };
        decision.pictures.iter().map(render).collect()
    }

    fn render(
        &self,
        plan: &InterpolatePlan,
        batch: &mut Batch<'_>,
        decision: &Decision,
        frames: &Reel<Arc<GpuPlanes>>,
    ) -> Result<Vec<FrameDownload>> {
        let render = |picture: &Picture| match *picture {
            Picture::Given(frame) => batch.download_frame(&frames[frame]),
            Picture::Between(moment) => {
                let pair = [&*frames[decision.frame - 1], &frames[decision.frame]];
                plan.encode(batch, pair, decision.pairs, moment)
            }
        };
        decision.pictures.iter().map(render).collect()
    }

    fn output(decision: Decision, pictures: Vec<FrameBuf>) -> InterpolatedFrames {
        InterpolatedFrames::new(decision.frame, decision.cut, pictures)
    }
}
