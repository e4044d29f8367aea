//! The true-motion search and its streams.

use mvflow::{SearchSettings, Size};

use super::blocks::{HALF_SIZE, MODES, add_modes, both_ways};
use super::{assert_golden, footage};

#[test]
fn results_are_as_listed() {
    // Large enough for three levels.
    let size = Size::new(531, 99);
    let frames = footage::clip(size, 0, 2);
    // Fast enough that the vectors of the pair before make a difference.
    let fast = [0, 8, 16].map(|time| footage::frame(size, 0, time));
    assert_golden(include_str!("motion.txt"), |context, cases| {
        let preset = SearchSettings::motion;
        let modes = MODES.iter().chain([&HALF_SIZE]);
        add_modes(context, cases, ("motion", preset()), &frames, modes);
        for (name, temporal) in [("motion, stream", false), ("motion, temporal", true)] {
            cases.add(name, &both_ways(context, &fast, preset(), temporal));
        }
    });
}
