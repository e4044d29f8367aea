//! How much noise each frame has, and which frames it borrows from.

use std::sync::Arc;

use mvflow_core::Result;
use mvflow_core::denoise::noise::{Estimate, Scales, probes};
use mvflow_core::denoise::tuning::SMOOTHING;
use mvflow_core::denoise::{DenoiseSettings, DenoisedFrame};
use mvflow_core::frame::{FrameBuf, FrameLayout, PlanarFrame};
use mvflow_cpu::field::Field;
use mvflow_cpu::motion::Fitted;

use super::plan::{DenoisePlan, Neighbour};
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, FrameDownload, GpuFrame, GpuPlanes, Window};
use crate::filter::{Filter, Reach, Reel, Shot};
use crate::motion::MotionPlan;

pub(super) struct Denoise {
    layout: FrameLayout,
    sigma: Option<f32>,
    reach: Reach,
    /// One for each plane, unless sigma is given.
    estimates: Reel<Vec<Estimate>>,
    /// On the CPU, between each frame and those before it, nearest first.
    fields: Reel<Vec<[Field; 2]>>,
}

pub(super) struct Decision {
    frame: u64,
    cut: bool,
    sigmas: Vec<f32>,
    scales: Vec<Scales>,
    neighbours: Vec<Neighbour>,
}

impl Decision {
    fn is_clean(&self) -> bool {
        self.sigmas.iter().all(|&sigma| sigma == 0.0)
    }
}

impl Denoise {
    pub(super) fn new(layout: FrameLayout, settings: &DenoiseSettings) -> Self {
        let radius = settings.radius as usize;
        let reach = Reach {
            searched: radius,
            behind: radius,
            ahead: radius,
        };
        Self {
            layout,
            sigma: settings.sigma,
            reach,
            estimates: Reel::new(reach),
            fields: Reel::new(reach),
        }
    }

    /// The median over the shot's nearby pairs, or for a shot of one frame what that shows by itself.
    fn estimate(&self, shot: &Shot<'_>, plane: usize) -> f32 {
        let pairs = shot.frames.clone().skip(1);
        let mut sigmas: Vec<_> = pairs
            .map(|frame| self.estimates[frame][plane].temporal)
            .collect();
        sigmas.sort_by(f32::total_cmp);
        (sigmas.get(sigmas.len() / 2).copied()).unwrap_or(self.estimates[shot.frame][plane].spatial)
    }
}

impl Filter for Denoise {
    const NAME: &'static str = "denoising";
    type Decision = Decision;
    type Output = DenoisedFrame;
    type Plan = DenoisePlan;

    fn reach(&self) -> Reach {
        self.reach
    }

    fn plan(&self, recorder: &Recorder) -> Result<DenoisePlan> {
        DenoisePlan::new(recorder, self.layout, self.reach)
    }

    fn arrive_twin(
        &mut self,
        frames: &Window<'_, CpuFrame<'_>>,
        motion: Option<&Fitted>,
    ) -> Vec<[u32; 2]> {
        let smooth = |motion: &Fitted| Field::both_ways(self.layout.size(), motion, SMOOTHING);
        let earlier =
            (2..=self.reach.searched).map_while(|distance| frames.get(-(distance as isize)));
        let further =
            earlier.map(|earlier| smooth(&mvflow_cpu::field::search([earlier, frames.current()])));
        self.fields
            .push(motion.map(smooth).into_iter().chain(further).collect());
        let (None, Some(frame)) = (self.sigma, frames.planes(0)) else {
            return Vec::new();
        };
        let before = frames.planes(-1).zip(self.fields[frames.number()].first());
        let measure = |index| {
            let before = before.map(|(before, [_, backward])| (before.plane(index), backward));
            mvflow_cpu::denoise::measure(&frame.plane(index), before)
        };
        (0..self.layout.planes().len()).flat_map(measure).collect()
    }

    fn arrive(
        &self,
        plan: &DenoisePlan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        motion: &MotionPlan,
    ) -> Result<Option<Download<[u32; 2]>>> {
        plan.fields.encode(batch.commands()?, frames, motion)?;
        let (None, Some(frame)) = (self.sigma, frames.planes(0)) else {
            return Ok(None);
        };
        // Frame 0's temporal sums are never read, so any frame and field will do for them.
        let before = frames.planes(-1).unwrap_or(frame);
        plan.measure(batch, [frame, before], frames.number())
            .map(Some)
    }

    fn measured(&mut self, mut sums: &[[u32; 2]]) {
        let estimates = self.layout.planes().iter().map_while(|plane| {
            let own = sums.split_off(..probes(plane.size).0.area())?;
            Some(Estimate::new(own, self.layout.format().bits()))
        });
        self.estimates.push(estimates.collect());
    }

    fn decide(&mut self, shot: &Shot<'_>) -> Decision {
        let planes = 0..self.layout.planes().len();
        let sigma = |plane| self.sigma.unwrap_or_else(|| self.estimate(shot, plane));
        let sigmas: Vec<_> = planes.clone().map(sigma).collect();
        let others = shot.frames.clone().filter(|&other| other != shot.frame);
        Decision {
            frame: shot.frame,
            cut: shot.is_cut(),
            scales: planes
                .map(|plane| Scales::new(&self.layout, plane, sigmas[plane]))
                .collect(),
            sigmas,
            neighbours: others
                .map(|other| Neighbour::new(shot.frame, other))
                .collect(),
        }
    }

    fn render_twin(&self, decision: &Decision, frames: &Reel<Arc<PlanarFrame>>) -> Vec<FrameBuf> {
        let frame = &frames[decision.frame];
        if decision.is_clean() {
            return vec![Arc::clone(frame).into()];
        }
        let neighbours = decision.neighbours.iter().map(|neighbour| {
            let fields = &self.fields[neighbour.later][neighbour.distance as usize - 1];
            (&*frames[neighbour.frame], &fields[neighbour.direction])
        });
        vec![
            mvflow_cpu::denoise::denoise(frame, &neighbours.collect::<Vec<_>>(), &decision.scales)
                .into(),
        ]
    }

    fn render(
        &self,
        plan: &DenoisePlan,
        batch: &mut Batch<'_>,
        decision: &Decision,
        frames: &Reel<Arc<GpuPlanes>>,
    ) -> Result<Vec<FrameDownload>> {
        Ok(vec![match decision.is_clean() {
            true => batch.download_frame(&frames[decision.frame])?,
            false => plan.encode(
                batch,
                frames,
                decision.frame,
                &decision.neighbours,
                &decision.scales,
            )?,
        }])
    }

    fn output(decision: Decision, mut pictures: Vec<FrameBuf>) -> DenoisedFrame {
        DenoisedFrame::new(
            decision.frame,
            decision.cut,
            decision.sigmas,
            pictures.remove(0),
        )
    }
}
