//! The dispatches of the true-motion search, for other plans to build on.

use mvflow_core::search::SearchSettings;
use mvflow_core::{Result, Size};
use mvflow_cpu::motion::schedule::{self, MARGIN, Stage};
use mvflow_shaders::motion::{
    self as shaders, CENSUS_STRIPS, CENSUS_WORDS, CensusParams, MotionParams, STRIP_ROWS,
    SUBPEL_TILE, TILE,
};

use crate::device::{Commands, Kernel, Pyramid, Recorder, level_layout};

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
    /// Two pairs of fields, which the passes write in turn, then the confidences.
    fields: wgpu::Buffer,
    passes: Vec<Pass>,
}

#[derive(Debug)]
struct Pass {
    kernel: Kernel,
    /// How many of the fields, the two frames' codes and the predictors it binds.
    bindings: usize,
    groups: [u32; 2],
}

impl MotionPlan {
    /// A plan for a valid size and valid settings. A `guided` one is encoded with predictors.
    pub(crate) fn new(
        recorder: &Recorder,
        size: Size,
        settings: &SearchSettings,
        guided: bool,
    ) -> Result<Self> {
        let stages = schedule::stages(size, settings);
        let finest = &stages[stages.len() - 1];
        let blocks = finest.grid().area() as u32;
        let planes = Planes::new(size, &stages);
        let shared = MotionParams {
            blocks: signed(finest.grid()),
            confidences: 4 * blocks,
            guided: guided.into(),
            subpel_step: settings.subpel.step(),
            ..tuning()
        };

        let mut passes = Vec::new();
        let mut previous = &stages[0];
        let mut add = |shader: mvflow_shaders::Shader,
                       index: usize,
                       tile: [u32; 2],
                       stride: u32|
         -> Result<()> {
            let stage = &stages[index];
            let input = std::mem::replace(&mut previous, stage);
            let output = pair_written_by(passes.len(), blocks);
            let [first_word, codes_stride, ..] = planes.params.planes[index];
            let params = MotionParams {
                size: signed(stage.size),
                grid: signed(stage.grid()),
                level: stage.level,
                cell_shift: stage.cell.ilog2(),
                codes_origin: 4 * (first_word + MARGIN * codes_stride) + MARGIN,
                codes_stride,
                input: 2 * blocks - output,
                input_grid: signed(input.grid()),
                input_shift: stage.shift_to(input),
                input_scale: 1 << (input.level - stage.level),
                output,
                block_shift: finest.shift_to(stage),
                longest: stage.longest(),
                stride: stride as i32,
                smoothness: stage.smoothness,
                ..shared
            };
            passes.push(Pass {
                bindings: shader.bindings.len(),
                kernel: recorder.kernel(shader, &params)?,
                groups: [
                    stage.grid().width.div_ceil(tile[0]),
                    2 * stage.grid().height.div_ceil(tile[1]),
                ],
            });
            Ok(())
        };
        add(shaders::seed(), 0, [1, 1], 0)?;
        for (index, stage) in stages.iter().enumerate() {
            for &stride in stage.strides {
                add(shaders::propagate(stage.window()), index, TILE, stride)?;
            }
        }
        add(shaders::median(), stages.len() - 1, TILE, 0)?;
        add(shaders::subpel(), stages.len() - 1, SUBPEL_TILE, 0)?;

        let codes = || recorder.buffer("census", 4 * u64::from(planes.words));
        Ok(Self {
            reductions: stages[0].level,
            blocks,
            census: recorder.kernel(shaders::census(), &planes.params)?,
            census_groups: planes.groups,
            codes: [codes()?, codes()?],
            fields: recorder.buffer("motion field", 4 * 6 * u64::from(blocks))?,
            passes,
        })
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
        for (frame, codes) in frames.into_iter().zip(&self.codes) {
            commands.dispatch(&self.census, &[frame.buffer(), codes], self.census_groups)?;
        }
        let [first, second] = &self.codes;
        // Without predictors, any readable buffer fills their binding.
        let buffers = [&self.fields, first, second, predictors.unwrap_or(first)];
        for pass in &self.passes {
            commands.dispatch(&pass.kernel, &buffers[..pass.bindings], pass.groups)?;
        }
        Ok(())
    }

    /// The results, at [`vectors_at`](Self::vectors_at) and [`confidences_at`](Self::confidences_at).
    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        &self.fields
    }

    /// The first word of a direction's vectors: a packed `MotionVector` a block, row after row.
    pub(crate) fn vectors_at(&self, direction: u32) -> u32 {
        pair_written_by(self.passes.len() - 1, self.blocks) + direction * self.blocks
    }

    /// The first word of a direction's confidences: a `u32` from 0 to 255 a block.
    pub(crate) fn confidences_at(&self, direction: u32) -> u32 {
        (4 + direction) * self.blocks
    }
}

/// The first word of the pair of fields that a pass writes.
fn pair_written_by(pass: usize, blocks: u32) -> u32 {
    pass as u32 % 2 * 2 * blocks
}

fn signed(size: Size) -> [i32; 2] {
    [size.width as i32, size.height as i32]
}

fn tuning() -> MotionParams {
    MotionParams {
        seed_radius: schedule::SEED_RADIUS,
        seed_length_cost: schedule::SEED_LENGTH_COST,
        outside_cost: schedule::OUTSIDE_COST,
        max_disagreement: schedule::MAX_DISAGREEMENT,
        max_round_trip: schedule::MAX_ROUND_TRIP,
        settled_disagreement: schedule::SETTLED_DISAGREEMENT,
        confirmed_weight: schedule::CONFIRMED_WEIGHT,
        median_reach: schedule::MEDIAN_REACH,
        median_weight: schedule::MEDIAN_WEIGHT,
        sure_slope: schedule::SURE_SLOPE,
        ..MotionParams::default()
    }
}

/// How one frame's planes of codes, one for each stage, lie in their buffer.
struct Planes {
    params: CensusParams,
    words: u32,
    groups: [u32; 2],
}

impl Planes {
    fn new(frame: Size, stages: &[Stage]) -> Self {
        let mut params = CensusParams {
            count: stages.len() as u32,
            margin: MARGIN,
            ..CensusParams::default()
        };
        let (mut words, mut groups) = (0, [0, 0]);
        for (index, stage) in stages.iter().enumerate() {
            let stride = (stage.size.width + 2 * MARGIN).div_ceil(4);
            let rows = (stage.size.height + 2 * MARGIN).next_multiple_of(STRIP_ROWS);
            params.levels[index] = level_layout(frame, stage.level);
            params.planes[index] = [words, stride, groups[1], rows];
            words += stride * rows;
            groups = [
                groups[0].max(stride.div_ceil(CENSUS_WORDS)),
                groups[1] + rows.div_ceil(CENSUS_STRIPS * STRIP_ROWS),
            ];
        }
        Self {
            params,
            words,
            groups,
        }
    }
}
