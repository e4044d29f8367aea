//! Memory over a long stream, and what is let go. A binary of its own, so that no other test's allocations count.

use std::sync::Mutex;

use mvflow::gpu::{Pyramid, wgpu};
use mvflow::{BlockStreamSettings, FrameFormat, SearchSettings, SearchWindow, Size};
use mvflow_tests::{Encoded, gpu, noise, recorder, submit};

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
    let _turn = TURN.lock();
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

/// The tests here measure the one device's memory, so they take turns.
static TURN: Mutex<()> = Mutex::new(());

fn settled_gpu_bytes() -> u64 {
    submit(|_| ());
    recorder()
        .device()
        .poll(wgpu::PollType::wait_indefinitely())
        .unwrap();
    gpu_bytes()
}

#[test]
#[ignore = "needs Vulkan"]
fn a_pyramid_keeps_none_of_the_callers_textures_or_buffers() {
    let _turn = TURN.lock();
    let size = Size::new(256, 256);
    let frame = Encoded::new(&noise(size, 1), FrameFormat::GREY);
    let pyramid = Pyramid::new(recorder(), size, 0).unwrap();
    let before = settled_gpu_bytes();
    for source in [
        frame.in_buffer(),
        frame.in_texture().unwrap(),
        frame.in_texture().unwrap(),
    ] {
        submit(|encoder| pyramid.record_frame(encoder, &source).unwrap());
    }
    assert!(settled_gpu_bytes() < before + size.area() as u64);
}

#[test]
#[ignore = "needs Vulkan"]
fn what_calls_leave_behind_is_freed_when_idle_or_on_request() {
    let _turn = TURN.lock();
    let (large, small) = (noise(Size::new(1024, 1024), 1), noise(Size::new(8, 8), 1));
    let (context, frame_bytes) = (recorder().context(), large.size().area() as u64);
    let detect = |frame| drop(context.detect_corners(frame, &Default::default()).unwrap());
    let before = settled_gpu_bytes();
    detect(&large);
    assert!(settled_gpu_bytes() > before + 4 * frame_bytes);
    (0..300).for_each(|_| detect(&small));
    assert!(settled_gpu_bytes() < before + frame_bytes);
    detect(&large);
    context.release_memory();
    assert!(settled_gpu_bytes() < before + 4096);
}
