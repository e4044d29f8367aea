//! The checks of dense flow, and of warping by it.

use mvflow_core::flow::FlowSettings;
use mvflow_core::{PlaneBuf, Result};

use super::checks::{Checks, SIZE, hash};

pub(super) fn check(checks: &mut Checks) -> Result<()> {
    checks.compare("flow", |on, a, b| {
        // Part of the picture stays still, so that the pixels along its edge have a choice.
        let second = PlaneBuf::from_fn(SIZE, |x, y| {
            let frame = if x < 2 * y { a } else { b };
            frame.as_plane().row(y)[x as usize]
        })?;
        on.flow_both_ways(a, &second, &FlowSettings::fast())
    });
    checks.compare("warp", |on, a, _| {
        let part = |at: u32, axis: u32| (f32::from(hash(at / 3, axis)) - 128.0) / 7.0;
        let vectors: Vec<_> = (0..SIZE.area() as u32)
            .map(|at| [part(at, 0), part(at, 1)])
            .collect();
        on.warp(a, &vectors)
    });
    Ok(())
}
