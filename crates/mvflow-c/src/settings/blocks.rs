//! The settings of block search, the lookahead and dense flow.

use bytemuck::{Pod, Zeroable};
use mvflow::{
    BlockSize, BlockStreamSettings, Direction, Error, FlowSettings, LookaheadScale,
    LookaheadSettings, Metric, Result, SearchMethod, SearchSettings, SearchWindow, Subpel,
    VectorCost,
};

use crate::sized;
use crate::status::{MvflowStatus, choice};

/// How blocks are searched.
#[repr(C)]
pub enum MvflowMethod {
    /// For encoders: the vector that predicts the block best.
    Prediction = 0,
    /// How the block really moved, with a confidence.
    Motion = 1,
    /// Every offset within `reach` of the predictor.
    Exhaustive = 2,
}

/// How distortion is measured.
#[repr(C)]
pub enum MvflowMetric {
    /// The sum of absolute differences.
    Sad = 0,
    /// That of their Haar transform, as in Intel's hardware.
    Haar = 1,
    /// That of their Hadamard transform.
    Satd = 2,
}

/// Which way a stream looks.
#[repr(C)]
pub enum MvflowDirection {
    /// From each frame to the one before, as an encoder does.
    Backward = 0,
    /// From the frame before to each frame, as optical flow usually does.
    Forward = 1,
    /// Both.
    Both = 2,
}

/// How much work dense flow does.
#[repr(C)]
pub enum MvflowFlowPreset {
    /// The most.
    Accurate = 0,
    /// Under half of that.
    Fast = 1,
}

/// Block search.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowBlockSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// An MvflowMethod.
    pub method: u32,
    /// The side of a block: 4, 8, 16, 32 or 64.
    pub block: u32,
    /// 1, 2 or 4: how finely vectors are refined.
    pub steps_per_pixel: u32,
    /// An MvflowMetric.
    pub metric: u32,
    /// The distortion that a bit of a vector's code is worth.
    pub lambda: u32,
    /// Pixels each way along x and y, for the exhaustive method.
    pub reach: [u16; 2],
    /// Whether to search half-size frames.
    pub half_size: u32,
    /// How far a block may leave the frame, or -1 for no limit.
    pub max_overhang: i32,
    /// Whether to give each block's cost and predictor too.
    pub report_costs: u32,
    /// For a stream, an MvflowDirection.
    pub direction: u32,
    /// For a stream, whether to try each block's vector from the pair before too.
    pub temporal: u32,
}

/// The defaults of an MvflowMethod.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_block_defaults(
    settings: *mut MvflowBlockSettings,
    size: usize,
    method: u32,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe { sized::write(settings, size, || MvflowBlockSettings::of(method)) }
}

impl MvflowBlockSettings {
    fn of(method: u32) -> Result<Self> {
        let presets = [
            SearchSettings::prediction(),
            SearchSettings::motion(),
            SearchSettings::portable(),
        ];
        let preset = choice("the method", method, &presets)?;
        Ok(Self {
            method,
            block: preset.block.side(),
            steps_per_pixel: 4,
            lambda: if let VectorCost::Lambda(lambda) = preset.cost {
                lambda
            } else {
                0
            },
            reach: [16, 12],
            max_overhang: -1,
            ..Self::zeroed()
        })
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<BlockStreamSettings> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::of(0)?) }?;
        let ([x, y], mut search) = (given.reach.map(i32::from), SearchSettings::default());
        let exhaustive = SearchMethod::Exhaustive(SearchWindow::new(-x..=x, -y..=y));
        search.method = choice(
            "the method",
            given.method,
            &[SearchMethod::Diamond, SearchMethod::Motion, exhaustive],
        )?;
        search.block = BlockSize::with_side(given.block)
            .ok_or_else(|| Error::invalid("block", given.block, "4, 8, 16, 32 or 64"))?;
        search.subpel = subpel(given.steps_per_pixel)?;
        search.metric = choice(
            "the metric",
            given.metric,
            &[Metric::Sad, Metric::Haar, Metric::Satd],
        )?;
        search.cost = VectorCost::Lambda(given.lambda);
        search.max_overhang = given.max_overhang.try_into().ok();
        (search.half_size, search.report_costs) = (given.half_size != 0, given.report_costs != 0);
        let mut settings = BlockStreamSettings::new(search);
        (settings.direction, settings.temporal) =
            (direction(given.direction)?, given.temporal != 0);
        Ok(settings)
    }
}

/// An encoder's costs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowLookaheadSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// Their distances, up to the first 0: -1 is the frame before, and 1 the next.
    pub references: [i32; 4],
    /// A block's side in the frame's pixels: 8, 16 or 32; or 0 to suit the frame.
    pub block: u32,
    /// What a bit costs, in units of SATD.
    pub lambda: u32,
    /// 1, 2 or 4: how finely vectors are refined.
    pub steps_per_pixel: u32,
}

/// The defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_lookahead_defaults(
    settings: *mut MvflowLookaheadSettings,
    size: usize,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe { sized::write(settings, size, || Ok(MvflowLookaheadSettings::defaults())) }
}

impl MvflowLookaheadSettings {
    fn defaults() -> Self {
        Self {
            references: [-1, 0, 0, 0],
            lambda: LookaheadSettings::default().lambda,
            steps_per_pixel: 4,
            ..Self::zeroed()
        }
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<LookaheadSettings> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::defaults()) }?;
        let mut settings = LookaheadSettings::default();
        settings.references = given
            .references
            .into_iter()
            .take_while(|&distance| distance != 0)
            .collect();
        settings.scale = match given.block {
            0 => LookaheadScale::Auto,
            8 => LookaheadScale::Full,
            16 => LookaheadScale::Half,
            32 => LookaheadScale::Quarter,
            side => return Err(Error::invalid("block", side, "0, 8, 16 or 32")),
        };
        (settings.lambda, settings.subpel) = (given.lambda, subpel(given.steps_per_pixel)?);
        Ok(settings)
    }
}

/// Dense flow.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MvflowFlowSettings {
    /// Set by its _defaults function.
    pub struct_size: u32,
    /// An MvflowFlowPreset.
    pub preset: u32,
    /// For a stream, an MvflowDirection.
    pub direction: u32,
}

/// The defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_flow_defaults(
    settings: *mut MvflowFlowSettings,
    size: usize,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    unsafe { sized::write(settings, size, || Ok(MvflowFlowSettings::defaults())) }
}

impl MvflowFlowSettings {
    fn defaults() -> Self {
        Self {
            direction: MvflowDirection::Forward as u32,
            ..Self::zeroed()
        }
    }

    pub(crate) unsafe fn read(given: *const Self) -> Result<(FlowSettings, Direction)> {
        // SAFETY: the header's contract.
        let given = unsafe { sized::read(given, Self::defaults()) }?;
        let preset = choice(
            "the preset",
            given.preset,
            &[FlowSettings::accurate(), FlowSettings::fast()],
        )?;
        let settings = (preset, direction(given.direction)?);
        Ok(settings)
    }
}

fn subpel(steps: u32) -> Result<Subpel> {
    match steps {
        1 => Ok(Subpel::Integer),
        2 => Ok(Subpel::Half),
        4 => Ok(Subpel::Quarter),
        _ => Err(Error::invalid("steps_per_pixel", steps, "1, 2 or 4")),
    }
}

fn direction(code: u32) -> Result<Direction> {
    choice(
        "the direction",
        code,
        &[Direction::Backward, Direction::Forward, Direction::Both],
    )
}
