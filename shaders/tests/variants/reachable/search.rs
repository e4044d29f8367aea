//! The variants of diamond and exhaustive search, by the passes that settings schedule.

use mvflow_core::Size;
use mvflow_core::search::schedule::{Kernel, Pass, QUADRANT_WINDOW, passes};
use mvflow_core::search::{
    BlockSize, Metric, Partitions, SearchMethod, SearchSettings, SearchWindow, Subpel,
};
use mvflow_shaders::Shader;
use mvflow_shaders::search::{self as shaders, SMALL_WINDOW};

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
    let blocks = [BlockSize::B4, BlockSize::B8, BlockSize::B16];
    vary(&mut modes, &blocks, |mode, block| mode.block = block);
    let steps = [Subpel::Integer, Subpel::Half, Subpel::Quarter];
    vary(&mut modes, &steps, |mode, subpel| mode.subpel = subpel);
    let metrics = [Metric::Sad, Metric::Haar];
    vary(&mut modes, &metrics, |mode, metric| mode.metric = metric);
    vary(&mut modes, &[false, true], |mode, on| mode.half_size = on);
    let shapes = [None, Some(Partitions::default())];
    vary(&mut modes, &shapes, |mode, shapes| mode.partitions = shapes);
    modes.retain(|mode| mode.validate().is_ok());
    modes
}

fn shader_metric(metric: Metric) -> shaders::Metric {
    match metric {
        Metric::Sad => shaders::Metric::Sad,
        Metric::Haar => shaders::Metric::Haar,
        other => panic!("{other:?} has no shader"),
    }
}

fn shader_of(Pass { kernel, layer, .. }: Pass) -> Shader {
    let metric = shader_metric(layer.metric);
    let is_small =
        |window: SearchWindow| window.x().count().max(window.y().count()) <= SMALL_WINDOW as usize;
    match kernel {
        Kernel::Diamond { .. } => shaders::diamond(metric, layer.side),
        Kernel::Exhaustive(window) => shaders::exhaustive(metric, layer.side, is_small(window)),
        Kernel::Partition(_, window) => {
            shaders::partition(metric, is_small(window.unwrap_or(QUADRANT_WINDOW)))
        }
    }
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
            let scheduled = FRAMES.into_iter().flat_map(|frame| passes(frame, &mode));
            reached.extend(scheduled.map(shader_of));
            let metric = shader_metric(mode.metric);
            reached.push(shaders::refine(metric, mode.subpel.step()));
        }
    }
    assert_listed(reached);
}
