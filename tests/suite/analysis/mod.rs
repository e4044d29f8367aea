//! Shots and camera motion.

mod camera;
mod edits;
mod pairs;
mod shots;
mod stream;
