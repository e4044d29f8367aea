use mvflow::gpu::{self, LookaheadPlan};
use mvflow::{Context, IntoFrame, LookaheadSettings, Result, Size};
use mvflow_tests::{read_buffer, recorder, submit};

use super::{Job, check, second_result};

struct Lookahead;

impl Job for Lookahead {
    /// The second frame's best costs.
    type Answer = Vec<u32>;

    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        _: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Vec<u32>> {
        let costs = on.estimate_costs(frame(1), [frame(0)], &LookaheadSettings::default())?;
        Ok(costs.best_costs)
    }

    fn stream<'a, F: IntoFrame<'a>>(
        on: &Context,
        size: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Option<Vec<u32>>> {
        let stream = on.lookahead_stream(size, &LookaheadSettings::default())?;
        Ok(Some(second_result(stream, frame)?.best_costs))
    }

    fn record([before, source]: &[gpu::Pyramid; 2]) -> Result<Vec<u32>> {
        let plan = LookaheadPlan::new(recorder(), source.size(), &LookaheadSettings::default())?;
        submit(|encoder| plan.record(encoder, source, &[Some(before)]).unwrap());
        Ok(read_buffer(plan.results())[..plan.grid().area()].to_vec())
    }
}

#[test]
fn lookahead() {
    check::<Lookahead>();
}
