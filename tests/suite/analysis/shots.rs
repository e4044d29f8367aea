//! Shot boundaries, as the stream that looks ahead finds them.

use mvflow::PlaneBuf;
use mvflow_tests::{cpu, flat};

use super::edits::*;

const NONE: [usize; 0] = [];

/// Three shots, which start at 0, 5 and 10.
fn three_shots() -> Clip {
    [shot(0, 5), shot(1, 5), shot(2, 5)].concat()
}

fn layout() -> PlaneBuf {
    shot(9, 1).remove(0)
}

#[test]
fn bars_and_a_still_surround_hide_no_cut() {
    for (surround, window) in [
        (flat(SIZE, 16), [0, 20, 160, 50]),
        (flat(SIZE, 0), [52, 0, 56, 90]),
        (flat(SIZE, 235), [25, 15, 110, 60]),
        (layout(), [10, 8, 100, 56]),
    ] {
        let clip = noisy(&framed(&three_shots(), &surround, window), 2.0);
        assert_eq!(cuts(&clip), [5, 10], "{window:?}");
        let pair = cpu().analyze(&clip[4], &clip[5], &settings()).unwrap();
        assert!(pair.cut, "{window:?}");
    }
    assert_eq!(
        cuts(&framed(&three_shots(), &layout(), [95, 45, 56, 36])),
        [5, 10]
    );
}

#[test]
fn a_still_overlay_or_a_dark_scene_hides_no_cut() {
    let overlay = layout();
    let covered = three_shots()
        .into_iter()
        .flat_map(|frame| framed(std::slice::from_ref(&overlay), &frame, [12, 45, 100, 36]));
    assert_eq!(cuts(&covered.collect::<Clip>()), [5, 10]);
    let dark = three_shots()
        .into_iter()
        .map(|frame| exposed(&frame, 0.12, 16.0));
    assert_eq!(cuts(&dark.collect::<Clip>()), [5, 10]);
}

#[test]
fn a_caption_or_a_fast_object_before_a_still_camera_is_no_cut() {
    let caption = framed(&vec![shot(1, 1).remove(0); 6], &layout(), [20, 62, 110, 18]);
    assert_eq!(cuts(&[vec![layout(); 6], caption].concat()), NONE);
    // It looks different in every frame, so none of its points can be followed.
    let tumbling =
        (0..10).flat_map(|step| framed(&shot(step, 1), &layout(), [10 + 9 * step, 30, 40, 36]));
    assert_eq!(cuts(&tumbling.collect::<Clip>()), NONE);
}

#[test]
fn shots_of_a_few_frames_keep_their_cuts() {
    let clip = [
        shot(0, 4),
        shot(1, 1),
        shot(2, 2),
        shot(3, 3),
        shot(4, 1),
        shot(5, 4),
    ];
    assert_eq!(cuts(&clip.concat()), [4, 5, 7, 10, 11]);
}

#[test]
fn a_cut_between_two_fields_counts_once() {
    let woven = |clip: Clip, parity: u32| -> Clip {
        let weave =
            |pair: &[PlaneBuf]| mixed(&pair[0], &pair[1], |_, y| f64::from((y + parity) % 2));
        clip.windows(2).map(weave).collect()
    };
    assert_eq!(cuts(&woven(three_shots(), 0)), [5, 10]);
    assert_eq!(
        cuts(&woven(
            [panning(0, 6, 5.0), panning(1, 6, -4.0)].concat(),
            1
        )),
        [6]
    );
    assert_eq!(
        cuts(&woven(
            framed(&three_shots(), &flat(SIZE, 16), [0, 14, 160, 62]),
            0
        )),
        [5, 10]
    );
}

#[test]
fn a_flash_of_up_to_three_frames_is_no_cut() {
    let flashes: [(&[usize], f64, f64, f64); 8] = [
        (&[5], 6.0, 200.0, 0.7),
        (&[5, 6], 3.0, 0.0, 0.7),
        (&[4, 5, 6], 0.0, 255.0, 4.0),
        (&[5, 6], 0.0, 16.0, 2.0),
        (&[5, 6, 7], 0.08, 225.0, 0.7),
        (&[2, 4, 6, 8], 0.0, 255.0, 0.7),
        (&[0, 1], 0.0, 255.0, 0.7),
        (&[11], 0.0, 255.0, 0.7),
    ];
    for (frames, gain, offset, speed) in flashes {
        let mut clip = panning(0, 12, speed);
        for &frame in frames {
            clip[frame] = exposed(&clip[frame], gain, offset);
        }
        assert_eq!(cuts(&clip), NONE, "{frames:?}");
    }
}

#[test]
fn a_flash_beside_a_cut_leaves_one_cut() {
    for (flash, cut) in [(4..5, 6), (5..6, 6), (6..8, 8), (4..7, 7), (7..9, 6)] {
        let mut clip = [shot(0, 6), shot(1, 7)].concat();
        clip[flash.clone()].fill(flat(SIZE, 255));
        assert_eq!(cuts(&clip), [cut], "{flash:?}");
    }
}

#[test]
fn blank_frames_between_two_hard_cuts_are_a_shot() {
    assert_eq!(
        cuts(&[shot(0, 5), blank(16, 6), shot(1, 5)].concat()),
        [5, 11]
    );
}

/// Four clear frames, a fade to `grey`, `hold` blank frames, a fade to shot `next`, and four more.
fn fade(grey: u8, [out, hold, back]: [usize; 3], next: u32) -> Clip {
    let first = dissolved(&shot(0, 4 + out), &blank(grey, out + hold + back), out);
    dissolved(&first, &shot(next, back + 4), back)
}

#[test]
fn a_fade_through_black_or_white_is_one_cut() {
    for (grey, lengths @ [out, hold, _], next) in [
        (16, [12, 4, 12], 1),
        (235, [3, 1, 3], 1),
        (0, [8, 0, 5], 1),
        (16, [6, 30, 6], 1),
        (255, [7, 5, 0], 1),
        (16, [0, 2, 7], 1),
        (16, [6, 2, 6], 0),
    ] {
        let found = cuts(&noisy(&fade(grey, lengths, next), 2.0));
        let bottom = 3 + out..=4 + out + hold;
        assert!(
            matches!(&found[..], [cut] if bottom.contains(cut)),
            "{lengths:?}: {found:?}"
        );
    }
    let boxed = framed(&fade(255, [8, 6, 8], 1), &layout(), [20, 10, 110, 64]);
    assert_eq!(cuts(&boxed), [15]);
}

#[test]
fn a_fade_at_the_start_or_the_end_is_no_cut() {
    for (grey, frames, hold) in [(16, 10, 5), (255, 3, 1), (0, 6, 0)] {
        let start = dissolved(
            &blank(grey, hold + frames),
            &shot(0, 2 * frames + 5),
            frames,
        );
        let clip = dissolved(&start, &blank(grey, frames + hold), frames);
        assert_eq!(cuts(&clip), NONE, "{frames} frames");
    }
}

#[test]
fn turning_to_a_blank_wall_and_back_is_no_fade() {
    let there = panning(0, 22, 8.0)
        .into_iter()
        .zip(0..)
        .map(|(frame, step)| painted(&frame, |x, _, grey| if x < 8 * step { 235.0 } else { grey }));
    let there: Clip = there.collect();
    let results = play(
        &there
            .iter()
            .chain(there.iter().rev())
            .cloned()
            .collect::<Clip>(),
    );
    assert!(
        results
            .iter()
            .all(|result| result.cut_score < 1.0 && !result.dissolve)
    );
}

#[test]
fn a_dissolve_is_marked_and_is_no_cut() {
    for (frames, speed, window) in [
        (2, 0.7, [0, 0, 160, 90]),
        (10, 2.0, [0, 0, 160, 90]),
        (12, 0.0, [0, 15, 160, 60]),
        (40, 0.3, [0, 0, 160, 90]),
    ] {
        let clip = dissolved(
            &panning(0, frames + 5, speed),
            &panning(1, frames + 5, -speed),
            frames,
        );
        let results = play(&framed(&clip, &flat(SIZE, 16), window));
        assert_eq!(frames_with(&results, |result| result.cut), NONE);
        let marked = frames_with(&results, |result| result.dissolve);
        let is_near = marked.iter().all(|frame| (3..frames + 7).contains(frame));
        assert!(
            is_near && 4 * marked.len() >= 3 * frames,
            "{frames} frames: {marked:?}"
        );
    }
}

#[test]
fn a_change_of_exposure_is_neither_a_dissolve_nor_a_cut() {
    let dimming = panning(0, 24, 2.0)
        .into_iter()
        .zip(-12..)
        .map(|(frame, step)| exposed(&frame, 0.3 + 0.06 * f64::from(step).abs(), 0.0));
    assert_eq!(cuts(&dimming.collect::<Clip>()), NONE);
}
