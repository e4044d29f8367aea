//! The video_track twin.
