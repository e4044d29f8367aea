//! The timing and the limits of the stream that looks ahead.

use mvflow::{AnalysisSettings, Size};
use mvflow_tests::{AWKWARD_SIZES, assert_twins, cpu, flat, hard_pairs};

use super::edits::*;

#[test]
fn every_back_end_gives_the_same_shots() {
    let clip = [
        shot(0, 3),
        blank(255, 1),
        dissolved(&shot(1, 5), &shot(2, 5), 3),
    ]
    .concat();
    let results = assert_twins("shots", |context| play_on(context, &clip, &settings()));
    assert_eq!(frames_with(&results, |result| result.cut), [4]);
    assert_eq!(frames_with(&results, |result| result.dissolve), [6, 7, 8]);
}

#[test]
fn results_come_a_fixed_number_of_frames_late() {
    let size = Size::new(16, 16);
    let mut stream = cpu().shot_stream(size, &settings()).unwrap();
    for frame in 0..AnalysisSettings::LOOK_AHEAD + 3 {
        assert_eq!(stream.push(&flat(size, 16)), Ok(None));
        let result = stream.receive().unwrap().map(|result| result.frame);
        assert_eq!(result, frame.checked_sub(AnalysisSettings::LOOK_AHEAD));
    }
    assert_eq!(
        stream.finish().unwrap().len() as u64,
        AnalysisSettings::LOOK_AHEAD
    );

    let mut unused = cpu().shot_stream(size, &settings()).unwrap();
    assert_eq!(unused.finish(), Ok(Vec::new()));
}

#[test]
fn on_plain_footage_it_equals_the_stream_that_does_not_wait() {
    let clip = [shot(0, 4), shot(1, 4)].concat();
    let mut stream = cpu().analysis_stream(SIZE, &settings()).unwrap();
    let mut results: Vec<_> = clip
        .iter()
        .filter_map(|frame| stream.push(frame).unwrap())
        .collect();
    results.extend(stream.finish().unwrap());
    assert_eq!(results, play(&clip));
}

#[test]
fn the_lowest_cut_correlation_finds_no_cuts() {
    let mut settings = settings();
    settings.cut_correlation = -1.0;
    let faded = dissolved(&shot(1, 10), &blank(16, 10), 5);
    let results = play_on(cpu(), &[shot(0, 3), faded, shot(2, 3)].concat(), &settings);
    assert!(results.iter().all(|result| !result.cut));
}

#[test]
fn any_frames_of_any_size_give_one_sound_result_each() {
    let mut random = fastrand::Rng::with_seed(12);
    for size in AWKWARD_SIZES.into_iter().filter(|size| size.area() < 4000) {
        let pictures: Clip = hard_pairs(size)
            .into_iter()
            .flat_map(|(_, first, second)| [first, second])
            .collect();
        for length in [1, 2, if size.area() < 600 { 230 } else { 30 }] {
            let mut clip = vec![pictures[0].clone()];
            while clip.len() < length {
                let next = vec![random.choice(&pictures).unwrap().clone(); random.usize(1..12)];
                let overlap = random.usize(..next.len()).min(clip.len()) * random.usize(..2);
                clip = dissolved(&clip, &next, overlap);
            }
            for result in play(&clip) {
                let camera = result.camera;
                assert!(
                    (camera.dx + camera.dy + camera.angle + camera.scale).is_finite(),
                    "{size}: {result:?}"
                );
            }
        }
    }
}
