//! Flow against motion that is known.

use mvflow::{Flow, FlowSettings, PlaneBuf, Size};
use mvflow_tests::{cpu, flat, scene};

use super::{agreed, presets};

const SIZE: Size = Size::new(192, 144);

/// Each pixel's distance from `truth`.
fn errors(flow: &Flow, truth: impl Fn(u32, u32) -> [f32; 2]) -> Vec<f32> {
    let error = |(at, [dx, dy]): (u32, &[f32; 2])| {
        let [x, y] = truth(at % SIZE.width, at / SIZE.width);
        (dx - x).hypot(dy - y)
    };
    (0..).zip(flow.vectors()).map(error).collect()
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

fn is_in_square(x: u32, y: u32, left: u32) -> bool {
    (left..left + 56).contains(&x) && (44..100).contains(&y)
}

/// A square that moves 12 pixels to the right over a still background.
fn passing_square() -> [PlaneBuf; 2] {
    [60, 72].map(|left| {
        scene(SIZE, |x, y| match is_in_square(x as u32, y as u32, left) {
            true => (x - f64::from(left) + 900.0, y),
            false => (x, y),
        })
    })
}

#[test]
fn a_turn_with_a_zoom_is_followed_whatever_the_exposure() {
    let motion = |x: f64, y: f64| [6.3 + 0.02 * x - 0.03 * y, 0.03 * x + 0.02 * y - 7.0];
    let a = scene(SIZE, |x, y| (x + motion(x, y)[0], y + motion(x, y)[1]));
    let b = scene(SIZE, |x, y| (x, y));
    let dimmed = b.pixels().iter().map(|grey| grey / 2 + 20).collect();
    for b in [&b, &PlaneBuf::new(dimmed, SIZE).unwrap()] {
        for settings in presets() {
            let flow = cpu().flow(&a, b, &settings).unwrap();
            let truth = |x: u32, y: u32| motion(x.into(), y.into()).map(|part| part as f32);
            let error = mean(&errors(&flow, truth));
            assert!(error < 0.3, "{settings:?}: {error}");
        }
    }
}

#[test]
fn an_objects_edge_is_kept_and_what_it_covers_is_occluded() {
    let [a, b] = passing_square();
    let [flow, _] = agreed("square", &a, &b, &FlowSettings::accurate());
    let errors = errors(&flow, |x, y| {
        [12.0 * f32::from(is_in_square(x, y, 60)), 0.0]
    });
    let (mut covered, mut visible) = (Vec::new(), Vec::new());
    for (at, &occlusion) in (0..).zip(flow.occlusions()) {
        let (x, y) = (at % SIZE.width, at / SIZE.width);
        let is_covered = is_in_square(x, y, 72) && !is_in_square(x, y, 60);
        let group = if is_covered {
            &mut covered
        } else {
            &mut visible
        };
        group.push(f32::from(occlusion) / 255.0);
    }
    let wrong: Vec<_> = errors.iter().map(|&error| f32::from(error > 1.0)).collect();
    let shares = [mean(&wrong), mean(&covered), mean(&visible)];
    assert!(
        shares[0] < 0.04 && shares[1] > 0.6 && shares[2] < 0.03,
        "{shares:?}"
    );

    let mut ranked: Vec<_> = flow.confidences().iter().zip(&errors).collect();
    ranked.sort_by_key(|(confidence, _)| **confidence);
    let trusted: Vec<_> = ranked[ranked.len() / 2..]
        .iter()
        .map(|(_, error)| **error)
        .collect();
    assert!(mean(&trusted) < mean(&errors) / 4.0);
}

#[test]
fn still_and_flat_frames_have_no_flow() {
    for frame in [scene(SIZE, |x, y| (x, y)), flat(SIZE, 90)] {
        let flow = cpu()
            .flow(&frame, &frame, &FlowSettings::default())
            .unwrap();
        assert!(
            errors(&flow, |_, _| [0.0; 2])
                .iter()
                .all(|&error| error < 0.1)
        );
        assert!(flow.occlusions().iter().all(|&occlusion| occlusion == 0));
    }
}
