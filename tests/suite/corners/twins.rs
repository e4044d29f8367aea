//! The GPU against its twin where work is largest, ties are thickest, and at the other API levels.

use mvflow::gpu::{CornerPlan, Pyramid};
use mvflow::{CornerSettings, Error, PlaneBuf, Size};
use mvflow_tests::{
    AWKWARD_SIZES, assert_twins, board, cpu, flat, hard_pairs, load_pyramid, noise, read_buffer,
    recorder, submit,
};

use super::{settings, with_grid};

fn count(frame: &PlaneBuf, settings: CornerSettings) -> usize {
    let case = format!("corners, {}, {settings:?}", frame.size());
    assert_twins(&case, |context| {
        context.detect_corners(frame, &settings).unwrap()
    })
    .len()
}

/// Repeats every three pixels, so that every window has the same sums and every pixel ties.
fn all_tied(size: Size) -> PlaneBuf {
    PlaneBuf::from_fn(size, |x, y| if x % 3 == 0 && y % 3 == 0 { 255 } else { 0 }).unwrap()
}

#[test]
fn awkward_sizes_and_hard_frames() {
    let small = [
        Size::new(3, 3),
        Size::new(4, 5),
        Size::new(60, 26),
        Size::new(61, 27),
        Size::new(122, 66),
    ];
    for size in AWKWARD_SIZES.into_iter().chain(small) {
        for settings in [CornerSettings::default(), settings(100_000, 0.0, 0.0)] {
            for (_, _, frame) in hard_pairs(size) {
                count(&frame, settings);
            }
        }
    }
}

#[test]
fn massive_ties_at_every_distance() {
    let size = Size::new(403, 300);
    for frame in [board(size, 4, 0), all_tied(size)] {
        for distance in [0.0, 1.5, 3.0, 10.0, 150.0] {
            assert!(count(&frame, settings(1_000_000, 0.01, distance)) >= 4);
        }
        assert_eq!(
            count(&frame, with_grid(settings(1050, 0.01, 4.0), 7, 5)),
            1050
        );
    }
}

/// Each candidate waits for the one before it, through more than one dispatch of selection.
#[test]
fn the_longest_chains_of_ties() {
    assert!(
        count(
            &all_tied(Size::new(1030, 200)),
            settings(1_000_000, 0.01, 3.0)
        ) > 12_000
    );
}

#[test]
fn the_longest_sides() {
    for size in [Size::new(16_384, 9), Size::new(9, 16_384)] {
        for distance in [7.0, 5000.0] {
            assert!(
                count(
                    &noise(size, 5),
                    with_grid(settings(100_000, 0.0, distance), 64, 64)
                ) >= 2
            );
        }
    }
}

#[test]
fn an_8k_frame_gives_a_million_corners() {
    assert_eq!(
        count(
            &noise(Size::new(7680, 4320), 6),
            settings(1_000_000, 0.01, 2.0)
        ),
        1_000_000
    );
}

#[test]
fn a_stream_gives_what_single_calls_do() {
    let (size, settings) = (Size::new(131, 77), CornerSettings::default());
    let frames = [
        noise(size, 1),
        flat(size, 3),
        board(size, 5, 0),
        noise(size, 2),
        noise(size, 3),
    ];
    let streamed = assert_twins("corner stream", |context| {
        let mut stream = context.corner_stream(size, &settings).unwrap();
        let mut results: Vec<_> = frames
            .iter()
            .filter_map(|frame| stream.push(frame).unwrap())
            .collect();
        results.extend(std::iter::from_fn(|| stream.receive().unwrap()));
        results
    });
    assert_eq!(
        streamed,
        frames.map(|frame| cpu().detect_corners(&frame, &settings).unwrap())
    );
}

#[test]
fn a_recorded_plan_leaves_the_documented_layout() {
    let (size, settings) = (Size::new(132, 80), settings(200, 0.01, 6.0));
    let (frame, mask) = (noise(size, 7), board(size, 30, 0));
    let plan = CornerPlan::new(recorder(), size, &settings).unwrap();
    let [frame_pyramid, mask_pyramid] = [&frame, &mask].map(|plane| load_pyramid(plane, 0));
    submit(|encoder| {
        // The fuller result before must leave nothing behind.
        plan.record(encoder, &frame_pyramid, None).unwrap();
        plan.record(encoder, &frame_pyramid, Some(&mask_pyramid))
            .unwrap();
        let other = Pyramid::new(recorder(), Size::new(80, 132), 0).unwrap();
        assert!(matches!(
            plan.record(encoder, &other, None),
            Err(Error::SizeMismatch { .. })
        ));
        assert!(matches!(
            plan.record(encoder, &frame_pyramid, Some(&other)),
            Err(Error::SizeMismatch { .. })
        ));
    });

    let expected = cpu()
        .detect_corners_masked(&frame, &mask, &settings)
        .unwrap();
    let (words, slots) = (read_buffer::<u32>(plan.results()), plan.capacity());
    assert!((50..slots).contains(&expected.len()));
    assert_eq!(words[3 * slots] as usize, expected.len());
    for slot in 0..slots {
        let [x, y] = [words[2 * slot], words[2 * slot + 1]].map(f32::from_bits);
        let score = words[2 * slots + slot] as f32 / 18_727_200.0;
        match expected.get(slot) {
            Some(corner) => assert_eq!(
                (x, y, score),
                (corner.position.x, corner.position.y, corner.score)
            ),
            None => assert!(x.is_nan() && y.is_nan() && score == 0.0),
        }
    }
}
