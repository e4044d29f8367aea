use mvflow::gpu::{self, CompensationPlan, SearchPlan};
use mvflow::{
    BlockField, BlockSize, BlockStreamSettings, Context, Direction, IntoFrame, MotionVector, Plane,
    PlaneBuf, Result, SearchSettings, Size,
};
use mvflow_tests::{read_buffer, recorder, storage_buffer, submit};

use super::{Job, check, second_result};

struct Search<const PRESET: usize>;

const PRESETS: [fn() -> SearchSettings; 3] = [
    SearchSettings::portable,
    SearchSettings::prediction,
    SearchSettings::motion,
];

fn lists(field: &BlockField) -> (Vec<MotionVector>, Vec<u32>) {
    (field.vectors().to_vec(), field.distortions().to_vec())
}

impl<const PRESET: usize> Job for Search<PRESET> {
    type Answer = (Vec<MotionVector>, Vec<u32>);

    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        _: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Self::Answer> {
        Ok(lists(&on.search_blocks(
            frame(0),
            frame(1),
            &PRESETS[PRESET](),
        )?))
    }

    fn stream<'a, F: IntoFrame<'a>>(
        on: &Context,
        size: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Option<Self::Answer>> {
        let mut settings = BlockStreamSettings::new(PRESETS[PRESET]());
        settings.direction = Direction::Forward;
        let found = second_result(on.block_stream(size, &settings)?, frame)?;
        Ok(Some(lists(&found.forward.unwrap())))
    }

    fn record([source, reference]: &[gpu::Pyramid; 2]) -> Result<Self::Answer> {
        let plan = SearchPlan::new(recorder(), source.size(), &PRESETS[PRESET]())?;
        submit(|encoder| plan.record(encoder, source, reference).unwrap());
        let (words, cells) = (read_buffer::<u32>(plan.results()), plan.grid().area());
        Ok((
            bytemuck::cast_slice(&words[..cells]).to_vec(),
            words[cells..2 * cells].to_vec(),
        ))
    }
}

struct Compensation;

fn vectors(size: Size) -> Vec<MotionVector> {
    let blocks = size.width.div_ceil(8) * size.height.div_ceil(8);
    (0..blocks as i16)
        .map(|block| MotionVector::new(block % 7, -block % 5))
        .collect()
}

impl Job for Compensation {
    type Answer = PlaneBuf;

    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        size: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<PlaneBuf> {
        let distortions = vec![0; vectors(size).len()];
        on.compensate(
            frame(1),
            &BlockField::new(size, BlockSize::B8, vectors(size), distortions)?,
        )
    }

    fn record([_, reference]: &[gpu::Pyramid; 2]) -> Result<PlaneBuf> {
        let size = reference.size();
        let plan = CompensationPlan::new(recorder(), size, BlockSize::B8)?;
        submit(|encoder| {
            plan.record(encoder, reference, &storage_buffer(&vectors(size)))
                .unwrap()
        });
        Ok(
            Plane::with_stride(&read_buffer(plan.results()), size, plan.stride() as usize)?
                .to_buf(),
        )
    }
}

#[test]
fn exhaustive() {
    check::<Search<0>>();
}

#[test]
fn prediction() {
    check::<Search<1>>();
}

#[test]
fn motion() {
    check::<Search<2>>();
}

#[test]
fn compensation() {
    check::<Compensation>();
}

/// VME's vectors are its own, so its answer on plain grey is the right one.
#[cfg(feature = "opencl")]
mod vme {
    use super::super::{cases, check_host_frames};
    use super::{Context, Job, Search};

    #[test]
    #[ignore = "needs VME or its model; scripts/check-vme.sh runs it"]
    fn exhaustive() {
        let vme = Context::new(mvflow::Backend::Vme).unwrap();
        for frames in cases() {
            let expected = Search::<0>::call(&vme, frames[0].grey.size(), |n| &frames[n].grey);
            check_host_frames::<Search<0>>(&vme, &frames, &expected.unwrap());
        }
    }
}
