//! The VME back end through the public API, on hardware or on the model of `scripts/check-vme.sh`.

use mvflow::{
    Backend, BlockStreamSettings, Context, Direction, Error, MotionVector, SearchSettings,
    SearchWindow, Size, Subpel,
};
use mvflow_tests::conformance::check_block_search;
use mvflow_tests::{cpu, noise, scene};

fn vme() -> Context {
    Context::new(Backend::Vme).unwrap()
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn conforms() {
    check_block_search(&vme());
}

/// Tie order is open, but the least distortion in a window is the same for everyone.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn matches_as_well_as_the_cpu_around_any_predictors() {
    let size = Size::new(53, 38);
    let a = scene(size, |x, y| (x, y));
    let b = scene(size, |x, y| (0.9 * x + 2.0, 1.1 * y - 3.0));
    let mut random = fastrand::Rng::with_seed(1);
    let vme = vme();
    for window in [SearchWindow::INTEL_6, SearchWindow::new(-3..=4, 0..=8)] {
        let mut settings = SearchSettings::exhaustive(window);
        settings.subpel = Subpel::Integer;
        let predictors: Vec<_> = (0..settings.predictor_grid(size).area())
            .map(|_| MotionVector::new(random.i16(-40..40), random.i16(-40..40)))
            .collect();
        let [found, expected] = [&vme, cpu()].map(|context| {
            context
                .search_blocks_guided(&a, &b, &predictors, &settings)
                .unwrap()
        });
        assert_eq!(found.distortions(), expected.distortions(), "{window:?}");
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn a_stream_equals_blocking_calls_in_both_directions() {
    let (vme, size) = (vme(), Size::new(33, 20));
    let (a, b) = (noise(size, 1), noise(size, 2));
    let mut settings = BlockStreamSettings::new(SearchSettings::portable());
    settings.direction = Direction::Both;
    let mut stream = vme.block_stream(size, &settings).unwrap();
    let mut results: Vec<_> = [&a, &b]
        .iter()
        .filter_map(|&f| stream.push(f).unwrap())
        .collect();
    results.extend(std::iter::from_fn(|| stream.receive().unwrap()));
    assert_eq!(
        results[1].forward,
        Some(vme.search_blocks(&a, &b, &settings.search).unwrap())
    );
    assert_eq!(
        results[1].backward,
        Some(vme.search_blocks(&b, &a, &settings.search).unwrap())
    );
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn is_listed_and_refuses_the_default_settings_by_name() {
    let vme = vme();
    assert!(mvflow::devices().contains(vme.device()));
    let frame = noise(Size::new(16, 16), 1);
    let refusal = vme.search_blocks(&frame, &frame, &SearchSettings::default());
    assert!(
        matches!(&refusal, Err(Error::Unsupported { what, .. }) if what.contains("Diamond")),
        "{refusal:?}"
    );
}
