//! Tests that run the `mvflow` program. Those on video other than Y4M need `ffmpeg` on PATH.

mod analyze;
mod blocks;
mod corners;
#[cfg(unix)]
mod failures;
mod ffmpeg;
mod filters;
mod flow;
mod images;
mod lookahead;
mod output;
mod point_lists;
mod program;
mod pyramid;
mod sequences;
mod shared_data;
mod stretch;
mod support;
mod tiff;
mod track;
mod video_output;
mod y4m;
