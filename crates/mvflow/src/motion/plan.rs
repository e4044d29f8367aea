//! The buffers of the true-motion search, for other plans to build on.

use mvflow_core::motion::schedule::{self, Effort, REPEAT_LEVELS};
use mvflow_core::search::SearchSettings;
use mvflow_core::{Result, Size};
use mvflow_shaders::motion::{self as shaders, CodePlane};

use super::codes::CodeLayout;
use super::passes::{Dispatch, Inputs, Passes, Request, tile_grid};
use crate::device::{Commands, Kernel, Pyramid, Recorder};

/// Finds each of two frames' blocks in the other, as [`mvflow_cpu::motion::estimate`] does.
///
/// Direction 0 is the first frame's blocks in the second, and direction 1 the reverse.
#[derive(Debug)]
pub(crate) struct MotionPlan {
    reductions: u32,
    blocks: u32,
    census: Kernel,
    census_groups: [u32; 2],
    /// A buffer for each frame: at the largest size, both would not fit the smallest binding limit.
    codes: [wgpu::Buffer; 2],
    fields: wgpu::Buffer,
    /// Three words for each block of both directions.
    matches: wgpu::Buffer,
    /// For each of the finest stages, by height, two words a tile. In one buffer, each search for
    /// patterns would need a barrier.
    patterns: Vec<wgpu::Buffer>,
    dispatches: Vec<Dispatch>,
    /// The first words of the vectors and of the confidences.
    results: [u32; 2],
    /// The first word of the models.
    models: u32,
    code_plane: CodePlane,
}

impl MotionPlan {
    /// A plan for a valid size and valid settings, which is encoded with predictors or without.
    pub(crate) fn new(
        recorder: &Recorder,
        size: Size,
        settings: &SearchSettings,
        has_predictors: bool,
        effort: Effort,
    ) -> Result<Self> {
        let request = Request {
            effort,
            subpel: settings.subpel,
            has_predictors,
            keeps_quarters: false,
        };
        Self::create(recorder, size, settings, request)
    }

    /// The robust tracker's search. Its [`buffer`](Self::buffer) starts with both directions' vectors to
    /// quarter pixels, so that a video filter needs no search of its own.
    pub(crate) fn for_seeds(
        recorder: &Recorder,
        size: Size,
        settings: &SearchSettings,
    ) -> Result<Self> {
        let request = Request {
            effort: Effort::Blocks,
            subpel: settings.subpel,
            has_predictors: false,
            keeps_quarters: true,
        };
        Self::create(recorder, size, settings, request)
    }

    fn create(
        recorder: &Recorder,
        size: Size,
        settings: &SearchSettings,
        request: Request,
    ) -> Result<Self> {
        let stages = schedule::stages(size, settings, request.effort);
        let blocks = stages[stages.len() - 1].grid().area() as u32;
        let layout = CodeLayout::new(size, &stages);
        let passes = Passes::new(recorder, &layout, &stages, request)?;
        let buffer = |label, words: u32| recorder.buffer(label, 4 * u64::from(words));
        Ok(Self {
            reductions: stages[0].level,
            blocks,
            census: recorder.kernel(shaders::census(), &layout.params)?,
            census_groups: layout.groups,
            codes: [
                buffer("census", layout.words)?,
                buffer("census", layout.words)?,
            ],
            fields: buffer("motion field", passes.words())?,
            matches: buffer("motion match", 2 * 3 * blocks)?,
            patterns: (stages.iter().rev().take(REPEAT_LEVELS))
                .map(|stage| buffer("motion pattern", 2 * tile_grid(stage).area() as u32))
                .collect::<Result<_>>()?,
            results: passes.pairs,
            models: passes.models,
            code_plane: layout.plane(&stages[stages.len() - 1]),
            dispatches: passes.dispatches,
        })
    }

    /// Leaves direction 1 without results, which spares its last measuring and fit.
    pub(crate) fn drop_reverse(&mut self) {
        for dispatch in self.dispatches.iter_mut().rev().take(2) {
            dispatch.groups[1] /= 2;
        }
    }

    /// How many reductions both pyramids need.
    pub(crate) fn reductions(&self) -> u32 {
        self.reductions
    }

    /// Records the search on checked pyramids. The predictors are a packed vector for each block.
    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        frames: [&Pyramid; 2],
        predictors: Option<&wgpu::Buffer>,
    ) -> Result<()> {
        // The two censuses overlap. With the patterns' overlap, that saves about 24 µs at 1080p on an H100.
        let pyramids = frames.map(Pyramid::buffer);
        commands.finish_writes(pyramids.into_iter());
        for (pyramid, codes) in pyramids.into_iter().zip(&self.codes) {
            commands.dispatch(&self.census, &[pyramid, codes], self.census_groups)?;
        }
        let (fields, [first, second]) = (&self.fields, &self.codes);
        for dispatch in &self.dispatches {
            let buffers: &[_] = match dispatch.inputs {
                Inputs::Codes => &[fields, first, second],
                // Without predictors, any readable buffer fills their binding.
                Inputs::CodesAndPredictors => &[fields, first, second, predictors.unwrap_or(first)],
                Inputs::CodesAndMatches => &[fields, first, second, &self.matches],
                Inputs::CodesAndPatterns(height) => {
                    &[fields, first, second, &self.patterns[height]]
                }
                Inputs::CodesForPatterns(height) => &[&self.patterns[height], first, second],
                Inputs::Matches => &[fields, &self.matches],
            };
            commands.dispatch(&dispatch.kernel, buffers, dispatch.groups)?;
        }
        Ok(())
    }

    /// The results, at [`vectors_at`](Self::vectors_at) and [`confidences_at`](Self::confidences_at).
    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        &self.fields
    }

    /// The first word of a direction's vectors: a packed `MotionVector` a block, row after row.
    pub(crate) fn vectors_at(&self, direction: u32) -> u32 {
        self.results[0] + direction * self.blocks
    }

    /// The first word of a direction's confidences: a `u32` from 0 to 255 a block.
    pub(crate) fn confidences_at(&self, direction: u32) -> u32 {
        self.results[1] + direction * self.blocks
    }

    /// The first word of a direction's affine models, three words a block. Only the efforts of dense
    /// flow keep the last ones.
    pub(crate) fn models_at(&self, direction: u32) -> u32 {
        self.models + 3 * direction * self.blocks
    }

    /// Each frame's census codes.
    pub(crate) fn codes(&self) -> &[wgpu::Buffer; 2] {
        &self.codes
    }

    /// Where the finest level's lie in them.
    pub(crate) fn code_plane(&self) -> CodePlane {
        self.code_plane
    }
}
