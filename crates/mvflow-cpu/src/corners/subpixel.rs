//! Moving a corner to its sub-pixel place.
//!
//! Near a corner, every gradient is at right angles to the line from the corner to its pixel. The
//! place that fits this best solves a 2x2 system. The window is then centred there, and the system
//! solved again, until it stays.

use mvflow_core::subpixel::SubpixelRules;
use mvflow_core::track::fixed::{ONE, SAMPLE_FRACTION_BITS};
use mvflow_core::{Plane, Point};
use rayon::prelude::*;

use crate::track::{Pair, Template, Tensor, grey_at, is_usable};

/// The sub-pixel place of each of `points`.
pub fn refine(frame: Plane, points: &[Point], rules: &SubpixelRules) -> Vec<Point> {
    let place = |&point: &Point| place_of(frame, None, 0, rules, point).unwrap_or(point);
    points.par_iter().map(place).collect()
}

/// The place of the corner near `point`, unless the search ends outside its first window, the frame
/// or the mask, or within `margin` pixels of the edge.
pub(super) fn place_of(
    frame: Plane,
    mask: Option<Plane>,
    margin: u32,
    rules: &SubpixelRules,
    point: Point,
) -> Option<Point> {
    let size = frame.size();
    let start = Pair::from_point(point).filter(|start| start.is_inside(size))?;
    let mut corner = start;
    for _ in 0..rules.iterations {
        let centre = corner.rounded(SAMPLE_FRACTION_BITS);
        let Some(step) = step_from(frame, rules, centre) else {
            break;
        };
        corner = centre + step;
        if step.length_squared() <= rules.settled_squared || !corner.is_inside(size) {
            break;
        }
    }
    let moved = corner - start;
    let is_kept = moved != Pair::default()
        && moved.x.unsigned_abs() <= rules.radius.width * ONE as u32
        && moved.y.unsigned_abs() <= rules.radius.height * ONE as u32
        && corner.is_inside(size)
        && is_usable(corner, size, margin, mask);
    is_kept.then(|| corner.to_point())
}

/// From `centre` to the place that fits the window around it. `None` if its system is singular.
fn step_from(frame: Plane, rules: &SubpixelRules, centre: Pair) -> Option<Pair> {
    let radius = Pair::new(rules.radius.width as i32, rules.radius.height as i32);
    // Gradients need one sample around the window.
    let rim = radius.map(|radius| radius + 1);
    let greys: Vec<_> = (-rim.y..=rim.y)
        .flat_map(|y| (-rim.x..=rim.x).map(move |x| Pair::new(x * ONE, y * ONE)))
        .map(|offset| grey_at(frame, centre + offset))
        .collect();
    let grey = |x: i32, y: i32| greys[((y + rim.y) * (2 * rim.x + 1) + x + rim.x) as usize];
    let rounded = |value: i32, bits: u32| (value + (1 << (bits - 1))) >> bits;

    let (mut tensor, mut moments) = (Tensor::default(), Pair::default());
    for y in -radius.y..=radius.y {
        for x in -radius.x..=radius.x {
            let [across, down] = [x, y].map(i32::unsigned_abs);
            if across < rules.hole.width && down < rules.hole.height {
                continue;
            }
            let weight = rules.weights[0][across as usize] * rules.weights[1][down as usize];
            let weight = rounded(weight as i32, SubpixelRules::WEIGHT_BITS);
            let gradient = Pair::new(
                grey(x + 1, y) - grey(x - 1, y),
                grey(x, y + 1) - grey(x, y - 1),
            );
            let weighted = gradient.map(|part| rounded(part * weight, SubpixelRules::WEIGHT_BITS));
            let [xx, yy, xy] = [
                weighted.x * gradient.x,
                weighted.y * gradient.y,
                weighted.x * gradient.y,
            ]
            .map(|product| rounded(product, SubpixelRules::DROPPED_BITS));
            tensor.xx += i64::from(xx);
            tensor.yy += i64::from(yy);
            tensor.xy += i64::from(xy);
            moments = moments + Pair::new(xx * x + xy * y, xy * x + yy * y);
        }
    }
    Template::new(tensor, 0, moments).map(Template::solution)
}
