//! Block search between each frame and the one before, as the engine runs it.

use std::sync::Arc;

use mvflow_core::search::{
    BlockField, BlockSearch, BlockStreamSettings, Direction, FrameBlocks, MotionVector,
    SearchRequest, SearchSettings,
};
use mvflow_core::{Plane, Result, Size};
use mvflow_cpu::search::{self as twin, Guide};

use super::plan::{Guidance, SearchPlan};
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};

type Predictors<'a> = Option<&'a [MotionVector]>;

pub(super) struct SearchJob {
    size: Size,
    settings: SearchSettings,
    direction: Direction,
    guidance: Guidance,
    /// For a temporal search on the CPU, each direction's vectors from the pair before.
    latest: [Option<Vec<MotionVector>>; 2],
    vme: Option<Arc<dyn BlockSearch>>,
    is_stream: bool,
}

impl SearchJob {
    /// Finds the blocks of the first of two frames in the second.
    pub(super) fn for_pair(
        size: Size,
        settings: &SearchSettings,
        predictors: Predictors<'_>,
    ) -> Result<Self> {
        settings.validate()?;
        predictors.map_or(Ok(()), |all| settings.validate_predictors(size, all))?;
        Ok(Self {
            size,
            settings: settings.clone(),
            direction: Direction::Forward,
            guidance: predictors.map_or(Guidance::None, |_| Guidance::Predictors),
            latest: [None, None],
            vme: None,
            is_stream: false,
        })
    }

    pub(super) fn for_stream(size: Size, settings: &BlockStreamSettings) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        let cells = size.cells(settings.search.cell().side()).area();
        Ok(Self {
            direction: settings.direction,
            guidance: if settings.temporal {
                Guidance::Temporal
            } else {
                Guidance::None
            },
            latest: [(); 2].map(|()| settings.temporal.then(|| vec![MotionVector::ZERO; cells])),
            is_stream: true,
            ..Self::for_pair(size, &settings.search, None)?
        })
    }

    /// The fields that each pair of frames gives.
    fn directions(&self) -> usize {
        1 + usize::from(self.direction == Direction::Both)
    }

    /// The source and the reference of the first field, or `None` for frame 0.
    fn pair<'a, F>(&self, frames: &Window<'a, F>) -> Option<[&'a F; 2]> {
        let [previous, current] = frames.pair()?;
        Some(if self.direction == Direction::Forward {
            [previous, current]
        } else {
            [current, previous]
        })
    }

    fn label(&self, frame: u64, fields: Vec<BlockField>) -> FrameBlocks {
        let mut fields = fields.into_iter();
        let backward = if self.direction == Direction::Forward {
            None
        } else {
            fields.next()
        };
        FrameBlocks::new(frame, backward, fields.next())
    }

    fn on_cpu(
        &mut self,
        [source, reference]: [&CpuFrame<'_>; 2],
        predictors: Predictors<'_>,
    ) -> Vec<BlockField> {
        let (size, settings) = (self.size, &self.settings);
        let mut guides = (self.latest.each_ref())
            .map(|vectors| Some(Guide::temporal(vectors.as_ref()?, size, settings)));
        if let Some(vectors) = predictors {
            guides[0] = Some(Guide::predictors(vectors, size, settings));
        }
        let fields = match self.direction {
            Direction::Both => twin::search_both_ways(source, reference, settings, guides).into(),
            _ => vec![twin::search(source, reference, settings, guides[0])],
        };
        for (vectors, field) in self.latest.iter_mut().flatten().zip(&fields) {
            vectors.copy_from_slice(field.vectors());
        }
        fields
    }

    fn on_vme(
        &self,
        vme: &dyn BlockSearch,
        pair: [&CpuFrame<'_>; 2],
        predictors: Predictors<'_>,
    ) -> Result<Vec<BlockField>> {
        let [first, second] = pair.map(|frame| frame.level(0));
        let search = |&(source, reference): &(Plane<'_>, Plane<'_>)| {
            let request = SearchRequest::new(source, reference, &self.settings)?;
            vme.search(&predictors.map_or(Ok(request), |all| request.with_predictors(all))?)
        };
        [(first, second), (second, first)][..self.directions()]
            .iter()
            .map(search)
            .collect()
    }
}

impl Job for SearchJob {
    const NAME: &'static str = "block search";
    type Input<'a> = Predictors<'a>;
    type Output = FrameBlocks;
    type Plan = SearchPlan;
    type Key = (Size, SearchSettings, Guidance, Direction);
    /// The frame's number, and the result of each direction.
    type Pending = (u64, Vec<Download<u32>>);

    fn needs(&self) -> Needs {
        Needs::pair(self.size)
    }

    fn twin(
        &mut self,
        frames: &Window<'_, CpuFrame<'_>>,
        predictors: Predictors<'_>,
    ) -> Result<FrameBlocks> {
        let fields = match (self.pair(frames), &self.vme) {
            (None, _) => Vec::new(),
            (Some(pair), Some(vme)) => self.on_vme(&**vme, pair, predictors)?,
            (Some(pair), None) => self.on_cpu(pair, predictors),
        };
        Ok(self.label(frames.number(), fields))
    }

    fn key(&self) -> Self::Key {
        (
            self.size,
            self.settings.clone(),
            self.guidance,
            self.direction,
        )
    }

    fn plan(&self, recorder: &Recorder) -> Result<SearchPlan> {
        SearchPlan::create(
            recorder,
            self.size,
            &self.settings,
            self.guidance,
            self.directions(),
        )
    }

    fn reductions(&self, plan: &SearchPlan) -> u32 {
        plan.reductions()
    }

    fn encode(
        &mut self,
        plan: &mut SearchPlan,
        batch: &mut Batch<'_>,
        frames: &Window<'_, GpuFrame>,
        predictors: Predictors<'_>,
    ) -> Result<Self::Pending> {
        let Some([source, reference]) = self.pair(frames) else {
            return Ok((frames.number(), Vec::new()));
        };
        if let Some((buffer, predictors)) = plan.predictors().zip(predictors) {
            batch.upload(buffer, 0, predictors)?;
        }
        plan.encode(batch.commands()?, source, reference)?;
        Ok((frames.number(), plan.download(batch)))
    }

    fn decode(
        &mut self,
        plan: &SearchPlan,
        (frame, results): Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<FrameBlocks> {
        let fields = results.iter().map(|words| plan.decode(readback.get(words)));
        Ok(self.label(frame, fields.collect::<Result<_>>()?))
    }

    fn use_vme(&mut self, vme: &Arc<dyn BlockSearch>) -> Result<()> {
        if self.is_stream {
            // One pixel is searched so that settings which VME lacks are refused now, and not at frame 1.
            let pixel = Plane::new(&[0], Size::new(1, 1))?;
            vme.search(&SearchRequest::new(pixel, pixel, &self.settings)?)?;
        }
        self.vme = Some(Arc::clone(vme));
        Ok(())
    }
}
