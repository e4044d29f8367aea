//! The contexts under test. All tests share one device, and fail where there is none.

use std::fmt::Debug;
use std::sync::LazyLock;

use mvflow::gpu::wgpu::util::DeviceExt;
use mvflow::gpu::{Pyramid, Recorder, wgpu};
use mvflow::{Backend, Context, IntoFrame, PlaneBuf, Stream};

/// The recording level on the adapter under test.
pub fn recorder() -> &'static Recorder {
    static RECORDER: LazyLock<Recorder> = LazyLock::new(|| {
        let recorder = pollster::block_on(Recorder::open(&Default::default()));
        recorder.expect("the tests need an adapter; scripts/test.sh installs one")
    });
    &RECORDER
}

/// The wgpu back end, on the same device as [`recorder`].
pub fn gpu() -> &'static Context {
    static GPU: LazyLock<Context> = LazyLock::new(|| recorder().context());
    &GPU
}

/// The CPU back end: the twins.
pub fn cpu() -> &'static Context {
    static CPU: LazyLock<Context> = LazyLock::new(|| Context::new(Backend::Cpu).unwrap());
    &CPU
}

/// The CPU back end, then wgpu's.
pub fn both() -> [&'static Context; 2] {
    [cpu(), gpu()]
}

/// Runs `job` on both back ends and returns the one result. If they differ, saves both and fails.
#[track_caller]
pub fn assert_twins<T: Debug + PartialEq>(case: &str, job: impl Fn(&Context) -> T) -> T {
    let [twin, device] = both().map(job);
    if twin != device {
        let name: String = case
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .take(100)
            .collect();
        let stem = std::env::temp_dir().join(format!("mvflow-{}-{name}", std::process::id()));
        let [twin, device] = [("cpu.txt", twin), ("gpu.txt", device)].map(|(extension, result)| {
            let text = format!("{result:#?}");
            std::fs::write(stem.with_extension(extension), &text).unwrap();
            text
        });
        let first = twin
            .lines()
            .zip(device.lines())
            .enumerate()
            .find(|(_, (a, b))| a != b);
        panic!(
            "{case}: the GPU differs from its twin, first at {first:?}; see {}.*",
            stem.display()
        );
    }
    twin
}

/// Submits what `record` records.
pub fn submit(record: impl FnOnce(&mut wgpu::CommandEncoder)) {
    let device = recorder().device();
    let mut encoder = device.create_command_encoder(&Default::default());
    record(&mut encoder);
    recorder().queue().submit([encoder.finish()]);
}

/// A buffer that holds `values`.
pub fn buffer<T: bytemuck::Pod>(values: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    recorder()
        .device()
        .create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(values),
            usage,
        })
}

/// A storage buffer that holds `values`.
pub fn storage_buffer<T: bytemuck::Pod>(values: &[T]) -> wgpu::Buffer {
    buffer(
        values,
        wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
    )
}

/// A recording-level pyramid of `frame`.
pub fn load_pyramid(frame: &PlaneBuf, reductions: u32) -> Pyramid {
    let pyramid = Pyramid::new(recorder(), frame.size(), reductions).unwrap();
    let pixels = storage_buffer(frame.pixels());
    submit(|encoder| {
        pyramid
            .record_buffer(encoder, &pixels, 0, frame.size().width)
            .unwrap()
    });
    pyramid
}

/// The whole of a buffer, once everything submitted has run.
pub fn read_buffer<T: bytemuck::Pod>(buffer: &wgpu::Buffer) -> Vec<T> {
    let device = recorder().device();
    let copy = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: buffer.size(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None));
    let (sender, mapped) = std::sync::mpsc::channel();
    copy.map_async(wgpu::MapMode::Read, .., move |outcome| {
        sender.send(outcome).unwrap()
    });
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    let bytes = copy.get_mapped_range(..).unwrap();
    bytes
        .chunks_exact(size_of::<T>())
        .map(bytemuck::pod_read_unaligned)
        .collect()
}

/// Every result of `stream` on `frames`.
pub fn play<'a, T, F: IntoFrame<'a>>(
    mut stream: Stream<T>,
    frames: impl IntoIterator<Item = F>,
) -> Vec<T> {
    let (mut results, mut pushed) = (Vec::new(), 0);
    for frame in frames {
        results.extend(stream.push(frame).unwrap());
        pushed += 1;
    }
    results.extend(stream.finish().unwrap());
    assert_eq!(results.len(), pushed);
    results
}
