//! The short way to choose corners, where they are simply the best candidate of each region.

use mvflow_core::Result;
use mvflow_core::corners::CornerRules;
use mvflow_shaders::corners::{
    self as shaders, CornerParams, RANK_STEP, REGIONS_PER_GROUP, WINNERS_PER_GROUP,
};

use super::plan::Buffers;
use crate::device::{Commands, Kernel, Recorder};

/// A few threads search each region, so with larger ones most of the GPU would be idle.
const MAX_REGION_SQUARES: u32 = 16_384;

#[derive(Debug)]
pub(super) struct Winners {
    find: Kernel,
    rank: Kernel,
    regions: [u32; 2],
    /// A candidate for each region, and then at least one of zeros.
    winners: wgpu::Buffer,
}

impl Winners {
    /// Whether each region takes one corner, and no corner can crowd another out.
    pub(super) fn suits(rules: &CornerRules) -> bool {
        let (squares, regions) = (rules.squares(), rules.regions);
        let region_squares =
            squares.width.div_ceil(regions.width) * squares.height.div_ceil(regions.height);
        rules.quota == 1 && rules.reach() == 0 && region_squares <= MAX_REGION_SQUARES
    }

    pub(super) fn new(recorder: &Recorder, params: &CornerParams) -> Result<Self> {
        let slots = used_slots(params.regions).next_multiple_of(RANK_STEP);
        Ok(Self {
            find: recorder.kernel(shaders::winners(), params)?,
            rank: recorder.kernel(shaders::rank(), params)?,
            regions: params.regions,
            winners: recorder.buffer("corner winners", 8 * u64::from(slots))?,
        })
    }

    pub(super) fn encode(&self, commands: &mut Commands<'_>, buffers: &Buffers) -> Result<()> {
        let Buffers {
            squares,
            scratch,
            results,
        } = buffers;
        let winners = &self.winners;
        let [columns, rows] = self.regions;
        let groups = [columns.div_ceil(REGIONS_PER_GROUP), rows];
        commands.dispatch(&self.find, &[squares, winners, scratch, results], groups)?;
        let groups = used_slots(self.regions).div_ceil(WINNERS_PER_GROUP);
        commands.dispatch(&self.rank, &[winners, scratch, results], [groups, 1])
    }
}

/// The first slot of zeros is ranked too, which counts the winners.
fn used_slots([columns, rows]: [u32; 2]) -> u32 {
    columns * rows + 1
}
