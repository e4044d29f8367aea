//! Interpolated frames against the true ones.

use mvflow::{FrameBuf, PlaneBuf};
use mvflow_tests::{assert_twins, cpu, play};

use super::{GREY, SIZE, distance, view};

fn doubled(frames: &[PlaneBuf]) -> Vec<FrameBuf> {
    let results = assert_twins("doubled", |on| {
        play(
            on.interpolation_stream(SIZE, GREY, &Default::default())
                .unwrap(),
            frames,
        )
    });
    results
        .into_iter()
        .flat_map(|result| result.pictures)
        .collect()
}

#[test]
fn a_speeding_pan_is_followed_to_the_edges_and_the_originals_pass() {
    let at = |half: u32| view(0, f64::from(half * half) / 2.0, f64::from(half));
    let made = doubled(&[0, 2, 4, 6, 8].map(at));
    assert_eq!(made.len(), 9);
    for (half, frame) in (0..).zip(&made) {
        let error = distance(frame.bytes(), &at(half), 0);
        assert!(error <= 3.0 * f64::from(half % 2), "{half}: {error}");
    }
}

#[test]
fn a_cut_is_held_and_each_shot_is_made_as_it_would_be_alone() {
    let shots = [0, 1].map(|shot| [0.0, 3.0, 7.0].map(|dx| view(shot, dx, 0.0)));
    let (made, alone) = (
        doubled(shots.as_flattened()),
        shots.each_ref().map(|shot| doubled(shot)),
    );
    assert_eq!(made, [&alone[0][..], &alone[0][4..], &alone[1]].concat());
}

#[test]
fn a_still_caption_over_a_pan_stays_whole() {
    let is_caption = |x: u32, y: u32| (40..120).contains(&x) && (50..62).contains(&y);
    let caption = mvflow_tests::board(SIZE, 3, 0);
    let frames = [0.0, 9.0].map(|dx| {
        let behind = view(0, dx, 0.0);
        let pixel = |x, y| {
            (if is_caption(x, y) { &caption } else { &behind })
                .as_plane()
                .row(y)[x as usize]
        };
        PlaneBuf::from_fn(SIZE, pixel).unwrap()
    });
    let middle = 56 * SIZE.width as usize + 50..56 * SIZE.width as usize + 110;
    let made = &doubled(&frames)[1];
    let errors = middle.map(|at| made.bytes()[at].abs_diff(caption.pixels()[at]));
    assert!(errors.max().unwrap() < 24);
}

#[test]
fn any_phases_are_made_and_impossible_ones_change_nothing() {
    let mut stream = cpu()
        .interpolation_stream(SIZE, GREY, &Default::default())
        .unwrap();
    stream.push(&view(0, 0.0, 0.0)).unwrap();
    let next = view(0, 10.0, 0.0);
    for phases in [&[0.0][..], &[1.1], &[f64::NAN], &[0.5; 65]] {
        assert!(
            stream
                .push_phases(&next, phases)
                .unwrap_err()
                .to_string()
                .contains("phase")
        );
    }
    stream.push_phases(&next, &[0.1, 0.8]).unwrap();
    stream.push_phases(&next, &[]).unwrap();
    stream.push_phases(&view(1, 0.0, 0.0), &[1e-9]).unwrap();
    let results = stream.finish().unwrap();
    let counts: Vec<_> = results.iter().map(|result| result.pictures.len()).collect();
    assert_eq!((counts, results[3].cut), (vec![1, 2, 0, 1], true));
    // The pan stops dead, so it is taken to slow down on the way.
    for (picture, places) in results[1]
        .pictures
        .iter()
        .zip([[1.0, 1.5, 2.0], [8.0, 8.5, 9.0]])
    {
        assert!(
            places
                .iter()
                .any(|&dx| distance(picture.bytes(), &view(0, dx, 0.0), 12) < 2.0)
        );
    }
}
