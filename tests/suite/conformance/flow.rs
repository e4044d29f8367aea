use mvflow::gpu::{self, FlowPlan};
use mvflow::{Context, Direction, FlowSettings, IntoFrame, Result, Size};
use mvflow_tests::{read_buffer, recorder, submit};

use super::{Job, check, second_result};

struct DenseFlow;

impl Job for DenseFlow {
    type Answer = Vec<[f32; 2]>;

    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        _: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Self::Answer> {
        Ok(on
            .flow(frame(0), frame(1), &FlowSettings::fast())?
            .into_parts()
            .0)
    }

    fn stream<'a, F: IntoFrame<'a>>(
        on: &Context,
        size: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Option<Self::Answer>> {
        let stream = on.flow_stream(size, &FlowSettings::fast(), Direction::Forward)?;
        Ok(second_result(stream, frame)?
            .forward
            .map(|flow| flow.into_parts().0))
    }

    fn record([first, second]: &[gpu::Pyramid; 2]) -> Result<Self::Answer> {
        let size = first.size();
        let plan = FlowPlan::new(recorder(), size, &FlowSettings::fast(), Direction::Forward)?;
        submit(|encoder| plan.record(encoder, first, second).unwrap());
        let flow = plan.forward().unwrap();
        let vectors = read_buffer::<[f32; 2]>(flow.vectors());
        let rows = vectors.chunks(flow.vector_stride() as usize / 8);
        Ok(rows
            .flat_map(|row| &row[..size.width as usize])
            .copied()
            .collect())
    }
}

#[test]
fn flow() {
    check::<DenseFlow>();
}
