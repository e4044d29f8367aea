//! The shader that refines a video's points against their anchors, and the layout of its results.

use mvflow_core::anchor;
use mvflow_core::track::fixed;

use crate::Binding::{Read, Write};
use crate::common::{TRACKED, VECTOR, constants};
use crate::shared::shared_struct;
use crate::track::{BILINEAR, PIXEL, SUM};
use crate::{Shader, video_track};

/// Four pixels each, for a patch and a spare row and column.
const THREADS: u32 = (anchor::RADIUS + 1).pow(2);
/// Words in a row of an anchor's pixels, which have a rim for the gradients.
const ROW_WORDS: u32 = (2 * anchor::RADIUS + 3).div_ceil(4);
const PIXEL_WORDS: u32 = ROW_WORDS * (2 * anchor::RADIUS + 3);
const HEADER_WORDS: u32 = size_of::<AnchorHeader>() as u32 / 4;

/// The words of one anchor.
pub const ANCHOR_WORDS: u32 = HEADER_WORDS + PIXEL_WORDS;
/// The words of one [`AnchorRecord`].
pub const RECORD_WORDS: u32 = size_of::<AnchorRecord>() as u32 / 4;

shared_struct! {
    /// What a point keeps beside its anchor's pixels, in the twin's fixed point.
    AnchorHeader {
        /// Of the last match, row by row.
        warp: [i32; 4],
        /// From the centre of the pixels to the point, as a packed vector.
        offset: u32,
        /// Frames since the last match.
        misses: u32,
        /// Frames since it was taken.
        age: u32,
        /// 0 if the point needs a new anchor.
        is_kept: u32,
    }
}

shared_struct! {
    /// How one point matched its anchor. Ratios are in the twin's fixed point.
    AnchorRecord {
        /// Row by row.
        warp: [i32; 4],
        /// Under the best warp found.
        correlation: i32,
        /// Frames since the anchor was taken, or 0 if the point has none.
        age: u32,
        /// 1 if the anchor corrected the point.
        is_matched: u32,
        /// Zero.
        padding: u32,
    }
}

/// One workgroup a point. Binds the previous frame, the current one, the track records and the state.
pub fn anchor() -> Shader {
    let own = [
        ("ROW_WORDS", ROW_WORDS),
        ("PIXEL_WORDS", PIXEL_WORDS),
        ("HEADER_WORDS", HEADER_WORDS),
        ("RECORD_WORDS", RECORD_WORDS),
        TRACKED,
    ];
    let of_twin = constants!(anchor:
        RADIUS, STEPS, MIN_CORRELATION, MAX_JUMP, MAX_OVERHANG, MAX_MISSES, MAX_STRETCH,
        STEADY_TRACKING_ERROR, CHANGE_FRAMES, MIN_CHANGE_AGE, MAX_LAG,
        SHIFT_DAMPING_BITS, WARP_DAMPING_BITS, LEVER_BITS, MAX_STEP, MAX_WARP_ENTRY, MIN_PIVOT,
    );
    let of_tracker = constants!(fixed: SAMPLE_FRACTION_BITS, GREY_BITS, ENTRY_BITS);
    let files = [
        VECTOR,
        SUM,
        PIXEL,
        BILINEAR,
        include_str!("../wgsl/anchor/warp.wgsl"),
        include_str!("../wgsl/anchor/equations.wgsl"),
        include_str!("../wgsl/anchor/patch.wgsl"),
        include_str!("../wgsl/anchor/anchor.wgsl"),
    ];
    let constants = [&own[..], &of_twin, &of_tracker].concat();
    let mut shader = video_track::kernel(
        "anchor",
        THREADS,
        &constants,
        &files,
        &[Read, Read, Write, Write],
    );
    shader.structs.push(AnchorHeader::LAYOUT);
    shader
}

pub(crate) fn variants() -> Vec<Shader> {
    vec![anchor()]
}
