//! The video_track plan.
