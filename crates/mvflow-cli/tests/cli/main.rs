//! Tests that run the `mvflow` program. Those on video other than Y4M need `ffmpeg` on PATH.

mod analyze;
mod blocks;
mod corners;
mod ffmpeg;
mod images;
mod output;
mod point_lists;
mod program;
mod pyramid;
mod shared_data;
mod support;
mod track;
mod y4m;
