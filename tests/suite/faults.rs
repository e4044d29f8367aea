//! Devices that fail, streams that are misused, and threads that share a device.

use mvflow::gpu::{DeviceOptions, Recorder, wgpu};
use mvflow::{
    BlockStreamSettings, Context, CornerSettings, Error, FrameBlocks, Image, PlaneBuf, Point,
    PyramidSettings, SearchSettings, Size, Stream, TrackSettings,
};
use mvflow_tests::{both, cpu, gpu, scene};

const SIZE: Size = Size::new(96, 64);

/// A device that no other test uses.
fn own_device(options: &DeviceOptions) -> Recorder {
    pollster::block_on(Recorder::open(options)).unwrap()
}

/// Each frame moves differently from the one before, so that a stale result shows.
fn frame(number: u32) -> PlaneBuf {
    scene(SIZE, |x, y| (x - f64::from(number * number) / 2.0, y))
}

fn open_stream(context: &Context, size: Size) -> Stream<FrameBlocks> {
    context
        .block_stream(size, &BlockStreamSettings::default())
        .unwrap()
}

fn drain(stream: &mut Stream<FrameBlocks>, frames: u32) -> Vec<FrameBlocks> {
    let mut results: Vec<_> = (0..frames)
        .filter_map(|number| stream.push(&frame(number)).unwrap())
        .collect();
    results.extend(std::iter::from_fn(|| stream.receive().unwrap()));
    results
}

fn expected(frames: u32) -> Vec<FrameBlocks> {
    drain(&mut open_stream(cpu(), SIZE), frames)
}

#[test]
fn a_stream_holds_two_frames_and_gives_results_in_order_by_every_route() {
    for context in both() {
        let mut stream = open_stream(context, SIZE);
        assert_eq!(stream.receive(), Ok(None));
        let pushed = [0, 1, 2, 3].map(|number| stream.push(&frame(number)).unwrap());
        assert!(pushed[..2].iter().all(Option::is_none) && stream.is_full());
        let mut results: Vec<_> = pushed.into_iter().flatten().collect();
        results.extend(pollster::block_on(stream.receive_async()).unwrap());
        results.extend(
            std::iter::repeat_with(|| stream.try_receive().unwrap())
                .flatten()
                .next(),
        );
        assert_eq!((results, stream.in_flight()), (expected(4), 0));
    }
}

#[test]
fn a_refused_frame_leaves_a_stream_as_it_was() {
    for context in both() {
        let mut stream = open_stream(context, SIZE);
        let refused = stream.push(&mvflow_tests::flat(Size::new(95, 64), 0));
        assert_eq!(
            refused.unwrap_err().to_string(),
            "the frame is 95x64, but must be 96x64"
        );
        assert_eq!(drain(&mut stream, 4), expected(4));
    }
}

#[test]
fn dropping_a_stream_with_frames_in_flight_harms_nothing() {
    for frames in 0..4 {
        let mut stream = open_stream(gpu(), SIZE);
        (0..frames).for_each(|number| drop(stream.push(&frame(number)).unwrap()));
    }
    assert_eq!(drain(&mut open_stream(gpu(), SIZE), 4), expected(4));
}

#[test]
fn a_destroyed_device_gives_errors_and_never_a_stale_result() {
    let recorder = own_device(&DeviceOptions::default());
    let context = recorder.context();
    let search =
        |context: &Context| context.search_blocks(&frame(1), &frame(2), &SearchSettings::default());
    let before = search(&context).unwrap();
    let mut stream = open_stream(&context, SIZE);
    let mut results: Vec<_> = (0..3)
        .filter_map(|number| stream.push(&frame(number)).unwrap())
        .collect();
    recorder.device().destroy();

    let failure = (3..8).find_map(|number| {
        stream
            .push(&frame(number))
            .map(|result| results.extend(result))
            .err()
    });
    assert!(matches!(failure, Some(Error::DeviceLost(_))), "{failure:?}");
    assert_eq!(stream.receive().err(), failure);
    assert!(results.len() <= 3 && expected(3).starts_with(&results));
    for _ in 0..2 {
        assert!(matches!(search(&context), Err(Error::DeviceLost(_))));
    }
    let corners = context.detect_corners(&frame(0), &CornerSettings::default());
    assert!(matches!(corners, Err(Error::DeviceLost(_))), "{corners:?}");

    assert_eq!(
        search(&own_device(&DeviceOptions::default()).context()),
        Ok(before)
    );
}

#[test]
fn a_buffer_past_the_devices_limit_is_refused_and_the_context_lives_on() {
    let mut options = DeviceOptions::default();
    options.baseline = true;
    let context = own_device(&options).context();
    // Never read, so these 160 MB are never more than an address range.
    let samples = vec![0.0_f32; 4000 * 2500 * 4];
    let reduce = |size| {
        context.reduce(
            Image::new(&samples, size, 4).unwrap(),
            &PyramidSettings::default(),
        )
    };
    let refusal = reduce(Size::new(4000, 2500)).unwrap_err();
    assert!(
        matches!(&refusal, Error::OutOfMemory(why) if why.contains("160000000")),
        "{refusal}"
    );
    assert_eq!(reduce(Size::new(2, 2)).unwrap()[0].samples(), [0.0; 4]);
}

#[test]
fn a_pyramid_from_another_context_is_refused() {
    let pyramid = gpu().pyramid(&frame(0)).unwrap();
    for other in [cpu(), &mvflow_tests::recorder().context()] {
        let refusal = other.reduce_frame(&pyramid, 1).unwrap_err();
        assert!(matches!(
            refusal,
            Error::InvalidValue {
                name: "the pyramid",
                ..
            }
        ));
    }
}

#[test]
fn eight_threads_on_one_device_each_get_their_solo_result() {
    let points = [Point::new(30.0, 30.0), Point::new(55.5, 40.25)];
    let work = |context: &Context, shared: &mvflow::Pyramid, thread: u32| {
        let own = frame(thread % 4 + 1);
        (
            context
                .search_blocks(shared, &own, &SearchSettings::default())
                .unwrap(),
            context
                .track_points(shared, &own, &points, &TrackSettings::default())
                .unwrap(),
            drain(&mut open_stream(context, SIZE), thread % 3 + 2),
        )
    };
    let [solo, shared] = both().map(|context| context.pyramid(&frame(0)).unwrap());
    if mvflow_tests::recorder().device().adapter_info().backend == wgpu::Backend::Gl {
        // Compiling there can hold wgpu's one context for longer than other threads will wait.
        work(gpu(), &shared, 0);
    }
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let (shared, expected) = (&shared, work(cpu(), &solo, thread));
            scope.spawn(move || {
                (0..5).for_each(|_| assert_eq!(work(gpu(), shared, thread), expected))
            });
        }
    });
}
