//! Turns the search's schedule into dispatches, and keeps track of what each leaves in the fields.
//!
//! The buffer of fields holds any quarter-pixel vectors that were asked for; two pairs of fields of a
//! word a block, which propagation writes in turn and which end up with the results; the tiles of
//! repeats; and the models.

use std::time::Duration;

use mvflow_core::motion::schedule::{Effort, Pass, REPEAT_LEVELS, Stage};
use mvflow_core::motion::tuning::VECTOR_BITS;
use mvflow_core::search::Subpel;
use mvflow_core::{Result, Size};
use mvflow_shaders::motion::{
    self as shaders, FIT_TILE, FitParams, MEASURE_TILE, MotionParams, RepeatTiles, StoredFields,
};

use super::codes::CodeLayout;
use super::signed;
use crate::device::{Kernel, Recorder};

/// The most that a workgroup of the full search, or of that for patterns, adds to a dispatch.
const SEARCH_GROUP_TIME: Duration = Duration::from_nanos(60);

/// What a dispatch binds after the fields. Patterns are given by the height of their stage.
#[derive(Clone, Copy, Debug)]
pub(super) enum Inputs {
    Codes,
    CodesAndPredictors,
    CodesAndMatches,
    CodesAndPatterns(usize),
    Matches,
    /// It binds the patterns in place of the fields.
    CodesForPatterns(usize),
}

#[derive(Debug)]
pub(super) struct Dispatch {
    pub(super) kernel: Kernel,
    pub(super) inputs: Inputs,
    pub(super) groups: [u32; 2],
}

/// What a search is asked for, besides its stages.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) effort: Effort,
    pub(super) subpel: Subpel,
    pub(super) has_predictors: bool,
    /// Whether it gives its vectors to quarter pixels as well.
    pub(super) keeps_quarters: bool,
}

/// The dispatches so far, and the state of the fields after them. Positions are in words.
pub(super) struct Passes<'a> {
    recorder: &'a Recorder,
    codes: &'a CodeLayout,
    request: Request,
    finest: &'a Stage,
    pub(super) dispatches: Vec<Dispatch>,
    /// The pair of fields that was written last, and the other one.
    pub(super) pairs: [u32; 2],
    vectors_stage: &'a Stage,
    pub(super) models: u32,
    models_stage: &'a Stage,
    /// Each stage that was searched for repeats, with the start of its tiles.
    repeats: Vec<(&'a Stage, u32)>,
    repeats_are_new: bool,
    next_tiles: u32,
}

impl<'a> Passes<'a> {
    pub(super) fn new(
        recorder: &'a Recorder,
        codes: &'a CodeLayout,
        stages: &'a [Stage],
        request: Request,
    ) -> Result<Self> {
        let (coarsest, finest) = (&stages[0], &stages[stages.len() - 1]);
        let pair = 2 * finest.grid().area() as u32;
        let first = u32::from(request.keeps_quarters) * pair;
        let all_tiles: usize = (stages.iter().rev().take(REPEAT_LEVELS))
            .map(|stage| tile_grid(stage).area())
            .sum();
        let mut passes = Self {
            recorder,
            codes,
            request,
            finest,
            dispatches: Vec::new(),
            pairs: [first, first + pair],
            vectors_stage: coarsest,
            models: first + 2 * pair + all_tiles as u32,
            models_stage: coarsest,
            repeats: Vec::new(),
            repeats_are_new: false,
            next_tiles: first + 2 * pair,
        };
        let mut patterned =
            (stages.iter()).filter(|stage| stage.passes().any(|pass| pass == Pass::FindRepeats));
        passes.seed(coarsest)?;
        for stage in stages {
            for pass in stage.passes() {
                match pass {
                    Pass::Propagate { stride } => {
                        passes.propagate(stage, stride)?;
                        // Every stage starts by propagating, so its patterns are there in time.
                        if let Some(stage) = patterned.next() {
                            passes.find_patterns(stage)?;
                        }
                    }
                    Pass::FindRepeats => passes.find_repeats(stage)?,
                    Pass::Fit => {
                        passes.measure(stage, false)?;
                        passes.fit(stage, false)?;
                    }
                }
            }
        }
        passes.measure(finest, true)?;
        passes.fit(finest, true)?;
        Ok(passes)
    }

    /// The size of the buffer of fields.
    pub(super) fn words(&self) -> u32 {
        self.models + 2 * 3 * self.models_stage.grid().area() as u32
    }

    fn seed(&mut self, stage: &'a Stage) -> Result<()> {
        let kernel = self
            .recorder
            .kernel(shaders::seed(), &self.params(stage, &[]))?;
        self.push(
            kernel.taking(SEARCH_GROUP_TIME),
            Inputs::Codes,
            both_ways(stage, [1, 1]),
        );
        self.pairs.reverse();
        Ok(())
    }

    fn propagate(&mut self, stage: &'a Stage, stride: u32) -> Result<()> {
        let new_repeats = &self.repeats[self.repeats.len() - usize::from(self.repeats_are_new)..];
        let params = MotionParams {
            stride: stride as i32,
            ..self.params(stage, new_repeats)
        };
        let kernel = self
            .recorder
            .kernel(shaders::propagate(stage.window()), &params)?;
        self.push(
            kernel,
            Inputs::CodesAndPredictors,
            both_ways(stage, shaders::propagate_tile(stage.window())),
        );
        self.pairs.reverse();
        (self.vectors_stage, self.repeats_are_new) = (stage, false);
        Ok(())
    }

    /// This shares no written buffer with the dispatch before it, and so runs beside it. The first
    /// propagations have too few cells to fill a large GPU, which hides most of its time.
    fn find_patterns(&mut self, stage: &'a Stage) -> Result<()> {
        let params = MotionParams {
            codes: self.codes.plane(stage),
            repeats: [self.tiles(stage, 0, stage); REPEAT_LEVELS],
            ..MotionParams::default()
        };
        let kernel = self.recorder.kernel(shaders::patterns(), &params)?;
        let grid = tile_grid(stage);
        self.push(
            kernel.taking(SEARCH_GROUP_TIME),
            Inputs::CodesForPatterns(stage.height as usize),
            [grid.width, grid.height],
        );
        Ok(())
    }

    fn find_repeats(&mut self, stage: &'a Stage) -> Result<()> {
        let (tiles, grid) = ((stage, self.next_tiles), tile_grid(stage));
        let kernel = self
            .recorder
            .kernel(shaders::repeats(), &self.params(stage, &[tiles]))?;
        self.push(
            kernel,
            Inputs::CodesAndPatterns(stage.height as usize),
            [grid.width, grid.height],
        );
        self.repeats.push(tiles);
        self.repeats_are_new = true;
        self.next_tiles += grid.area() as u32;
        Ok(())
    }

    fn measure(&mut self, stage: &'a Stage, is_last: bool) -> Result<()> {
        let repeats = if is_last { &self.repeats[..] } else { &[] };
        let kernel = self
            .recorder
            .kernel(shaders::measure(), &self.params(stage, repeats))?;
        self.push(
            kernel,
            Inputs::CodesAndMatches,
            both_ways(stage, MEASURE_TILE),
        );
        Ok(())
    }

    fn fit(&mut self, stage: &'a Stage, is_last: bool) -> Result<()> {
        // Blocks need no last models, and the smallest blocks' would outgrow the least binding limit.
        let stores_models = !is_last || self.request.effort != Effort::Blocks;
        let params = FitParams {
            grid: signed(stage.grid()),
            quarter_cell: stage.cell as i32 / 4,
            longest: stage.longest() << VECTOR_BITS,
            stores_models: stores_models.into(),
            models: self.models,
            is_last: is_last.into(),
            vectors: self.pairs[0],
            confidences: self.pairs[1],
            subpel_shift: self.request.subpel.step().ilog2(),
            level: stage.level,
            keeps_quarters: self.request.keeps_quarters.into(),
        };
        let kernel = self.recorder.kernel(shaders::fit(), &params)?;
        self.push(kernel, Inputs::Matches, both_ways(stage, FIT_TILE));
        if stores_models {
            self.models_stage = stage;
        }
        Ok(())
    }

    fn push(&mut self, kernel: Kernel, inputs: Inputs, groups: [u32; 2]) {
        self.dispatches.push(Dispatch {
            kernel,
            inputs,
            groups,
        });
    }

    fn params(&self, stage: &Stage, repeats: &[(&Stage, u32)]) -> MotionParams {
        let stored = |written: &Stage, first_word| StoredFields {
            grid: signed(written.grid()),
            first_word,
            shift: stage.shift_to(written),
            scale: 1 << (written.level - stage.level),
            ..StoredFields::default()
        };
        let mut params = MotionParams {
            codes: self.codes.plane(stage),
            vectors: stored(self.vectors_stage, self.pairs[0]),
            models: stored(self.models_stage, self.models),
            grid: signed(stage.grid()),
            blocks: signed(self.finest.grid()),
            repeat_levels: repeats.len() as u32,
            level: stage.level,
            height: stage.height,
            cell_shift: stage.cell.ilog2(),
            grey_sums: self.codes.grey_sums(stage),
            output: self.pairs[1],
            has_predictors: self.request.has_predictors.into(),
            block_shift: self.finest.shift_to(stage),
            longest: stage.longest(),
            smoothness: stage.smoothness(),
            seed_radius: self.request.effort.seed_radius(),
            ..MotionParams::default()
        };
        for (tiles, &(searched, first_word)) in params.repeats.iter_mut().zip(repeats) {
            *tiles = self.tiles(searched, first_word, stage);
        }
        params
    }

    /// The tiles of the stage that was `searched`, for a pass on `stage`.
    fn tiles(&self, searched: &Stage, first_word: u32, stage: &Stage) -> RepeatTiles {
        RepeatTiles {
            codes: self.codes.plane(searched),
            first_word,
            side_shift: searched.tile().ilog2(),
            radius: searched.repeat_radius(),
            levels_above: searched.level - stage.level,
        }
    }
}

pub(super) fn tile_grid(stage: &Stage) -> Size {
    stage.size.cells(stage.tile())
}

/// The workgroups that cover a stage's cells in direction 0, and below them those for direction 1.
fn both_ways(stage: &Stage, [columns, rows]: [u32; 2]) -> [u32; 2] {
    [
        stage.grid().width.div_ceil(columns),
        2 * stage.grid().height.div_ceil(rows),
    ]
}
