use mvflow::gpu::{self, AnalysisPlan};
use mvflow::{AnalysisSettings, CameraMotion, Context, IntoFrame, Result, Size};
use mvflow_tests::{read_buffer, recorder, submit};

use super::{Job, check, second_result};

struct Analysis;

/// Few points, since a software adapter is slow over each.
fn settings() -> AnalysisSettings {
    let mut settings = AnalysisSettings::default();
    settings.points = 24;
    settings
}

impl Job for Analysis {
    type Answer = (bool, CameraMotion);

    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        _: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Self::Answer> {
        let found = on.analyze(frame(0), frame(1), &settings())?;
        Ok((found.cut, found.camera))
    }

    fn stream<'a, F: IntoFrame<'a>>(
        on: &Context,
        size: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Option<Self::Answer>> {
        let found = second_result(on.analysis_stream(size, &settings())?, frame)?;
        Ok(Some((found.cut, found.camera)))
    }

    fn record([first, second]: &[gpu::Pyramid; 2]) -> Result<Self::Answer> {
        let plan = AnalysisPlan::new(recorder(), first.size(), &settings())?;
        submit(|encoder| plan.record(encoder, first, second).unwrap());
        let found = plan.decode(&read_buffer(plan.results()))?;
        Ok((found.cut, found.camera))
    }
}

#[test]
fn analysis() {
    check::<Analysis>();
}
