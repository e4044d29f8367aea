//! Scene cuts and camera motion.
