//! The variants of the true-motion search, by the stages that settings schedule.

use mvflow_core::motion::schedule::{Effort, stages};
use mvflow_core::search::SearchSettings;
use mvflow_shaders::motion::propagate;

use super::assert_listed;
use super::search::{FRAMES, modes_of};

#[test]
fn every_valid_search_has_its_variants() {
    let modes = modes_of(SearchSettings::motion());
    let stages =
        (modes.iter()).flat_map(|mode| FRAMES.map(|frame| stages(frame, mode, Effort::Blocks)));
    assert_listed(stages.flatten().map(|stage| propagate(stage.window())));
}
