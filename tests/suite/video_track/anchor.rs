//! Anchoring: against known warps, through what spoils a match, and against its twin.

use mvflow::{FrameTracks, PlaneBuf, Point, Size, TrackStreamSettings, VideoTrack};
use mvflow_tests::{AWKWARD_SIZES, assert_twins, board, cpu, hard_pairs, noise, scene};

use super::{SIZE, alive, distance, keeping, open, pan, run, without_top_up};

const CENTRE: (f64, f64) = (100.0, 76.0);

fn anchored(mut settings: TrackStreamSettings) -> TrackStreamSettings {
    settings.anchor = true;
    settings
}

/// The picture turned by `angle` and enlarged by `scale` about the centre, under a gain and an offset.
fn turned(angle: f64, scale: f64, gain: f64) -> PlaneBuf {
    let (sin, cos) = angle.sin_cos();
    let frame = scene(SIZE, |x, y| {
        let (x, y) = ((x - CENTRE.0) / scale, (y - CENTRE.1) / scale);
        (cos * x + sin * y, cos * y - sin * x)
    });
    let expose = |&grey: &u8| (f64::from(grey) * gain + 40.0 * (1.0 - gain)).round() as u8;
    PlaneBuf::new(frame.pixels().iter().map(expose).collect(), SIZE).unwrap()
}

/// `frame` with even noise of up to 128 / `divisor` greys.
fn grainy(frame: &PlaneBuf, divisor: i8) -> PlaneBuf {
    let grain = noise(SIZE, 1);
    let spoil = |(&grey, &grain): (&u8, &u8)| grey.saturating_add_signed((grain as i8) / divisor);
    let pixels = frame.pixels().iter().zip(grain.pixels()).map(spoil);
    PlaneBuf::new(pixels.collect(), SIZE).unwrap()
}

/// The tracker takes no step, so only the anchor can move a point.
fn anchors_alone() -> TrackStreamSettings {
    let mut settings = anchored(TrackStreamSettings::classic());
    settings.track.iterations = 0;
    settings
}

fn points_near_the_centre() -> Vec<Point> {
    let place = |n: u8| {
        Point::new(
            76.3 + 12.0 * f32::from(n % 5),
            57.6 + 12.0 * f32::from(n / 5),
        )
    };
    (0..20).map(place).collect()
}

fn follow(frames: &[PlaneBuf], settings: TrackStreamSettings) -> Vec<FrameTracks> {
    let (points, settings) = (points_near_the_centre(), without_top_up(settings));
    run(open(cpu(), SIZE, Some(&points), &settings), frames, &[])
}

#[test]
fn points_do_not_creep_under_roll_zoom_and_a_fade_and_report_the_warp() {
    let (angle, scale) = (0.7_f64, 1.4_f64);
    let times = (0..=50).map(|step| f64::from(step) / 50.0);
    let frames: Vec<_> = times
        .map(|t| turned(angle * t, scale.powf(t), 0.7_f64.powf(t)))
        .collect();
    let (c, s) = ((scale * angle.cos()) as f32, (scale * angle.sin()) as f32);
    let miss = |point: &VideoTrack| {
        let start = points_near_the_centre()[point.id as usize];
        let (x, y) = (start.x - CENTRE.0 as f32, start.y - CENTRE.1 as f32);
        let truth = Point::new(
            CENTRE.0 as f32 + c * x - s * y,
            CENTRE.1 as f32 + s * x + c * y,
        );
        distance(point.position, truth)
    };
    let plain = alive(&follow(&frames, TrackStreamSettings::classic())[50]);
    assert!(plain.iter().filter(|point| miss(point) > 0.5).count() > 10);

    for preset in [
        TrackStreamSettings::classic(),
        TrackStreamSettings::robust(),
    ] {
        let last = alive(&follow(&frames, anchored(preset))[50]);
        assert_eq!(last.len(), 20);
        for point in &last {
            let found = point.anchor.unwrap();
            assert!(miss(point) < 0.12, "{} px: {point:?}", miss(point));
            assert!(
                found.is_matched && found.age == 50 && found.correlation > 0.98,
                "{point:?}"
            );
            let entries = found.warp.as_flattened().iter().zip([c, -s, s, c]);
            assert!(
                entries
                    .into_iter()
                    .all(|(found, truth)| (found - truth).abs() < 0.05),
                "{point:?}"
            );
        }
    }
}

#[test]
fn a_new_anchor_is_taken_at_twofold_stretch() {
    let frames: Vec<_> = (0..24)
        .map(|step| turned(0.0, 1.035_f64.powi(step), 1.0))
        .collect();
    let last = alive(&follow(&frames, anchored(TrackStreamSettings::classic()))[23]);
    assert!(last.len() >= 15);
    // The scale passes 2 in frame 21, give or take one for the warp's error.
    let is_renewed = |point: &VideoTrack| (1..=4).contains(&point.anchor.unwrap().age);
    assert!(
        last.iter()
            .all(|point| point.age == 23 && is_renewed(point)),
        "{last:?}"
    );
}

#[test]
fn an_anchor_outlasts_four_misses_but_not_five() {
    let clean = turned(0.0, 1.0, 1.0);
    let spoiled = grainy(&clean, 2);
    for (misses, then, age) in [(4, &clean, 5), (5, &spoiled, 1)] {
        let mut frames = vec![clean.clone()];
        frames.extend(vec![spoiled.clone(); misses]);
        frames.push(then.clone());
        let results = follow(&frames, anchors_alone());
        for (point, start) in results[misses].tracks.iter().zip(points_near_the_centre()) {
            let found = point.anchor.unwrap();
            assert!(!found.is_matched && found.correlation < 0.9, "{point:?}");
            assert!(distance(point.position, start) < 0.001);
        }
        for point in &results[misses + 1].tracks {
            assert_eq!(
                point.anchor.map(|found| (found.is_matched, found.age)),
                Some((true, age))
            );
        }
    }
}

#[test]
fn a_clean_fit_moves_its_point_at_once_and_a_noisy_one_by_degrees() {
    let shifted = |shift: f64| scene(SIZE, |x, y| (x - shift, y));
    let mean_move = |frame: PlaneBuf, repeats: usize| {
        let mut frames = vec![shifted(0.0)];
        frames.extend(vec![frame; repeats]);
        let results = follow(&frames, anchors_alone());
        let moves: Vec<_> = (results[repeats].tracks.iter().zip(points_near_the_centre()))
            .filter(|(point, _)| point.anchor.unwrap().is_matched)
            .map(|(point, start)| point.position.x - start.x)
            .collect();
        assert!(moves.len() >= 15, "{moves:?}");
        moves.iter().sum::<f32>() / moves.len() as f32
    };
    let noisy = |shift: f64| grainy(&shifted(shift), 10);
    for (case, moved, expected) in [
        ("clean", mean_move(shifted(0.4), 1), 0.3..0.42),
        ("noisy", mean_move(noisy(0.4), 1), 0.01..0.15),
        ("noisy, in the end", mean_move(noisy(0.4), 40), 0.33..0.47),
        ("to within half a pixel", mean_move(noisy(1.1), 1), 0.5..0.7),
    ] {
        assert!(expected.contains(&moved), "{case}: {moved} px");
    }
}

#[test]
fn a_point_by_the_edge_gets_its_anchor_once_it_has_moved_in() {
    let settings = without_top_up(anchored(TrackStreamSettings::classic()));
    let results = assert_twins("anchor by the edge", |context| {
        run(
            open(context, SIZE, Some(&[Point::new(3.0, 70.0)]), &settings),
            &pan(5, 2.0, 0.0),
            &[],
        )
    });
    let ages = results
        .iter()
        .map(|result| result.tracks[0].anchor.map(|found| found.age));
    assert!(ages.eq([None, None, None, Some(1), Some(2)]));
}

/// Unrelated frames strain every sum and every division; a fast zoom spends anchors and loses points.
#[test]
fn hard_videos_equal_the_twin() {
    let mut settings = anchored(keeping(24, TrackStreamSettings::classic()));
    (settings.corners.min_distance, settings.track.max_level) = (3.0, 1);
    settings.track.iterations = 3;
    let size = Size::new(67, 50);
    let mut hard: Vec<_> = (hard_pairs(size).into_iter().skip(1))
        .flat_map(|(_, a, b)| [a, b])
        .collect();
    hard.extend([
        board(size, 1, 0),
        board(size, 2, 1),
        board(size, 9, 0),
        board(size, 9, 1),
    ]);
    let zoom = (0..10).map(|step| turned(0.03 * f64::from(step), 1.1_f64.powi(step), 1.0));
    let small = AWKWARD_SIZES[..7]
        .iter()
        .map(|&size| vec![noise(size, 1); 2]);
    for frames in [hard, zoom.collect()].into_iter().chain(small) {
        let size = frames[0].size();
        assert_twins(&format!("anchors, {size}"), |context| {
            run(open(context, size, None, &settings), &frames, &[])
        });
    }
}
