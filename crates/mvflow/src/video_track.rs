//! The video_track calls.
