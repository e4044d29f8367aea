//! Corner detection at the recording level.

use mvflow_core::corners::{CornerRules, CornerSettings};
use mvflow_core::{Result, Size};
use mvflow_shaders::corners::{
    self as shaders, CornerParams, MAX_SORT_GROUPS, POINTS_PER_GROUP, REGION_COUNTS, RUN,
    SHORT_TILE, SORT_ROUNDS, TABLE_STEP, TALL_TILE, THREADS, TILE_WIDTH,
};

use super::SubpixelPlan;
use super::greedy::{Demand, Greedy};
use super::winners::Winners;
use crate::device::{Commands, Kernel, Pyramid, Recorder, level_layout, linear_groups};

/// Tall tiles of a smaller frame would leave much of a large GPU idle.
const MOST_PIXELS_FOR_SHORT_TILES: usize = 500_000;

/// Finds the corners of frames of one size, as [`Context::detect_corners`](crate::Context::detect_corners) does.
///
/// With `n` for [`capacity`](Self::capacity), [`results`](Self::results) holds, strongest first:
///
/// | Byte | WGSL type | Content |
/// |---|---|---|
/// | 0 | `array<vec2<f32>, n>` | Positions, then NaN in the slots left over |
/// | 8 n | `array<u32, n>` | Scores, 18,727,200 times [`Corner::score`](crate::Corner::score), then 0 |
/// | 12 n | `u32` | The number of corners |
///
/// So the buffer can go straight to a [`TrackPlan`](crate::gpu::TrackPlan) for `n` points.
///
/// ```
/// use mvflow::gpu::{self, CornerPlan, Pyramid, Recorder};
/// use mvflow::{CornerSettings, Size};
///
/// # fn record(device: &gpu::wgpu::Device, queue: &gpu::wgpu::Queue, encoder: &mut gpu::wgpu::CommandEncoder, view: &gpu::wgpu::TextureView) -> mvflow::Result<()> {
/// let (recorder, size) = (Recorder::new(device, queue)?, Size::new(1280, 720));
/// let frame = Pyramid::new(&recorder, size, 0)?;
/// let plan = CornerPlan::new(&recorder, size, &CornerSettings::default())?;
///
/// frame.record_texture(encoder, view)?;
/// plan.record(encoder, &frame, None)?;
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct CornerPlan {
    params: CornerParams,
    /// Without a mask, and with one.
    score: [Kernel; 2],
    choice: Choice,
    subpixel: Option<SubpixelPlan>,
    buffers: Buffers,
}

/// How the corners are chosen from the candidates. Where both ways apply, they agree.
#[derive(Debug)]
enum Choice {
    Greedy(Box<Greedy>),
    Winners(Box<Winners>),
}

/// The buffers that either way of choosing works on.
#[derive(Debug)]
pub(super) struct Buffers {
    /// Begins with a word for each square. Once those are read, the rest of the work may use it.
    pub(super) squares: wgpu::Buffer,
    pub(super) scratch: wgpu::Buffer,
    pub(super) results: wgpu::Buffer,
}

/// Track records, whose tracked points new corners must leave room for.
#[derive(Debug)]
pub(crate) struct Occupants {
    occupy: Kernel,
    buffers: [wgpu::Buffer; 3],
}

impl Occupants {
    /// Marks their ground, between the two halves of the plan's work. There are at most `most` records.
    pub(crate) fn encode(&self, commands: &mut Commands<'_>, most: usize) -> Result<()> {
        let groups = linear_groups((most as u32).div_ceil(POINTS_PER_GROUP));
        commands.dispatch(&self.occupy, &self.buffers.each_ref(), groups)
    }
}

impl CornerPlan {
    /// Compiles the kernels if need be, and allocates up to about four bytes a pixel.
    pub fn new(recorder: &Recorder, size: Size, settings: &CornerSettings) -> Result<Self> {
        Self::for_demand(recorder, size, settings, Demand::Full)
    }

    pub(crate) fn for_demand(
        recorder: &Recorder,
        size: Size,
        settings: &CornerSettings,
        demand: Demand,
    ) -> Result<Self> {
        let rules = CornerRules::new(size, settings)?;
        let params = lay_out(&rules);
        let score =
            |has_mask| recorder.kernel(shaders::score(), &CornerParams { has_mask, ..params });
        let (choice, square_bytes) = if Winners::suits(&rules) {
            let winners = Winners::new(recorder, &params)?;
            (
                Choice::Winners(winners.into()),
                4 * rules.squares().area() as u64,
            )
        } else {
            let greedy = Greedy::new(recorder, &rules, &params, demand)?;
            (Choice::Greedy(greedy.into()), Greedy::list_bytes(&rules))
        };
        Ok(Self {
            params,
            buffers: Buffers {
                squares: recorder.buffer("corner squares", square_bytes)?,
                scratch: recorder.buffer("corner scratch", 4 * u64::from(params.scratch_words))?,
                results: recorder.buffer("corners", result_bytes(params.capacity))?,
            },
            score: [score(0)?, score(1)?],
            choice,
            subpixel: (rules.subpixel.as_ref())
                .map(|window| {
                    SubpixelPlan::with_margin(
                        recorder,
                        size,
                        rules.capacity() as usize,
                        window,
                        rules.margin,
                    )
                })
                .transpose()?,
        })
    }

    /// Slots in the results: `max_corners`, or fewer if no more could fit in the frame.
    pub fn capacity(&self) -> usize {
        self.params.capacity as usize
    }

    /// The corners of the frame last recorded, in the layout above.
    pub fn results(&self) -> &wgpu::Buffer {
        &self.buffers.results
    }

    /// Records finding the corners of `frame`, where `mask` is not 0. Neither needs any reductions.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Pyramid,
        mask: Option<&Pyramid>,
    ) -> Result<()> {
        self.encode(&mut Commands::new(encoder), frame, mask)
    }

    pub(crate) fn result_bytes(&self) -> u64 {
        result_bytes(self.params.capacity)
    }

    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        frame: &Pyramid,
        mask: Option<&Pyramid>,
    ) -> Result<()> {
        self.encode_score(commands, frame, mask)?;
        self.encode_choice(commands, frame, mask)
    }

    /// Readies the records of `tracks`, whose number is word `count_word` of `counts`.
    pub(crate) fn occupants(
        &self,
        recorder: &Recorder,
        tracks: &wgpu::Buffer,
        counts: &wgpu::Buffer,
        count_word: u32,
    ) -> Result<Occupants> {
        Ok(Occupants {
            occupy: recorder.kernel(
                shaders::occupy(),
                &CornerParams {
                    count_word,
                    ..self.params
                },
            )?,
            buffers: [tracks, &self.buffers.scratch, counts].map(Clone::clone),
        })
    }

    /// The first half of the work, which does not depend on live points.
    pub(crate) fn encode_score(
        &self,
        commands: &mut Commands<'_>,
        frame: &Pyramid,
        mask: Option<&Pyramid>,
    ) -> Result<()> {
        let size = Size::new(self.params.frame.width, self.params.frame.height);
        frame.check("the frame", size, 0)?;
        mask.map_or(Ok(()), |mask| mask.check("the mask", size, 0))?;
        let buffers = [
            frame.buffer(),
            mask.unwrap_or(frame).buffer(),
            &self.buffers.squares,
            &self.buffers.scratch,
        ];
        commands.dispatch(
            &self.score[usize::from(mask.is_some())],
            &buffers,
            self.params.tiles,
        )
    }

    /// The second half.
    pub(crate) fn encode_choice(
        &self,
        commands: &mut Commands<'_>,
        frame: &Pyramid,
        mask: Option<&Pyramid>,
    ) -> Result<()> {
        match &self.choice {
            Choice::Greedy(greedy) => greedy.encode(commands, &self.buffers)?,
            Choice::Winners(winners) => winners.encode(commands, &self.buffers)?,
        }
        let results = self.results();
        (self.subpixel.iter())
            .try_for_each(|plan| plan.encode(commands, frame, mask, results, self.capacity()))
    }
}

fn result_bytes(capacity: u32) -> u64 {
    12 * u64::from(capacity) + 4
}

/// Divides the work among workgroups, and the scratch buffer into its parts.
fn lay_out(rules: &CornerRules) -> CornerParams {
    let reciprocal = |side: u32| (1u32 << 31).div_ceil(side);
    let (frame, squares) = (rules.frame, rules.squares());
    let (cells, patches) = (
        frame.cells(rules.cell_side()),
        frame.cells(rules.patch_side()),
    );

    let is_small = frame.area() <= MOST_PIXELS_FOR_SHORT_TILES;
    let tile_height = if is_small { SHORT_TILE } else { TALL_TILE };
    let square_count = (squares.area() as u32).max(1);
    let segment = square_count
        .div_ceil(MAX_SORT_GROUPS)
        .next_multiple_of(THREADS * RUN);
    let sort_groups = square_count.div_ceil(segment);
    let table_rows = sort_groups.next_multiple_of(TABLE_STEP);
    let covered_stride = patches.width.div_ceil(u32::BITS);

    // Every word is cleared for every frame, so none is kept that will not be used.
    let if_greedy = |words: u32| if Winners::suits(rules) { 0 } else { words };
    let mut scratch_words = REGION_COUNTS + rules.regions.area() as u32;
    let mut reserve = |words: u32| {
        scratch_words += words;
        scratch_words - words
    };
    CornerParams {
        frame: level_layout(frame, 0),
        squares: [squares.width, squares.height],
        tiles: [
            frame.width.div_ceil(TILE_WIDTH),
            frame.height.div_ceil(tile_height),
        ],
        tile_height,
        regions: [rules.regions.width, rules.regions.height],
        region_sides: [
            (frame.width << 16) / rules.regions.width,
            (frame.height << 16) / rules.regions.height,
        ],
        quality: rules.quality,
        max_corners: rules.max_corners,
        quota: rules.quota,
        capacity: rules.capacity(),
        spacing_squared: rules.spacing_squared,
        reach: rules.reach(),
        band_reciprocal: reciprocal(rules.reach().max(1)),
        cells: reserve(if_greedy(cells.area() as u32)),
        cell_columns: cells.width,
        cell_reciprocal: reciprocal(rules.cell_side()),
        covered: reserve(covered_stride * patches.height),
        covered_stride,
        patch_side: rules.patch_side(),
        patch_reciprocal: reciprocal(rules.patch_side()),
        clearance: rules.clearance,
        margin: rules.margin,
        digit_counts: reserve(if_greedy((SORT_ROUNDS * table_rows + TABLE_STEP) * THREADS)),
        table_rows,
        sort_groups,
        segment,
        scratch_words,
        ..CornerParams::default()
    }
}
