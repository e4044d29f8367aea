//! The columns of the CSV files that the program both writes and reads.

/// The columns of `blocks` with a preset that gives a confidence.
pub const BLOCK_COLUMNS_WITH_CONFIDENCE: &[&str] = &[
    "frame",
    "reference",
    "x",
    "y",
    "width",
    "height",
    "dx",
    "dy",
    "distortion",
    "confidence",
];
/// The columns of `blocks`.
pub const BLOCK_COLUMNS: &[&str] = BLOCK_COLUMNS_WITH_CONFIDENCE.split_at(9).0;
/// The columns of `corners`.
pub const CORNER_COLUMNS: &[&str] = &["x", "y", "score"];
/// The columns of `track --anchor`.
pub const ANCHORED_TRACK_COLUMNS: &[&str] = &[
    "frame",
    "id",
    "x",
    "y",
    "status",
    "error",
    "age",
    "anchor_age",
    "matched",
    "correlation",
    "warp_xx",
    "warp_xy",
    "warp_yx",
    "warp_yy",
];
/// The columns of `track` on a video.
pub const VIDEO_TRACK_COLUMNS: &[&str] = ANCHORED_TRACK_COLUMNS.split_at(7).0;
/// The columns of `track` on two images.
pub const TRACK_COLUMNS: &[&str] = ANCHORED_TRACK_COLUMNS.split_at(6).0;
