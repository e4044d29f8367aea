//! The shaders that keep a video's points between frames: [`guide`] runs before the tracker, and
//! [`renew`] after it and the corner detector.

use crate::Binding::{Read, Write};
use crate::common::{THREAD_SET, TRACKED};
use crate::corners::{NAN_BITS, THREADS};
use crate::shared::shared_struct;
use crate::{GROUPS_PER_ROW, Shader};

shared_struct! {
    /// The parameters of both shaders.
    VideoTrackParams {
        /// The most live points.
        capacity: u32,
        /// Slots in the corner detector's results.
        corner_capacity: u32,
        /// 1 in a frame that has none before it.
        is_first: u32,
        /// The points that the caller gave for such a frame.
        start_count: u32,
        /// 1 if corners were looked for in this frame.
        admits: u32,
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

shared_struct! {
    /// Where the caller expects one point to be.
    GuessRecord {
        /// Low word first.
        id: [u32; 2],
        /// Two `f32`, in pixels.
        position_bits: [u32; 2],
    }
}

/// Bytes before the records of a report or a list of guesses. The first word is their number.
pub const HEADER_BYTES: usize = 16;

/// The state for up to `capacity` live points, before there are any.
pub fn empty_state(capacity: usize) -> Vec<[u32; 2]> {
    let mut state = vec![[0; 2]; 4 * capacity + 2];
    state[..2 * capacity].fill([NAN_BITS; 2]);
    state
}

const COMMON: &str = include_str!("../wgsl/video_track/common.wgsl");

/// Turns guesses into guesses, a thread each. Binds the state and the guesses.
pub fn guide() -> Shader {
    Shader {
        name: "video_track_guide",
        constants: vec![
            ("THREADS", THREADS),
            ("NAN_BITS", NAN_BITS),
            ("GROUPS_PER_ROW", GROUPS_PER_ROW),
        ],
        structs: vec![VideoTrackParams::LAYOUT, GuessRecord::LAYOUT],
        files: vec![COMMON, include_str!("../wgsl/video_track/guide.wgsl")],
        bindings: vec![Write, Read],
    }
}

/// Reports a frame and readies the next, in one workgroup. Binds the state, the track records, the
/// corners and the report.
pub fn renew() -> Shader {
    Shader {
        name: "video_track_renew",
        constants: vec![
            ("THREADS", THREADS),
            ("NAN_BITS", NAN_BITS),
            ("SET_COUNT", 1),
            TRACKED,
        ],
        structs: vec![VideoTrackParams::LAYOUT, VideoTrackRecord::LAYOUT],
        files: vec![
            COMMON,
            THREAD_SET,
            include_str!("../wgsl/video_track/renew.wgsl"),
        ],
        bindings: vec![Write, Read, Read, Write],
    }
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![guide(), renew()]
}
