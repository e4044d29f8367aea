//! Streams and recording, against the blocking call.

use mvflow::gpu::{CompensationPlan, Pyramid, SearchPlan};
use mvflow::{
    BlockSize, BlockStreamSettings, Context, Direction, Error, FrameBlocks, MotionVector,
    Partitions, Plane, PlaneBuf, SearchSettings, Size,
};
use mvflow_tests::{
    assert_twins, cpu, load_pyramid, read_buffer, recorder, scene, storage_buffer, submit,
};

use super::{random_vectors, settings};

const SIZE: Size = Size::new(90, 53);

fn video() -> Vec<PlaneBuf> {
    let frame = |time: f64| {
        scene(SIZE, |x, y| {
            (x - 1.3 * time * time, y * (1.0 + 0.02 * time))
        })
    };
    (0..6).map(|time| frame(time.into())).collect()
}

fn run(context: &Context, video: &[PlaneBuf], settings: &BlockStreamSettings) -> Vec<FrameBlocks> {
    let mut stream = context.block_stream(video[0].size(), settings).unwrap();
    let mut results: Vec<_> = video
        .iter()
        .filter_map(|frame| stream.push(frame).unwrap())
        .collect();
    results.extend(std::iter::from_fn(|| stream.receive().unwrap()));
    results
}

fn methods() -> [SearchSettings; 4] {
    [
        SearchSettings::motion(),
        SearchSettings::default(),
        settings(|settings| settings.partitions = Some(Partitions::default())),
        settings(|settings| settings.half_size = true),
    ]
}

#[test]
fn a_stream_equals_the_blocking_call_in_each_direction() {
    let video = video();
    for search in methods().into_iter().chain([SearchSettings::portable()]) {
        for direction in [Direction::Backward, Direction::Forward, Direction::Both] {
            let mut settings = BlockStreamSettings::new(search.clone());
            settings.direction = direction;
            let results = assert_twins(&format!("{settings:?}"), |context| {
                run(context, &video, &settings)
            });
            assert_eq!(results.len(), video.len());
            for (number, result) in results.iter().enumerate() {
                let unless =
                    |absent: Direction| number.checked_sub(1).filter(|_| direction != absent);
                let blocks = |a: usize, b: usize| {
                    cpu().search_blocks(&video[a], &video[b], &search).unwrap()
                };
                assert_eq!(result.frame, number as u64);
                assert_eq!(
                    result.backward,
                    unless(Direction::Forward).map(|before| blocks(number, before))
                );
                assert_eq!(
                    result.forward,
                    unless(Direction::Backward).map(|before| blocks(before, number))
                );
            }
        }
    }
}

#[test]
fn both_directions_in_one_call_equal_two_calls() {
    let video = video();
    let (a, b) = (&video[1], &video[3]);
    for search in methods() {
        let expected = [(a, b), (b, a)].map(|(a, b)| cpu().search_blocks(a, b, &search).unwrap());
        let found = assert_twins("both ways", |context| {
            context.search_blocks_both_ways(a, b, &search)
        });
        assert_eq!(found.as_ref(), Ok(&expected));

        let plan = SearchPlan::both_ways(recorder(), SIZE, &search).unwrap();
        let [first, second] = [a, b].map(|frame| load_pyramid(frame, plan.reductions()));
        submit(|encoder| plan.record(encoder, &first, &second).unwrap());
        for (results, field) in [plan.results(), plan.reverse_results().unwrap()]
            .iter()
            .zip(&expected)
        {
            assert!(read_buffer::<MotionVector>(results).starts_with(field.vectors()));
        }
    }
}

#[test]
fn temporal_streams_equal_their_twins() {
    let video = video();
    for search in methods() {
        let mut settings = BlockStreamSettings::new(search);
        (settings.direction, settings.temporal) = (Direction::Both, true);
        assert_twins(&format!("{settings:?}"), |context| {
            run(context, &video, &settings)
        });
    }
}

#[test]
fn the_temporal_candidate_keeps_up_with_motion_that_outgrows_the_reach() {
    // Each frame moves one pixel further than the last, from 30 to 44; the search reaches 37.
    let travelled = |frame: i32| f64::from((30..30 + frame).sum::<i32>());
    let frame = |number| scene(Size::new(250, 32), |x, y| (x - travelled(number), y));
    let video: Vec<_> = (0..=15).map(frame).collect();
    for temporal in [false, true] {
        let mut settings = BlockStreamSettings::default();
        settings.temporal = temporal;
        let last = assert_twins("speeding up", |context| run(context, &video, &settings))
            .pop()
            .unwrap();
        let vector = last.backward.unwrap().vector_at(150, 16).unwrap();
        assert_eq!(vector.to_pixels() == [-44.0, 0.0], temporal, "{vector:?}");
    }
}

#[test]
fn recording_leaves_the_documented_layout() {
    let video = video();
    let (a, b) = (&video[1], &video[2]);
    let settings = settings(|settings| settings.partitions = Some(Partitions::default()));
    let predictors = random_vectors(
        &mut fastrand::Rng::with_seed(5),
        settings.predictor_grid(SIZE),
        40,
    );
    let search = SearchPlan::guided(recorder(), SIZE, &settings).unwrap();
    let compensation = CompensationPlan::new(recorder(), SIZE, BlockSize::B4).unwrap();
    let [source, reference] = [a, b].map(|frame| load_pyramid(frame, search.reductions()));
    submit(|encoder| {
        let given = storage_buffer(&predictors);
        encoder.copy_buffer_to_buffer(&given, 0, search.predictors().unwrap(), 0, None);
        search.record(encoder, &source, &reference).unwrap();
        compensation
            .record(encoder, &reference, search.results())
            .unwrap();
    });

    let field = cpu()
        .search_blocks_guided(a, b, &predictors, &settings)
        .unwrap();
    let packed =
        |vector: &MotionVector| u32::from(vector.x as u16) | u32::from(vector.y as u16) << 16;
    let mut expected: Vec<_> = field.vectors().iter().map(packed).collect();
    expected.extend(field.distortions());
    expected.extend(field.shapes().unwrap().iter().map(|&shape| shape as u32));
    assert_eq!(
        read_buffer::<u32>(search.results())[..3 * search.grid().area()],
        expected
    );
    let bytes = read_buffer::<u8>(compensation.results());
    let prediction = Plane::with_stride(&bytes, SIZE, compensation.stride() as usize).unwrap();
    assert_eq!(Ok(prediction.to_buf()), cpu().compensate(b, &field));
}

#[test]
fn recording_refuses_what_a_plan_cannot_read() {
    let search = SearchPlan::new(recorder(), SIZE, &SearchSettings::default()).unwrap();
    let compensation = CompensationPlan::new(recorder(), SIZE, BlockSize::B8).unwrap();
    let [good, shallow, small] = [(SIZE, search.reductions()), (SIZE, 0), (Size::new(8, 8), 3)]
        .map(|(size, reductions)| Pyramid::new(recorder(), size, reductions).unwrap());
    submit(|encoder| {
        assert!(matches!(
            search.record(encoder, &good, &small),
            Err(Error::SizeMismatch { .. })
        ));
        assert!(matches!(
            search.record(encoder, &shallow, &good),
            Err(Error::InvalidValue { .. })
        ));
        assert!(matches!(
            compensation.record(encoder, &good, &storage_buffer(&[0_u8; 16])),
            Err(Error::ShortBuffer { .. })
        ));
        assert!(matches!(
            compensation.record(encoder, &good, compensation.results()),
            Err(Error::InvalidValue { .. })
        ));
    });
}
