//! The shaders that keep a video's points between frames. [`predict`] runs before the tracker;
//! [`screen`] and [`crowd`] after it; and [`renew`] last, after the corner detector.

use std::mem::offset_of;

use mvflow_core::video_track::{CrowdRules, FixedHomography};

use crate::Binding::{Read, Write};
use crate::common::{CROWDED, Constant, MASKED, REMOVED, THREAD_SET, TRACKED};
use crate::corners::{NAN_BITS, THREADS};
use crate::pyramid::Level;
use crate::shared::shared_struct;
use crate::track::{PIXEL, POSITION, POSITION_CONSTANTS, USABLE};
use crate::{Binding, GROUPS_PER_ROW, Shader};

shared_struct! {
    /// The first word of each part of the state, which lasts from frame to frame. It starts with the
    /// live points' positions, and each list has an entry for every slot.
    StateLayout {
        /// Where each point is expected in the next frame, or NaN.
        guesses: u32,
        /// The same for the right frame.
        right_guesses: u32,
        /// Two words each, the low one first.
        ids: u32,
        /// Frames since each point first appeared.
        ages: u32,
        /// The slot that each had in the frame before.
        origins: u32,
        /// 1 for a point that the caller has removed.
        removals: u32,
        /// Two words.
        next_id: u32,
        /// The number of live points.
        live_count: u32,
        /// The same, with those that the caller adds in this frame.
        entered_count: u32,
        /// Which half of the anchors this frame writes.
        anchor_half: u32,
        /// An [`AnchorRecord`](crate::anchor::AnchorRecord) for each point that was followed.
        anchor_records: u32,
        /// Two halves of `room` anchors.
        anchors: u32,
        /// The cells by which crowding is judged.
        cells: u32,
        /// The end.
        words: u32,
        /// Zero.
        padding: [u32; 2],
    }
}

shared_struct! {
    /// The parameters of all these shaders, and of the anchor's.
    VideoTrackParams {
        /// The frame in its pyramid, and likewise the mask.
        frame: Level,
        /// The parts of the state.
        state: StateLayout,
        /// Columns and rows of cells.
        cells: [u32; 2],
        /// A cell's side, or 0 if no point is ever crowded out.
        cell_side: u32,
        /// Points crowd each other if their squared distance is less than this.
        crowding_squared: u32,
        /// The most live points.
        room: u32,
        /// Slots in the corner detector's results.
        corner_capacity: u32,
        /// Pixels along each edge where no point may be.
        margin: u32,
        /// 1 if the mask counts.
        has_mask: u32,
        /// 1 in a frame that has none before it.
        is_first: u32,
        /// 1 if corners were looked for in this frame.
        admits: u32,
        /// The first word of the [`ChangeSection`] that [`predict`] reads.
        section: u32,
        /// The first word of the state's guesses that it writes.
        guesses: u32,
        /// 1 if it reads a plain list of guesses instead.
        is_plain_list: u32,
    }
}

shared_struct! {
    /// One point in one frame. Floats travel as bits, since a shader need not preserve NaN.
    VideoTrackRecord {
        /// A [`TrackRecord`](crate::track::TrackRecord).
        track_bits: [u32; 4],
        /// Low word first.
        id: [u32; 2],
        /// Frames since it first appeared.
        age: u32,
        /// Zero.
        padding: u32,
    }
}

/// The caller's changes are a buffer of words: a section for the frame, one for the right frame, and
/// then the lists whose first words they give.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ChangeSection {
    /// An id and two `f32` each.
    pub guesses: u32,
    /// How many.
    pub guess_count: u32,
    /// Two words each.
    pub removed_ids: u32,
    /// How many.
    pub removed_count: u32,
    /// A [`TrackRecord`](crate::track::TrackRecord) each.
    pub added: u32,
    /// How many.
    pub added_count: u32,
    /// 1 if there is one.
    pub has_homography: u32,
    /// A [`FixedHomography`].
    pub homography: [[i32; 3]; 3],
}

/// Bytes before the records of a report or a plain list of guesses. The first word is their number.
pub const HEADER_BYTES: usize = 16;

/// Bytes in a guess: an id, low word first, and two `f32`.
pub const GUESS_BYTES: usize = 16;

const CELLS: &str = include_str!("../wgsl/video_track/cells.wgsl");
const CROWD_BITS: Constant = ("CROWD_BITS", CrowdRules::BITS);

/// The word of a [`ChangeSection`] that holds a field.
macro_rules! word {
    ($field:ident) => {
        offset_of!(ChangeSection, $field) as u32 / 4
    };
}

/// Turns predictions into guesses and marks removed points, a thread each. Binds the state and the
/// changes.
pub fn predict() -> Shader {
    let constants = [
        ("GUESSES", word!(guesses)),
        ("GUESS_COUNT", word!(guess_count)),
        ("REMOVED_IDS", word!(removed_ids)),
        ("REMOVED_COUNT", word!(removed_count)),
        ("HAS_HOMOGRAPHY", word!(has_homography)),
        ("HOMOGRAPHY", word!(homography)),
        ("HEADER_WORDS", HEADER_BYTES as u32 / 4),
        ("GUESS_WORDS", GUESS_BYTES as u32 / 4),
        ("UNIT_BITS", FixedHomography::UNIT_BITS),
    ];
    let files = [include_str!("../wgsl/video_track/predict.wgsl")];
    kernel(
        "video_track_predict",
        THREADS,
        &constants,
        &files,
        &[Write, Read],
    )
}

/// Adds the caller's points, and drops removed and masked ones, a thread each. Binds the state, the
/// track records, the mask and the changes.
pub fn screen() -> Shader {
    let constants = [
        ("ADDED", word!(added)),
        ("ADDED_COUNT", word!(added_count)),
        CROWD_BITS,
        TRACKED,
        REMOVED,
        MASKED,
    ];
    let files = [
        PIXEL,
        USABLE,
        CELLS,
        include_str!("../wgsl/video_track/screen.wgsl"),
    ];
    kernel(
        "video_track_screen",
        THREADS,
        &constants,
        &files,
        &[Write, Write, Read, Read],
    )
}

/// Drops the points that are crowded out, a thread each. Binds the state and the track records.
pub fn crowd() -> Shader {
    let constants = [
        ("CROWD_REACH", CrowdRules::REACH),
        CROWD_BITS,
        TRACKED,
        CROWDED,
    ];
    let files = [CELLS, include_str!("../wgsl/video_track/crowd.wgsl")];
    kernel(
        "video_track_crowd",
        THREADS,
        &constants,
        &files,
        &[Read, Write],
    )
}

/// Reports a frame and readies the next, in one workgroup. Binds the state, the track records, the
/// corners and the report.
pub fn renew() -> Shader {
    let constants = [
        ("NAN_BITS", NAN_BITS),
        ("SET_COUNT", 1),
        CROWD_BITS,
        TRACKED,
        CROWDED,
    ];
    let files = [
        THREAD_SET,
        CELLS,
        include_str!("../wgsl/video_track/renew.wgsl"),
    ];
    let mut shader = kernel(
        "video_track_renew",
        THREADS,
        &constants,
        &files,
        &[Write, Read, Read, Write],
    );
    shader.structs.push(VideoTrackRecord::LAYOUT);
    shader
}

/// A shader that works on the state.
pub(crate) fn kernel(
    name: &'static str,
    threads: u32,
    constants: &[Constant],
    files: &[&'static str],
    bindings: &[Binding],
) -> Shader {
    let dispatch = [("THREADS", threads), ("GROUPS_PER_ROW", GROUPS_PER_ROW)];
    let shared_files = [POSITION, include_str!("../wgsl/video_track/common.wgsl")];
    Shader {
        name,
        constants: [&dispatch[..], &POSITION_CONSTANTS, constants].concat(),
        structs: vec![Level::LAYOUT, StateLayout::LAYOUT, VideoTrackParams::LAYOUT],
        files: [&shared_files[..], files].concat(),
        bindings: bindings.to_vec(),
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![predict(), screen(), crowd(), renew()]
}
