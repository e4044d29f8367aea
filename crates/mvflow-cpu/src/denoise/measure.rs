//! The sums from which a plane's noise is estimated.

use mvflow_core::denoise::noise::{PROBE_SIDE, probes};
use mvflow_core::frame::PlaneView;

use super::average::aligned;
use crate::field::Field;

/// For each of the plane's [`probes`], the sum of its absolute differences from the frame `before`,
/// which its field leads to, and that of its 2x2 squares' checkerboard differences.
pub fn measure(plane: &PlaneView<'_>, before: Option<(PlaneView<'_>, &Field)>) -> Vec<[u32; 2]> {
    let size = plane.layout.size;
    let aligned = before.map_or_else(
        || vec![0; size.area()],
        |(before, field)| aligned(&before, field),
    );
    let (grid, [across, down]) = probes(size);
    let probe = |index: u32| {
        let mut sums = [0; 2];
        for square in 0..(PROBE_SIDE / 2).pow(2) {
            let mut checkerboard = 0;
            for [right, below] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
                let x = index % grid.width * across + square % (PROBE_SIDE / 2) * 2 + right;
                let y = index / grid.width * down + square / (PROBE_SIDE / 2) * 2 + below;
                let (x, y) = (x.min(size.width - 1) as usize, y.min(size.height - 1));
                let sample = match plane.layout.is_deep {
                    true => plane.row::<u16>(y)[x],
                    false => plane.row::<u8>(y)[x].into(),
                };
                sums[0] += u32::from(sample.abs_diff(aligned[(y * size.width) as usize + x]));
                checkerboard += i32::from(sample) * if right == below { 1 } else { -1 };
            }
            sums[1] += checkerboard.unsigned_abs();
        }
        sums
    };
    (0..grid.area() as u32).map(probe).collect()
}
