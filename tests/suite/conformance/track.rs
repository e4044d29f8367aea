use mvflow::gpu::{self, TrackPlan, VideoTrackPlan};
use mvflow::{Context, IntoFrame, Point, Result, Size, TrackSettings, TrackStreamSettings};
use mvflow_tests::{read_buffer, recorder, storage_buffer, submit};

use super::{Job, check, second_result};

const POINTS: [Point; 3] = [
    Point::new(12.0, 14.0),
    Point::new(30.5, 20.25),
    Point::new(22.0, 25.0),
];

struct Tracking<const IS_ROBUST: bool>;

impl<const IS_ROBUST: bool> Tracking<IS_ROBUST> {
    fn settings() -> TrackStreamSettings {
        let mut settings = TrackStreamSettings::default();
        settings.track = if IS_ROBUST {
            TrackSettings::robust()
        } else {
            TrackSettings::classic()
        };
        settings.top_up = false;
        settings
    }
}

/// The positions that begin records of `words` words, after a header of `header` words.
fn read_positions(buffer: &gpu::wgpu::Buffer, header: usize, words: usize) -> Vec<Point> {
    let values = read_buffer::<f32>(buffer);
    let records = values[header..].chunks(words).take(POINTS.len());
    records
        .map(|record| Point::new(record[0], record[1]))
        .collect()
}

impl<const IS_ROBUST: bool> Job for Tracking<IS_ROBUST> {
    type Answer = Vec<Point>;

    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        _: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Vec<Point>> {
        let tracks = on.track_points(frame(0), frame(1), &POINTS, &Self::settings().track)?;
        assert!(tracks.iter().any(|track| track.is_tracked()));
        Ok(tracks.iter().map(|track| track.position).collect())
    }

    fn stream<'a, F: IntoFrame<'a>>(
        on: &Context,
        size: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Option<Vec<Point>>> {
        let found = second_result(
            on.track_stream_from(size, &POINTS, &Self::settings())?,
            frame,
        )?;
        Ok(Some(
            found.tracks.iter().map(|track| track.position).collect(),
        ))
    }

    fn record([first, second]: &[gpu::Pyramid; 2]) -> Result<Vec<Point>> {
        let (size, settings) = (first.size(), Self::settings());
        let pair = TrackPlan::new(recorder(), size, POINTS.len(), &settings.track)?;
        let video = VideoTrackPlan::starting_from(recorder(), size, &POINTS, &settings)?;
        submit(|encoder| {
            pair.record(
                encoder,
                first,
                second,
                &storage_buffer(&POINTS),
                POINTS.len(),
            )
            .unwrap();
            video.record(encoder, None, first).unwrap();
            video.record(encoder, Some(first), second).unwrap();
        });
        let positions = read_positions(pair.results(), 0, 4);
        assert_eq!(read_positions(video.results(), 4, 8), positions);
        Ok(positions)
    }
}

#[test]
fn classic() {
    check::<Tracking<false>>();
}

#[test]
fn robust() {
    check::<Tracking<true>>();
}
