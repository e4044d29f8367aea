//! Where the video tracker keeps its state, and the parameters that all its kernels share.

use mvflow_core::Size;
use mvflow_core::video_track::VideoRules;
use mvflow_shaders::anchor::{ANCHOR_WORDS, RECORD_WORDS};
use mvflow_shaders::video_track::{StateLayout, VideoTrackParams};

use crate::device::level_layout;

/// Words that the anchors' records are aligned to, so that any device can bind them alone.
const BINDING_ALIGNMENT_WORDS: u32 = 64;

pub(super) fn lay_out(rules: &VideoRules) -> StateLayout {
    let slots = rules.slots() as u32;
    let anchors = u32::from(rules.settings.anchor) * rules.room as u32;
    let mut end = 2 * slots;
    let mut reserve = |words: u32, alignment: u32| {
        end = end.next_multiple_of(alignment) + words;
        end - words
    };
    StateLayout {
        guesses: reserve(2 * slots, 2),
        right_guesses: reserve(2 * slots, 2),
        ids: reserve(2 * slots, 1),
        ages: reserve(slots, 1),
        origins: reserve(slots, 1),
        removals: reserve(slots, 1),
        next_id: reserve(2, 1),
        live_count: reserve(1, 1),
        entered_count: reserve(1, 1),
        anchor_half: reserve(1, 1),
        anchor_records: reserve(RECORD_WORDS * anchors, BINDING_ALIGNMENT_WORDS),
        anchors: reserve(2 * ANCHOR_WORDS * anchors, 1),
        cells: reserve(
            rules
                .crowding
                .map_or(0, |crowding| crowding.cells.area() as u32),
            1,
        ),
        words: reserve(0, 1),
        padding: [0; 2],
    }
}

pub(super) fn shared_params(rules: &VideoRules, state: StateLayout) -> VideoTrackParams {
    let crowding = rules.crowding;
    let cells = crowding.map_or(Size::new(0, 0), |crowding| crowding.cells);
    VideoTrackParams {
        frame: level_layout(rules.corners.frame, 0),
        state,
        cells: [cells.width, cells.height],
        cell_side: crowding.map_or(0, |crowding| crowding.cell_side),
        crowding_squared: crowding.map_or(0, |crowding| crowding.distance_squared),
        room: rules.room as u32,
        corner_capacity: rules.most_corners(true) as u32,
        margin: rules.corners.margin,
        ..Default::default()
    }
}
