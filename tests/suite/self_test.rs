//! The check that users run on their own adapters.

use mvflow::gpu::Recorder;
use mvflow_tests::gpu;

#[test]
fn the_adapter_under_test_passes() {
    let report = mvflow::self_test(gpu());
    assert!(report.passed(), "{report}");
    assert!(report.to_string().contains(&gpu().device().name));
}

#[test]
fn a_broken_device_fails_with_the_cause() {
    let recorder = pollster::block_on(Recorder::open(&Default::default())).unwrap();
    recorder.device().destroy();
    let report = mvflow::self_test(&recorder.context());
    assert!(!report.passed());
    assert!(
        report
            .to_string()
            .contains("FAILED  pyramid: the device was lost"),
        "{report}"
    );
}
