//! The smoothest path near a measured one, by banded least squares.

use super::pose::Pose;

/// The highest difference that is penalised, and so how many settled poses a path continues from.
pub(super) const ORDER: usize = 3;

/// The taps of the first, second and third difference.
const DIFFERENCES: [&[f64]; ORDER] = [&[-1.0, 1.0], &[1.0, -2.0, 1.0], &[-1.0, 3.0, -3.0, 1.0]];

/// Continues `settled` with the poses q that minimise the sum of w (q - p)² over the `measured` poses
/// p and their `weights` w, plus each of the `penalties` times the squares of that difference of q.
pub(super) fn smooth(
    settled: &[Pose],
    measured: &[Pose],
    weights: &[f64],
    penalties: [f64; ORDER],
) -> Vec<Pose> {
    // Row i of the symmetric matrix, from its diagonal to the right.
    let mut bands: Vec<_> = weights
        .iter()
        .map(|&weight| [weight, 0.0, 0.0, 0.0])
        .collect();
    let mut path: Vec<_> = (measured.iter().zip(weights))
        .map(|(pose, &weight)| pose.scaled(weight))
        .collect();
    let (known, count) = (settled.len(), measured.len());
    for (taps, penalty) in DIFFERENCES.into_iter().zip(penalties) {
        for start in 0..(known + count + 1).saturating_sub(taps.len()) {
            let places = (start..).zip(taps);
            for (row, row_tap) in places.clone().filter(|(row, _)| *row >= known) {
                for (column, tap) in places.clone() {
                    let entry = penalty * row_tap * tap;
                    if column < known {
                        subtract(&mut path[row - known], settled[column], entry);
                    } else if column >= row {
                        bands[row - known][column - row] += entry;
                    }
                }
            }
        }
    }
    solve(&mut bands, &mut path);
    path
}

/// Gaussian elimination, which a positive definite matrix allows without pivoting.
fn solve(bands: &mut [[f64; ORDER + 1]], sides: &mut [Pose]) {
    let count = bands.len();
    let below = |row: usize| 1..=ORDER.min(count - 1 - row);
    for row in 0..count {
        let (band, side) = (bands[row], sides[row]);
        for step in below(row) {
            let factor = band[step] / band[0];
            for (entry, above) in bands[row + step].iter_mut().zip(&band[step..]) {
                *entry -= factor * above;
            }
            subtract(&mut sides[row + step], side, factor);
        }
    }
    for row in (0..count).rev() {
        for step in below(row) {
            let solved = sides[row + step];
            subtract(&mut sides[row], solved, bands[row][step]);
        }
        sides[row] = sides[row].scaled(1.0 / bands[row][0]);
    }
}

fn subtract(from: &mut Pose, pose: Pose, times: f64) {
    for (part, other) in from.0.iter_mut().zip(pose.0) {
        *part -= times * other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_pan_is_continued_and_a_tremble_on_it_is_removed() {
        let pan = |frame: i32, tremble: f64| Pose([f64::from(3 * frame) + tremble, 0.0, 0.0, 0.0]);
        let settled = [-3, -2, -1].map(|frame| pan(frame, 0.0));
        let measured: Vec<_> = (0..60)
            .map(|frame| pan(frame, f64::from(frame % 2 * 4 - 2)))
            .collect();
        let path = smooth(&settled, &measured, &[1.0; 60], [0.0, 1e4, 1e5]);
        for (frame, pose) in (0..40).zip(path) {
            assert!(
                (pose.0[0] - pan(frame, 0.0).0[0]).abs() < 0.05,
                "{frame}: {pose:?}"
            );
        }
    }
}
