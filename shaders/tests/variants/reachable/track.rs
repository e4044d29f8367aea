//! The tracker's variants, by window, number of points, method and round trip.

use mvflow_core::Size;
use mvflow_core::track::TrackSettings;
use mvflow_shaders::track::{FEW_POINTS, exposure, lucas_kanade};

use super::assert_listed;

#[test]
fn every_valid_window_has_its_variants() {
    let is_valid = |&[width, height]: &[u32; 2]| {
        let mut settings = TrackSettings::default();
        settings.window = Size::new(width, height);
        settings.validate().is_ok()
    };
    let sides = || 0..=2 * TrackSettings::MAX_WINDOW;
    let windows = sides().flat_map(|width| sides().map(move |height| [width, height]));
    assert_listed(windows.filter(is_valid).flat_map(|window| {
        [
            lucas_kanade(window, FEW_POINTS, false),
            lucas_kanade(window, FEW_POINTS, true),
            lucas_kanade(window, FEW_POINTS + 1, false),
            lucas_kanade(window, FEW_POINTS + 1, true),
            exposure(window),
        ]
    }));
}
