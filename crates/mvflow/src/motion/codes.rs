//! How one frame's census codes lie in their buffer.

use mvflow_core::Size;
use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::MARGIN;
use mvflow_shaders::motion::{CENSUS_STRIPS, CENSUS_WORDS, CensusParams, CodePlane, STRIP_ROWS};

use super::signed;
use crate::device::level_layout;

/// For each stage a plane of codes, then its sums of greys.
pub(super) struct CodeLayout {
    pub(super) params: CensusParams,
    pub(super) words: u32,
    /// The dispatch that fills them all.
    pub(super) groups: [u32; 2],
}

impl CodeLayout {
    pub(super) fn new(frame: Size, stages: &[Stage]) -> Self {
        let mut params = CensusParams {
            count: stages.len() as u32,
            margin: MARGIN,
            ..CensusParams::default()
        };
        let (mut words, mut groups) = (0, [0, 0]);
        for (index, stage) in stages.iter().rev().enumerate() {
            // The sums of greys are stored four words at a time.
            let stride = (stage.size.width + 2 * MARGIN)
                .div_ceil(4)
                .next_multiple_of(4);
            let rows = (stage.size.height + 2 * MARGIN).next_multiple_of(STRIP_ROWS);
            params.levels[index] = level_layout(frame, stage.level);
            params.planes[index] = [words, stride, groups[1], rows];
            words += stride * (rows + rows / STRIP_ROWS);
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

    pub(super) fn plane(&self, stage: &Stage) -> CodePlane {
        let [first_word, stride, ..] = self.params.planes[stage.height as usize];
        CodePlane {
            size: signed(stage.size),
            origin: (first_word + MARGIN * stride + MARGIN) / 4,
            stride,
        }
    }

    /// The first word of a stage's sums of greys.
    pub(super) fn grey_sums(&self, stage: &Stage) -> u32 {
        let [first_word, stride, _, rows] = self.params.planes[stage.height as usize];
        first_word + stride * rows
    }
}
