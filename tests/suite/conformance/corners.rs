use mvflow::gpu::{self, CornerPlan, SubpixelPlan};
use mvflow::{Context, Corner, CornerSettings, IntoFrame, Point, Result, Size};
use mvflow_tests::{read_buffer, recorder, storage_buffer, submit};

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

struct Refinement;

const STARTS: [Point; 2] = [Point::new(14.0, 12.0), Point::new(30.5, 21.25)];

impl Job for Refinement {
    type Answer = Vec<Point>;

    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        _: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Vec<Point>> {
        let places = on.refine_corners(frame(1), &STARTS, &Default::default())?;
        assert_ne!(places, STARTS);
        Ok(places)
    }

    fn record([_, frame]: &[gpu::Pyramid; 2]) -> Result<Vec<Point>> {
        let plan = SubpixelPlan::new(recorder(), frame.size(), STARTS.len(), &Default::default())?;
        let points = storage_buffer(&STARTS);
        submit(|encoder| plan.record(encoder, frame, &points).unwrap());
        Ok(read_buffer(&points))
    }
}

#[test]
fn refinement() {
    check::<Refinement>();
}

#[test]
fn corners() {
    check::<Corners>();
}
