use mvflow::gpu::{self, CornerPlan};
use mvflow::{Context, Corner, CornerSettings, IntoFrame, Point, Result, Size};
use mvflow_tests::{read_buffer, recorder, submit};

use super::{Job, check, second_result};

struct Corners;

fn positions(corners: Vec<Corner>) -> Vec<Point> {
    assert!(!corners.is_empty());
    corners.iter().map(|corner| corner.position).collect()
}

impl Job for Corners {
    type Answer = Vec<Point>;

    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        _: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Vec<Point>> {
        on.detect_corners(frame(1), &CornerSettings::default())
            .map(positions)
    }

    fn stream<'a, F: IntoFrame<'a>>(
        on: &Context,
        size: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Option<Vec<Point>>> {
        let stream = on.corner_stream(size, &CornerSettings::default())?;
        second_result(stream, frame).map(positions).map(Some)
    }

    fn record([_, frame]: &[gpu::Pyramid; 2]) -> Result<Vec<Point>> {
        let plan = CornerPlan::new(recorder(), frame.size(), &CornerSettings::default())?;
        submit(|encoder| plan.record(encoder, frame, None).unwrap());
        let words = read_buffer::<u32>(plan.results());
        let count = words[3 * plan.capacity()] as usize;
        Ok(bytemuck::cast_slice(&words[..2 * count]).to_vec())
    }
}

#[test]
fn corners() {
    check::<Corners>();
}
