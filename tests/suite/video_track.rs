//! The video_track tests.
