//! Recording the lookahead.

use mvflow_core::lookahead::{BLOCK_SIDE, FrameCosts, IntraMode, LookaheadSettings, pairs};
use mvflow_core::{Result, Size, check_length};
use mvflow_shaders::lookahead::{self as shaders, COST_BLOCKS, INTRA_BLOCKS, LookaheadParams};
use mvflow_shaders::search::{EXTRA_NONE, FieldLayout};

use super::lists::Lists;
use crate::device::{Commands, Kernel, Pyramid, Recorder, level_layout};
use crate::search::{Passes, Refinement, fill_table, packed};

/// The lookahead for frames of one size, with its results left on the GPU.
///
/// Load each frame into a [`Pyramid`] once, and keep it for as long as it is a source or a reference.
///
/// ```no_run
/// # use mvflow::{gpu::*, *};
/// # fn frame(recorder: &Recorder, encoder: &mut wgpu::CommandEncoder, [before, now, next]: [&gpu::Pyramid; 3]) -> Result<()> {
/// let settings = LookaheadSettings::new(&[-1, 1]);
/// let plan = LookaheadPlan::new(recorder, Size::new(1920, 1080), &settings)?;
/// plan.record(encoder, now, &[Some(before), Some(next)])?;
/// // Bind `plan.results()` to a shader of your own.
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct LookaheadPlan {
    lists: Lists,
    reductions: u32,
    searches: Vec<ReferenceSearch>,
    intra: Kernel,
    /// The last kernel, for each set of references that a frame may have, by its bits.
    costs: Vec<Kernel>,
    /// Each reference's vectors and distortions; then, if there are pairs to average, the scaled frame
    /// as each predicts it.
    matches: wgpu::Buffer,
    results: wgpu::Buffer,
}

/// The work on one reference.
#[derive(Debug)]
struct ReferenceSearch {
    passes: Passes,
    refinement: Refinement,
}

impl LookaheadPlan {
    /// Compiles what `settings` need, and allocates for frames of `size`.
    pub fn new(recorder: &Recorder, size: Size, settings: &LookaheadSettings) -> Result<Self> {
        size.validate_frame()?;
        settings.validate()?;
        let (lists, count) = (Lists::new(size, settings), settings.references.len());
        let results = recorder.buffer("lookahead", lists.bytes())?;
        let match_words = prediction_start(&lists, count, if count > 1 { count } else { 0 });
        let searches =
            (0..count).map(|index| ReferenceSearch::new(recorder, &lists, settings, index));
        let searches: Vec<_> = searches.collect::<Result<_>>()?;
        let params = costs_params(&lists, settings);
        let costs = (0..1 << count).map(|present| {
            recorder.kernel(shaders::costs(), &LookaheadParams { present, ..params })
        });
        let level = settings.finish(size).layer.level;
        Ok(Self {
            reductions: (searches.first()).map_or(level, |search| search.passes.reductions),
            intra: recorder.kernel(shaders::intra(), &params)?,
            costs: costs.collect::<Result<_>>()?,
            matches: recorder.buffer("lookahead matches", 4 * u64::from(match_words))?,
            lists,
            searches,
            results,
        })
    }

    /// The reductions that its pyramids must have.
    pub fn reductions(&self) -> u32 {
        self.reductions
    }

    /// Columns and rows of blocks.
    pub fn grid(&self) -> Size {
        self.lists.grid()
    }

    /// A storage buffer of lists, which can also be copied from. Each list has one `u32` for each
    /// block of the [`grid`](Self::grid), row after row. With r references in the settings:
    ///
    /// | List | Holds |
    /// |---|---|
    /// | 0 | The least cost |
    /// | 1 | What gives it: 0 for intra, else bit i for each reference i that is used |
    /// | 2, 3 | The intra cost, and the number of its [`IntraMode`] |
    /// | 4 + 4i to 7 + 4i | For reference i: the packed vector, its SATD, its cost, and the packed predictor |
    /// | From 4 + 4r | The bi-predicted cost of references 0 and 1, 0 and 2, 1 and 2, 0 and 3, 1 and 3, 2 and 3 |
    ///
    /// Vectors are packed as in [`SearchPlan::results`](crate::gpu::SearchPlan::results). The costs
    /// of a missing reference and of its pairs are `u32::MAX`, and its other lists are undefined.
    pub fn results(&self) -> &wgpu::Buffer {
        &self.results
    }

    /// Records the costs of `source`. There is one entry in `references` for each of the settings',
    /// which is `None` where the video has no such frame.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        source: &Pyramid,
        references: &[Option<&Pyramid>],
    ) -> Result<()> {
        check_length(
            "the list of references",
            references.len(),
            self.searches.len(),
        )?;
        source.check("the source", self.lists.size, self.reductions)?;
        for reference in references.iter().flatten() {
            reference.check("a reference", self.lists.size, self.reductions)?;
        }
        self.encode(&mut Commands::new(encoder), source, references)
    }

    pub(super) fn encode(
        &self,
        commands: &mut Commands<'_>,
        source: &Pyramid,
        references: &[Option<&Pyramid>],
    ) -> Result<()> {
        let searches = || {
            (self.searches.iter().zip(references))
                .filter_map(|(search, reference)| Some((search, (*reference)?)))
        };
        let buffers = [&self.matches, source.buffer(), &self.results];
        let groups = |blocks| [self.grid().width.div_ceil(blocks), self.grid().height];
        // A pass on a coarse level leaves most of a GPU idle. So the references go through each pass
        // side by side, and the intra costs fill what room the last but one leaves.
        let passes = self
            .searches
            .first()
            .map_or(1, |search| search.passes.len());
        for pass in 0..passes {
            commands.finish_writes(searches().map(|(search, reference)| {
                (pass.checked_sub(1))
                    .map_or(reference.buffer(), |before| search.passes.field(before))
            }));
            for (search, reference) in searches() {
                (search.passes).encode_pass(commands, pass, [source, reference], None)?;
            }
            if pass == passes.saturating_sub(2) {
                commands.dispatch(&self.intra, &buffers, groups(INTRA_BLOCKS))?;
            }
        }
        for (search, reference) in searches() {
            let fields = [search.passes.last_field(), &self.matches];
            (search.refinement).encode(commands, [source, reference], fields)?;
        }
        let present = (references.iter().rev()).fold(0, |bits, reference| {
            2 * bits + usize::from(reference.is_some())
        });
        commands.dispatch(&self.costs[present], &buffers, groups(COST_BLOCKS))
    }

    pub(super) fn result_bytes(&self) -> u64 {
        self.lists.bytes()
    }

    pub(super) fn decode(&self, frame: u64, words: &[u32]) -> Result<FrameCosts> {
        self.lists.decode(frame, words)
    }
}

impl ReferenceSearch {
    fn new(
        recorder: &Recorder,
        lists: &Lists,
        settings: &LookaheadSettings,
        index: usize,
    ) -> Result<Self> {
        let (size, blocks) = (lists.size, lists.grid().area() as u32);
        let passes = Passes::new(recorder, size, &settings.passes(size), None)?;
        let output = FieldLayout {
            vectors: 2 * index as u32 * blocks,
            second: (2 * index as u32 + 1) * blocks,
            ..passes.last
        };
        let prediction = match settings.references.len() {
            1 => 0,
            count => prediction_start(lists, count, index),
        };
        let (finish, layouts) = (settings.finish(size), [passes.last, output]);
        Ok(Self {
            refinement: Refinement::new(recorder, size, &finish, layouts, EXTRA_NONE, prediction)?,
            passes,
        })
    }
}

/// Words before the prediction from reference number `index` of `count`.
fn prediction_start(lists: &Lists, count: usize, index: usize) -> u32 {
    let block_words = BLOCK_SIDE.pow(2) as usize / 4;
    ((2 * count + index * block_words) * lists.grid().area()) as u32
}

fn costs_params(lists: &Lists, settings: &LookaheadSettings) -> LookaheadParams {
    let count = settings.references.len();
    let mut params = LookaheadParams {
        plane: level_layout(lists.size, settings.finish(lists.size).layer.level),
        grid: [lists.grid().width, lists.grid().height],
        lambda: settings.lambda,
        reference_count: count as u32,
        pair_count: pairs(count).count() as u32,
        ..LookaheadParams::default()
    };
    let direction = |mode: &IntraMode| packed(mode.direction().unwrap_or_default());
    fill_table(&mut params.directions, IntraMode::ALL.iter().map(direction));
    let members = |pair: [usize; 2]| packed(pair.map(|index| index as i32));
    fill_table(&mut params.pairs, pairs(count).map(members));
    params
}
