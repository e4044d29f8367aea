//! The analysis's check.

use mvflow_core::Result;

use super::checks::Checks;

pub(super) fn check(checks: &mut Checks) -> Result<()> {
    checks.compare("analysis", |on, a, b| on.analyze(a, b, &Default::default()));
    Ok(())
}
