//! The check that users run on their own adapters.

use mvflow::gpu::Recorder;
use mvflow_tests::{cpu, gpu};

#[test]
fn the_adapter_under_test_passes_and_every_kernel_is_checked() {
    let report = mvflow::self_test(gpu());
    assert!(report.passed(), "{report}");
    let text = report.to_string();
    assert!(text.contains(&gpu().device().name));
    let lists = text
        .lines()
        .filter_map(|line| line.strip_suffix(')')?.rsplit_once('('));
    let checked: Vec<_> = lists.flat_map(|(_, kernels)| kernels.split(", ")).collect();
    for shader in mvflow_shaders::variants() {
        // That one ends every pass, and the engine checks its count each time.
        let is_checked = checked.contains(&shader.name) || shader.name == "count_pass";
        assert!(is_checked, "no check runs {}:\n{report}", shader.name);
    }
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

#[test]
fn the_cpu_is_not_compared_with_itself() {
    let report = mvflow::self_test(cpu());
    assert!(!report.passed());
    assert!(
        report.to_string().contains("nothing to compare"),
        "{report}"
    );
}
