//! Corner detection's checks.

use mvflow_core::corners::CornerSettings;
use mvflow_core::{PlaneBuf, Result, Size};

use super::checks::{Checks, SIZE};

pub(super) fn check(checks: &mut Checks) -> Result<()> {
    let settings = CornerSettings::default();
    checks.compare("corners", |on, a, _| on.detect_corners(a, &settings));

    let mask = PlaneBuf::from_fn(SIZE, |x, y| u8::from(x > y))?;
    checks.compare("corners in a mask", |on, a, _| {
        on.detect_corners_masked(a, &mask, &settings)
    });

    let mut spread = settings;
    (spread.max_corners, spread.grid) = (60, Some(Size::new(4, 3)));
    checks.compare("corners on a grid", |on, a, _| {
        on.detect_corners(a, &spread)
    });

    let mut one_each = spread;
    (one_each.cell_quota, one_each.min_distance) = (Some(1), 0.0);
    checks.compare("the best corner of each cell", |on, a, _| {
        on.detect_corners(a, &one_each)
    });

    let mut fine = settings;
    (fine.margin, fine.subpixel) = (9, Some(Default::default()));
    checks.compare("sub-pixel corners", |on, a, _| on.detect_corners(a, &fine));
    Ok(())
}
