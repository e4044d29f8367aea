//! The lookahead's check.

use mvflow_core::Result;
use mvflow_core::lookahead::{LookaheadScale, LookaheadSettings};

use super::checks::{Checks, SIZE};

pub(super) fn check(checks: &mut Checks) -> Result<()> {
    let mut settings = LookaheadSettings::new(&[-1, 1]);
    settings.scale = LookaheadScale::Half;
    checks.compare_stream("lookahead", |on| on.lookahead_stream(SIZE, &settings));
    Ok(())
}
