use mvflow::{Context, IntoFrame, Plane, PlaneBuf, Result, Size, gpu};
use mvflow_tests::read_buffer;

use super::{Job, check};

struct Levels;

impl Job for Levels {
    type Answer = Vec<PlaneBuf>;

    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        _: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Vec<PlaneBuf>> {
        on.reduce_frame(frame(0), 4)
    }

    fn record([pyramid, _]: &[gpu::Pyramid; 2]) -> Result<Vec<PlaneBuf>> {
        let bytes = read_buffer(pyramid.buffer());
        let read = |level| {
            let gpu::LevelLayout {
                size,
                offset,
                stride,
                ..
            } = pyramid.level(level)?;
            Ok(Plane::with_stride(&bytes[offset as usize..], size, stride as usize)?.to_buf())
        };
        (1..=4).map(read).collect()
    }
}

#[test]
fn levels() {
    check::<Levels>();
}
