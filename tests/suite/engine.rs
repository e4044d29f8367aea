//! Choosing an adapter, closing a stream, and staging frames that cross threads.

use mvflow::{Backend, Context, ContextOptions, Error, FrameFormat, Size};
use mvflow_tests::{Encoded, both, cpu, gpu, noise};

const SIZE: Size = Size::new(64, 48);

fn open(backend: Backend, adapter: &str) -> mvflow::Result<Context> {
    let mut options = ContextOptions::new(backend);
    options.adapter = Some(adapter.to_owned());
    Context::with_options(&options)
}

#[test]
fn an_adapter_is_chosen_by_a_part_of_its_name_and_never_replaced() {
    let name = &gpu().device().name;
    let chosen = open(Backend::Auto, &name[1..].to_uppercase()).unwrap();
    assert_eq!(&chosen.device().name, name);
    for backend in [Backend::Auto, Backend::Wgpu] {
        let refusal = open(backend, "abacus").unwrap_err();
        let message = refusal.to_string();
        assert!(matches!(refusal, Error::Unavailable { .. }));
        assert!(
            message.contains("abacus") && message.contains(name),
            "{message}"
        );
    }
    assert!(matches!(
        open(Backend::Cpu, name),
        Err(Error::InvalidValue {
            name: "the adapter",
            ..
        })
    ));
}

/// Listing touches every interface, whichever one is in use.
#[test]
fn threads_list_the_devices_at_the_same_time() {
    let expected = mvflow::devices();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..25).for_each(|_| assert_eq!(mvflow::devices(), expected)));
        }
    });
}

#[test]
fn a_finished_stream_takes_no_more_frames() {
    for context in both() {
        let mut stream = context.corner_stream(SIZE, &Default::default()).unwrap();
        stream.push(&noise(SIZE, 1)).unwrap();
        assert_eq!(stream.finish().unwrap().len(), 1);
        let refusal = stream.push(&noise(SIZE, 1)).unwrap_err();
        assert!(refusal.to_string().starts_with("the stream is closed"));
        assert_eq!(stream.finish(), Ok(Vec::new()));
    }
}

#[test]
fn staging_frames_are_filled_on_one_thread_and_recycled_by_another() {
    let frames: Vec<_> = (0..12)
        .map(|seed| Encoded::new(&noise(SIZE, seed), FrameFormat::I420))
        .collect();
    let expected: Vec<_> = (frames.iter())
        .map(|frame| {
            cpu()
                .detect_corners(&frame.grey, &Default::default())
                .unwrap()
        })
        .collect();
    let mut stream = gpu().corner_stream(SIZE, &Default::default()).unwrap();
    let (sender, filled) = std::sync::mpsc::sync_channel(3);
    let mut found = Vec::new();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for frame in &frames {
                // One that is dropped unused must not come back mapped twice.
                drop(frame.in_staging(gpu()));
                sender.send(frame.in_staging(gpu())).unwrap();
            }
        });
        found.extend(
            filled
                .iter()
                .filter_map(|frame| stream.push(frame).unwrap()),
        );
    });
    found.extend(stream.finish().unwrap());
    assert_eq!(found, expected);
}
