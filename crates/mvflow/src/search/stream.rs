//! Block search over the frames of a video.

use std::sync::Arc;

use mvflow_core::search::{
    BlockField, BlockSearch, BlockStreamSettings, Direction, FrameBlocks, MotionVector,
    SearchRequest,
};
use mvflow_core::{Plane, Result, Size};
use mvflow_cpu::pyramid::Pyramid as CpuPyramid;
use mvflow_cpu::search::{self as twin, Guide};

use super::plan::{Guidance, SearchPlan};
use crate::device as gpu;
use crate::engine::{Batch, Downloads, Engine};
use crate::stream::{GpuJob, Step};
use crate::{Context, Stream};

impl Context {
    /// A stream that searches each frame of `size` against the one before.
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// # let size = Size::new(64, 48);
    /// # let video = vec![PlaneBuf::from_fn(size, |x, y| (x * y) as u8)?; 5];
    /// let mut stream = context.block_stream(size, &BlockStreamSettings::default())?;
    /// let mut results = Vec::new();
    /// for frame in &video {
    ///     results.extend(stream.push(frame)?);
    /// }
    /// while let Some(result) = stream.receive()? {
    ///     results.push(result);
    /// }
    /// assert_eq!(results.len(), video.len());
    /// assert!(results[0].backward.is_none() && results[1].backward.is_some());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn block_stream(
        &self,
        size: Size,
        settings: &BlockStreamSettings,
    ) -> Result<Stream<FrameBlocks>> {
        size.validate_frame()?;
        settings.validate()?;
        let direction = settings.direction;
        match self.engine() {
            Engine::Cpu => host_stream(size, direction, on_cpu(size, settings.clone())),
            Engine::Vme(vme) => host_stream(size, direction, on_vme(vme, settings.clone())?),
            Engine::Gpu(gpu) => {
                let guidance = if settings.temporal {
                    Guidance::Temporal
                } else {
                    Guidance::None
                };
                let plan = SearchPlan::create(
                    &gpu.recorder,
                    size,
                    &settings.search,
                    guidance,
                    count(direction),
                )?;
                Stream::on_gpu(gpu, size, SearchJob { plan, direction })
            }
        }
    }
}

/// The fields that each pair of frames gives.
fn count(direction: Direction) -> usize {
    1 + usize::from(direction == Direction::Both)
}

/// The source and the reference of the first field, or `None` for frame 0.
fn pair<'a, P>(direction: Direction, step: &Step<'a, P>) -> Option<[&'a P; 2]> {
    let (previous, current) = (step.previous?, step.current);
    Some(if direction == Direction::Forward {
        [previous, current]
    } else {
        [current, previous]
    })
}

fn label(frame: u64, direction: Direction, fields: Vec<BlockField>) -> FrameBlocks {
    let mut fields = fields.into_iter();
    let backward = if direction == Direction::Forward {
        None
    } else {
        fields.next()
    };
    FrameBlocks::new(frame, backward, fields.next())
}

/// Gives the [`count`] fields of a [`pair`].
trait HostSearch: FnMut([&CpuPyramid<'_>; 2]) -> Result<Vec<BlockField>> + Send + 'static {}

impl<F: FnMut([&CpuPyramid<'_>; 2]) -> Result<Vec<BlockField>> + Send + 'static> HostSearch for F {}

fn host_stream(
    size: Size,
    direction: Direction,
    mut search: impl HostSearch,
) -> Result<Stream<FrameBlocks>> {
    Stream::on_host(size, move |step| {
        let fields = pair(direction, step).map_or(Ok(Vec::new()), &mut search)?;
        Ok(label(step.frame, direction, fields))
    })
}

fn on_cpu(size: Size, settings: BlockStreamSettings) -> impl HostSearch {
    let cells = size.cells(settings.search.cell().side()).area();
    let mut latest = [(); 2].map(|()| settings.temporal.then(|| vec![MotionVector::ZERO; cells]));
    move |[source, reference]: [&CpuPyramid<'_>; 2]| {
        let search = &settings.search;
        let guides = (latest.each_ref())
            .map(|vectors| Some(Guide::temporal(vectors.as_ref()?, size, search)));
        let fields = match settings.direction {
            Direction::Both => twin::search_both_ways(source, reference, search, guides).into(),
            _ => vec![twin::search(source, reference, search, guides[0])],
        };
        for (vectors, field) in latest.iter_mut().flatten().zip(&fields) {
            vectors.copy_from_slice(field.vectors());
        }
        Ok(fields)
    }
}

fn on_vme(vme: &Arc<dyn BlockSearch>, settings: BlockStreamSettings) -> Result<impl HostSearch> {
    // One pixel is searched so that settings which VME lacks are refused now, and not at frame 1.
    let pixel = Plane::new(&[0], Size::new(1, 1))?;
    vme.search(&SearchRequest::new(pixel, pixel, &settings.search)?)?;
    let vme = Arc::clone(vme);
    Ok(move |pair: [&CpuPyramid<'_>; 2]| {
        let [first, second] = pair.map(|pyramid| pyramid.level(0));
        [(first, second), (second, first)][..count(settings.direction)]
            .iter()
            .map(|&(source, reference)| {
                vme.search(&SearchRequest::new(source, reference, &settings.search)?)
            })
            .collect()
    })
}

struct SearchJob {
    plan: SearchPlan,
    direction: Direction,
}

impl GpuJob<FrameBlocks> for SearchJob {
    fn reductions(&self) -> u32 {
        self.plan.reductions()
    }

    fn record(&mut self, batch: &mut Batch<'_>, step: &Step<'_, gpu::Pyramid>) -> Result<()> {
        if let Some([source, reference]) = pair(self.direction, step) {
            self.plan.encode(&mut batch.commands, source, reference)?;
            self.plan.download(batch);
        }
        Ok(())
    }

    fn decode(&mut self, frame: u64, downloads: &mut Downloads<'_>) -> Result<FrameBlocks> {
        let count = if frame == 0 { 0 } else { count(self.direction) };
        let fields = (0..count).map(|_| self.plan.decode(downloads));
        Ok(label(frame, self.direction, fields.collect::<Result<_>>()?))
    }
}
