//! The variants of diamond and exhaustive search, by the passes that settings schedule.

use mvflow_core::Size;
use mvflow_core::search::schedule::{Finish, passes};
use mvflow_core::search::{
    BlockSize, Metric, Partitions, SearchMethod, SearchSettings, SearchWindow, Subpel,
};
use mvflow_shaders::search::{for_finish, for_pass};

use super::assert_listed;

/// The smallest frame, and the one with the most levels.
pub const FRAMES: [Size; 2] = [Size::new(1, 1), Size::new(16_384, 16_384)];

/// Every valid combination of `preset` with the settings that can pick a shader.
pub fn modes_of(preset: SearchSettings) -> Vec<SearchSettings> {
    fn vary<T: Copy>(
        modes: &mut Vec<SearchSettings>,
        values: &[T],
        set: fn(&mut SearchSettings, T),
    ) {
        for mode in std::mem::take(modes) {
            for &value in values {
                let mut varied = mode.clone();
                set(&mut varied, value);
                modes.push(varied);
            }
        }
    }
    let mut modes = vec![preset];
    let blocks = [4, 8, 16, 32, 64].map(|side| BlockSize::with_side(side).unwrap());
    vary(&mut modes, &blocks, |mode, block| mode.block = block);
    let steps = [Subpel::Integer, Subpel::Half, Subpel::Quarter];
    vary(&mut modes, &steps, |mode, subpel| mode.subpel = subpel);
    let metrics = [Metric::Sad, Metric::Haar, Metric::Satd];
    vary(&mut modes, &metrics, |mode, metric| mode.metric = metric);
    vary(&mut modes, &[false, true], |mode, on| mode.half_size = on);
    let shapes = [None, Some(Partitions::default())];
    vary(&mut modes, &shapes, |mode, shapes| mode.partitions = shapes);
    modes.retain(|mode| mode.validate().is_ok());
    modes
}

#[test]
fn every_valid_search_has_its_variants() {
    let methods = [
        SearchMethod::Diamond,
        SearchMethod::Exhaustive(SearchWindow::INTEL_2),
        SearchMethod::Exhaustive(SearchWindow::INTEL_16X12),
    ];
    let mut reached = Vec::new();
    for method in methods {
        let mut preset = SearchSettings::default();
        preset.method = method;
        for mode in modes_of(preset) {
            for frame in FRAMES {
                let scheduled = passes(frame, &mode);
                reached.extend(scheduled.iter().map(|pass| for_pass(pass, frame).0));
                reached.push(for_finish(&Finish::of(&mode), frame).0);
            }
        }
    }
    assert_listed(reached);
}
