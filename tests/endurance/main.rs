//! Memory over a long stream. A binary of its own, so that no other test's allocations count.

use mvflow::{BlockStreamSettings, SearchSettings, SearchWindow, Size};
use mvflow_tests::{gpu, noise, recorder};

/// What Linux says that this process holds. A software adapter's memory is part of it.
fn resident_kilobytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this test needs Linux");
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))
        .unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

fn gpu_bytes() -> u64 {
    let report = recorder().device().generate_allocator_report();
    report
        .expect("this test needs Vulkan's allocator report")
        .total_allocated_bytes
}

#[test]
#[ignore = "slow, and needs Linux with Vulkan"]
fn a_hundred_thousand_frames_leave_memory_flat() {
    let size = Size::new(16, 16);
    let frames = [noise(size, 1), noise(size, 2)];
    // The search with the fewest dispatches, since they are what takes the time.
    let search = SearchSettings::exhaustive(SearchWindow::INTEL_2);
    let mut stream = gpu()
        .block_stream(size, &BlockStreamSettings::new(search))
        .unwrap();
    let mut last = None;
    let mut feed = |count: usize| {
        for frame in frames.iter().cycle().take(count) {
            last = stream.push(frame).unwrap();
        }
        (resident_kilobytes(), gpu_bytes())
    };
    let (host_before, gpu_before) = feed(2_000);
    let (host_after, gpu_after) = feed(98_000);
    println!("host {host_before} to {host_after} kB, GPU {gpu_before} to {gpu_after} bytes");
    assert_eq!(gpu_after, gpu_before);
    assert!(host_after < host_before + 1024);
    assert_eq!(last.unwrap().frame, 99_997);
}
