//! What a job tells the engine, and what it is shown in return.

use std::any::Any;
use std::sync::Arc;

use mvflow_core::frame::{FrameFormat, PlanarFrame};
use mvflow_core::search::BlockSearch;
use mvflow_core::{Backend, Error, Result, Size};

use super::planes::Planes;
use super::{Batch, GpuPlanes, Readback};
use crate::device::{self, Recorder};

/// A frame as a twin sees it.
pub(crate) type CpuFrame<'a> = mvflow_cpu::pyramid::Pyramid<'a>;

/// A frame as a plan sees it.
pub(crate) type GpuFrame = device::Pyramid;

/// One kind of work, with its checked settings and whatever it carries from frame to frame.
///
/// The engine makes blocking calls and streams from this, on every back end. Each *step* turns one
/// [`Window`] of frames into one output. A step must refuse bad input before it changes any state.
pub(crate) trait Job {
    /// What a back end that lacks it calls it, such as "point tracking".
    const NAME: &'static str;

    /// What comes with one call or push, other than frames: points, guesses or predictors.
    type Input<'a>: Copy + Default;
    type Output;
    /// Its kernels and buffers on a GPU.
    type Plan: Send + 'static;
    /// Blocking calls with equal keys share a plan. Input is no part of it.
    type Key: PartialEq + Send + 'static;
    /// A step's [downloads](super::Download), and anything else that its output is made from.
    type Pending: Send;

    fn needs(&self) -> Needs;

    /// For a job that reads more than grey: the layout and the depth that its frames must have. Each
    /// window then has their planes too. Companions stay grey.
    fn format(&self) -> Option<FrameFormat> {
        None
    }

    /// For a job that keeps frames and answers late: how many more steps a stream takes after its last
    /// frame's. Their windows are empty.
    fn steps_after_end(&self) -> usize {
        0
    }

    /// One step on the CPU. This defines the right answer.
    fn twin(
        &mut self,
        frames: &Window<'_, CpuFrame<'_>>,
        input: Self::Input<'_>,
    ) -> Result<Self::Output>;

    fn key(&self) -> Self::Key;

    fn plan(&self, recorder: &Recorder) -> Result<Self::Plan>;

    /// The smaller levels that the frames must have on a GPU. A job reduces its companions itself.
    fn reductions(&self, plan: &Self::Plan) -> u32;

    /// Records one step on a GPU. Upload before the first dispatch, so that all share one pass.
    fn encode(
        &mut self,
        plan: &mut Self::Plan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        input: Self::Input<'_>,
    ) -> Result<Self::Pending>;

    /// Ends a step that has run. Steps end in order, but later ones may be encoded already.
    fn decode(
        &mut self,
        plan: &Self::Plan,
        pending: Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<Self::Output>;

    /// The input in what a stream's [`push_with`](super::Stream::push_with) was given. The public
    /// `Stream` knows only its output's type, so a job finds its own here.
    fn pushed_input(_pushed: &dyn Any) -> Self::Input<'_> {
        Default::default()
    }

    /// Has [`twin`](Self::twin) search on Intel's hardware, or refuses.
    fn use_vme(&mut self, _vme: &Arc<dyn BlockSearch>) -> Result<()> {
        Err(Error::Unsupported {
            backend: Backend::Vme,
            what: Self::NAME.to_owned(),
        })
    }
}

/// The frames that a job's steps read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    /// Every frame's.
    pub(crate) size: Size,
    /// Frames before the current one.
    pub(crate) behind: usize,
    /// Frames after it. A stream's results come this many pushes late, and a step gets the input and
    /// the companions of the push that sets it off.
    pub(crate) ahead: usize,
}

impl Needs {
    /// The current frame alone.
    pub(crate) fn one(size: Size) -> Self {
        Self {
            size,
            behind: 0,
            ahead: 0,
        }
    }

    /// The current frame and the one before.
    pub(crate) fn pair(size: Size) -> Self {
        Self {
            behind: 1,
            ..Self::one(size)
        }
    }
}

/// Where a step's current frame is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    /// In the video.
    pub(super) number: u64,
    /// In the window.
    pub(super) index: usize,
}

/// The frames of one step. Near the ends of a video it has fewer than the job [needs](Needs).
pub(crate) struct Window<'a, F> {
    pub(super) frames: Vec<&'a F>,
    /// One for each frame, or none at all.
    pub(super) planes: Vec<&'a Planes>,
    pub(super) companions: Vec<Option<&'a F>>,
    pub(super) step: Step,
}

impl<'a, F> Window<'a, F> {
    /// The current frame's number, from 0.
    pub(crate) fn number(&self) -> u64 {
        self.step.number
    }

    pub(crate) fn current(&self) -> &'a F {
        self.frames[self.step.index]
    }

    /// The frame `offset` after the current one, or before it if that is negative.
    pub(crate) fn get(&self, offset: isize) -> Option<&'a F> {
        self.frames
            .get(self.step.index.checked_add_signed(offset)?)
            .copied()
    }

    /// The frame before and the current one, except at the start of a video.
    pub(crate) fn pair(&self) -> Option<[&'a F; 2]> {
        Some([self.get(-1)?, self.current()])
    }

    /// A frame that came with this step only, such as a mask or a second camera's.
    pub(crate) fn companion(&self, index: usize) -> Option<&'a F> {
        self.companions.get(index).copied().flatten()
    }
}

impl<'a> Window<'a, CpuFrame<'_>> {
    /// All the planes of the frame at `offset`, for a job that has a [format](Job::format). A clone
    /// keeps them beyond the window.
    pub(crate) fn planes(&self, offset: isize) -> Option<&'a Arc<PlanarFrame>> {
        match self
            .planes
            .get(self.step.index.checked_add_signed(offset)?)?
        {
            Planes::Cpu(planes) => Some(planes),
            Planes::Gpu(_) => None,
        }
    }
}

impl<'a> Window<'a, GpuFrame> {
    /// The same on a GPU, where they are loaded once the batch's commands are asked for.
    pub(crate) fn planes(&self, offset: isize) -> Option<&'a Arc<GpuPlanes>> {
        match self
            .planes
            .get(self.step.index.checked_add_signed(offset)?)?
        {
            Planes::Cpu(_) => None,
            Planes::Gpu(planes) => Some(planes),
        }
    }
}
