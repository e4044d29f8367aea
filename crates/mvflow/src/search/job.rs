//! Block search between each frame and the one before, as the engine runs it.

use std::sync::Arc;

use mvflow_core::search::{
    BlockField, BlockSearch, BlockStreamSettings, Direction, FrameBlocks, MotionVector,
    SearchRequest, SearchSettings,
};
use mvflow_core::{Plane, Result, Size};
use mvflow_cpu::search::{self as twin, Predictors};

use super::plan::{PredictorSource, SearchPlan};
use crate::device::Recorder;
use crate::engine::{Batch, CpuFrame, Download, GpuFrame, Job, Needs, Readback, Window};

type GivenVectors<'a> = Option<&'a [MotionVector]>;

pub(super) struct SearchJob {
    size: Size,
    settings: SearchSettings,
    direction: Direction,
    predictor_source: PredictorSource,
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
        predictors: GivenVectors<'_>,
    ) -> Result<Self> {
        settings.validate()?;
        predictors.map_or(Ok(()), |all| settings.validate_predictors(size, all))?;
        Ok(Self {
            size,
            settings: settings.clone(),
            direction: Direction::Forward,
            predictor_source: predictors.map_or(PredictorSource::None, |_| PredictorSource::Caller),
            latest: [None, None],
            vme: None,
            is_stream: false,
        })
    }

    /// Finds the blocks of each of two frames in the other.
    pub(super) fn both_ways(size: Size, settings: &SearchSettings) -> Result<Self> {
        Ok(Self {
            direction: Direction::Both,
            ..Self::for_pair(size, settings, None)?
        })
    }

    pub(super) fn for_stream(size: Size, settings: &BlockStreamSettings) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        let cells = size.cells(settings.search.cell().side()).area();
        Ok(Self {
            direction: settings.direction,
            predictor_source: if settings.temporal {
                PredictorSource::Temporal
            } else {
                PredictorSource::None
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
        predictors: GivenVectors<'_>,
    ) -> Vec<BlockField> {
        let (size, settings) = (self.size, &self.settings);
        let mut starts = (self.latest.each_ref())
            .map(|vectors| Some(Predictors::temporal(vectors.as_ref()?, size, settings)));
        if let Some(vectors) = predictors {
            starts[0] = Some(Predictors::given(vectors, size, settings));
        }
        let fields = match self.direction {
            Direction::Both => twin::search_both_ways(source, reference, settings, starts).into(),
            _ => vec![twin::search(source, reference, settings, starts[0])],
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
        predictors: GivenVectors<'_>,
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
    type Input<'a> = GivenVectors<'a>;
    type Output = FrameBlocks;
    type Plan = SearchPlan;
    type Key = (Size, SearchSettings, PredictorSource, Direction);
    /// The frame's number, and the result of each direction.
    type Pending = (u64, Vec<Download<u32>>);

    fn needs(&self) -> Needs {
        Needs::pair(self.size)
    }

    fn twin(
        &mut self,
        frames: &Window<'_, CpuFrame<'_>>,
        predictors: GivenVectors<'_>,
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
            self.predictor_source,
            self.direction,
        )
    }

    fn plan(&self, recorder: &Recorder) -> Result<SearchPlan> {
        SearchPlan::create(
            recorder,
            self.size,
            &self.settings,
            self.predictor_source,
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
        predictors: GivenVectors<'_>,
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
