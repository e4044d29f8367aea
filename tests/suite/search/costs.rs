//! Total costs and predictors, and the costs of vectors that the caller supplies.

use mvflow::gpu::MeasurePlan;
use mvflow::{
    BlockSize, Error, Metric, MotionVector, Partitions, PlaneBuf, SearchSettings, Size, VectorCost,
};
use mvflow_tests::{
    assert_twins, both, cpu, flat, load_pyramid, read_buffer, recorder, scene, storage_buffer,
    submit,
};

use super::brute_force::vector_cost;
use super::{agreed, random_settings, random_vectors, settings};

const SIZE: Size = Size::new(83, 70);

fn frames() -> [PlaneBuf; 2] {
    [
        scene(SIZE, |x, y| (x, y)),
        scene(SIZE, |x, y| (1.05 * x - 3.0, y + 1.25)),
    ]
}

#[test]
fn a_search_reports_the_costs_that_measuring_its_vectors_gives() {
    let [a, b] = frames();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..25 {
        let mut settings = random_settings(&mut random);
        settings.report_costs = true;
        let field = agreed([&a, &b], None, &settings);
        for block in field.blocks() {
            let coded = vector_cost(&settings.cost, block.vector, block.predictor.unwrap());
            assert_eq!(block.cost, Some(block.distortion + coded), "{settings:?}");
        }
        if settings.partitions.is_none() {
            let measured = assert_twins(&format!("{settings:?}"), |context| {
                context.measure_vectors(&a, &b, field.vectors(), field.predictors(), &settings)
            });
            assert_eq!(measured.as_ref(), Ok(&field));
        }
        settings.report_costs = false;
        let plain = cpu().search_blocks(&a, &b, &settings).unwrap();
        assert_eq!((plain.vectors(), plain.costs()), (field.vectors(), None));
    }
}

#[test]
fn any_vector_is_measured_as_it_is() {
    let [a, b] = frames();
    let mut random = fastrand::Rng::with_seed(8);
    for (half_size, most) in [(false, 50), (true, 50), (false, i16::MAX), (true, i16::MAX)] {
        let settings = settings(|settings| settings.half_size = half_size);
        let grid = settings.predictor_grid(SIZE);
        let [vectors, predictors] = [(); 2].map(|()| random_vectors(&mut random, grid, most));
        let field = assert_twins("random vectors", |context| {
            (context.measure_vectors(&a, &b, &vectors, Some(&predictors), &settings)).unwrap()
        });
        assert_eq!(field.vectors(), vectors);
        assert_eq!(field.predictors().unwrap(), predictors);
    }
}

#[test]
fn the_largest_costs_do_not_overflow() {
    let [black, white] = [0, 255].map(|grey| flat(Size::new(64, 64), grey));
    let [vector, predictor] = [i16::MAX, i16::MIN].map(|part| [MotionVector::new(part, part)]);
    for (metric, per_pixel) in [(Metric::Sad, 255.0), (Metric::Satd, 127.5)] {
        let settings = settings(|settings| {
            (settings.block, settings.metric) = (BlockSize::B64, metric);
            settings.cost = VectorCost::Lambda(VectorCost::MAX_LAMBDA);
        });
        let expected = (4096.0 * per_pixel) as u32 + 66 * VectorCost::MAX_LAMBDA;
        for context in both() {
            let field =
                context.measure_vectors(&black, &white, &vector, Some(&predictor), &settings);
            assert_eq!(field.unwrap().costs(), Some(&[expected][..]));
        }
    }
}

#[test]
fn recording_leaves_the_documented_layout() {
    let [a, b] = frames();
    let settings = SearchSettings::default();
    let plan = MeasurePlan::new(recorder(), SIZE, &settings).unwrap();
    let vectors = random_vectors(&mut fastrand::Rng::with_seed(9), plan.grid(), 30);
    let [source, reference] = [&a, &b].map(|frame| load_pyramid(frame, plan.reductions()));
    submit(|encoder| {
        encoder.copy_buffer_to_buffer(&storage_buffer(&vectors), 0, plan.vectors(), 0, None);
        plan.record(encoder, &source, &reference).unwrap();
    });
    let field = (cpu().measure_vectors(&a, &b, &vectors, None, &settings)).unwrap();
    let words = read_buffer::<u32>(plan.results());
    let lists: Vec<_> = words.chunks(vectors.len()).collect();
    assert_eq!(lists[0], bytemuck::cast_slice::<_, u32>(&vectors));
    assert_eq!(lists[1..3], [field.distortions(), field.costs().unwrap()]);
    assert_eq!(lists[3], vec![0; vectors.len()]);
}

#[test]
fn measuring_refuses_partitions_and_lists_of_the_wrong_length() {
    let frame = flat(Size::new(16, 16), 0);
    let (right, short) = (&[MotionVector::ZERO; 4][..], &[MotionVector::ZERO; 3][..]);
    let split = settings(|settings| settings.partitions = Some(Partitions::default()));
    for context in both() {
        for (vectors, predictors) in [(short, None), (right, Some(short))] {
            let result =
                context.measure_vectors(&frame, &frame, vectors, predictors, &settings(|_| {}));
            assert!(matches!(
                result,
                Err(Error::LengthMismatch { actual: 3, .. })
            ));
        }
        let result = context.measure_vectors(&frame, &frame, right, None, &split);
        assert!(matches!(
            result,
            Err(Error::InvalidValue {
                name: "partitions",
                ..
            })
        ));
    }
}
