//! The GPU against its twin where work is largest, ties are thickest, and at the other API levels.

use mvflow::gpu::{CornerPlan, Pyramid};
use mvflow::{CornerSettings, Error, PlaneBuf, Size, TrackStreamSettings};
use mvflow_tests::{
    AWKWARD_SIZES, assert_twins, board, cpu, flat, hard_pairs, load_pyramid, noise, play,
    read_buffer, recorder, scene, submit,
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
        Size::new(60, 22),
        Size::new(61, 23),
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

/// The right edge at every place in a word and around the end of a tile. The best score, which sets
/// the threshold, is often on an edge.
#[test]
fn edges_are_mirrored_at_every_width() {
    for width in (3..10).chain(57..66) {
        let frame = noise(Size::new(width, 7 + width % 2), width.into());
        for quality in [0.0, 0.5] {
            count(&frame, settings(100, quality, 0.0));
        }
    }
}

/// Frames this large are scored in taller tiles. These end on a tile's edge, and just past one.
#[test]
fn edges_of_tall_tiles() {
    for size in [Size::new(900, 594), Size::new(903, 597)] {
        count(&noise(size, 1), settings(100_000, 0.0, 0.0));
    }
}

fn one_a_cell(max_corners: usize, columns: u32, rows: u32) -> CornerSettings {
    let mut settings = with_grid(settings(max_corners, 0.01, 0.0), columns, rows);
    settings.cell_quota = Some(1);
    settings
}

/// Most of these grids cut through 2x2 squares, and some have cells with no pixels.
#[test]
fn the_best_of_each_cell() {
    let odd = Size::new(203, 131);
    for size in [Size::new(1, 1), Size::new(3, 3), Size::new(33, 7), odd] {
        for frame in [
            noise(size, 1),
            board(size, 4, 0),
            all_tied(size),
            flat(size, 9),
        ] {
            for (max_corners, columns, rows) in [(20, 1, 1), (20, 7, 5), (50, 7, 5), (5000, 64, 32)]
            {
                count(&frame, one_a_cell(max_corners, columns, rows));
            }
        }
    }
    assert_eq!(count(&all_tied(odd), one_a_cell(4000, 64, 64)), 4000);
    assert_eq!(count(&all_tied(odd), one_a_cell(5000, 7, 5)), 35);
    assert_eq!(
        count(&noise(Size::new(16_384, 9), 2), one_a_cell(9, 2, 1)),
        2
    );
}

#[test]
fn the_best_of_each_cell_within_a_mask_and_a_margin() {
    let size = Size::new(203, 131);
    let (mask, mut settings) = (board(size, 23, 0), one_a_cell(1000, 19, 11));
    (settings.margin, settings.quality) = (13, 0.3);
    for frame in [noise(size, 3), all_tied(size), noise(size, 4)] {
        let corners = assert_twins("masked cells", |context| {
            context
                .detect_corners_masked(&frame, &mask, &settings)
                .unwrap()
        });
        assert!((40..19 * 11).contains(&corners.len()));
    }
}

/// Points drift into each other's cells and out of the frame, which frees cells for new corners.
#[test]
fn the_best_of_each_cell_beside_live_points() {
    let size = Size::new(203, 131);
    let frames = [0.0, 3.0, 6.0, 9.0].map(|shift| scene(size, |x, y| (x + shift, y - shift / 2.0)));
    for (max_corners, columns, rows) in [(60, 13, 9), (1000, 13, 9), (4096, 64, 64)] {
        let mut settings = TrackStreamSettings::classic();
        settings.corners = one_a_cell(max_corners, columns, rows);
        let results = assert_twins("cells in a video", |context| {
            play(context.track_stream(size, &settings).unwrap(), &frames)
        });
        let mut later_points = results[1..].iter().flat_map(|result| &result.tracks);
        assert!(later_points.any(|point| point.age == 0));
    }
}

#[test]
fn a_grid_of_one_cell_keeps_its_quota() {
    let mut settings = with_grid(CornerSettings::default(), 1, 1);
    settings.cell_quota = Some(5);
    assert_eq!(count(&noise(Size::new(131, 77), 1), settings), 5);
}

/// The results fill up within the candidates that are decided in parallel, or after them, or never.
#[test]
fn selection_carries_on_from_the_settled_candidates() {
    let frame = noise(Size::new(403, 300), 8);
    for distance in [0.0, 4.0, 10.0, 60.0] {
        for max_corners in [200, 3840, 3841] {
            count(&frame, settings(max_corners, 0.01, distance));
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
        play(context.corner_stream(size, &settings).unwrap(), &frames)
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
