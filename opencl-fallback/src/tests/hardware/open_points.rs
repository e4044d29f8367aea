//! Single passes, without the host's corrections, on the points that only hardware can settle.
//!
//! Each test asserts what the back end relies on, and prints what it measured.

use mvflow_core::search::{CostPrecision, CostTable, VectorCost};

use super::*;
use crate::config::Config;
use crate::engine::{MACROBLOCK, Match, Pass, positions};

/// One pass over unpadded frames, with every window centred on `centre`.
pub(super) fn pass(
    vme: &Vme,
    frames: [&PlaneBuf; 2],
    settings: &SearchSettings,
    centre: [i16; 2],
) -> Vec<Match> {
    let mut engine = vme.engine.lock().unwrap();
    let size = frames[0].size();
    let [source, reference] = frames.map(|frame| engine.upload(frame.as_plane(), size, 0).unwrap());
    let pass = Pass {
        source: &source,
        reference: &reference,
        size,
        config: Config::new(settings, vme.interface).unwrap().0,
        centres: &vec![centre; size.cells(MACROBLOCK).area()],
    };
    engine.run(&pass).unwrap()
}

pub(super) fn whole_macroblocks(window: SearchWindow) -> SearchSettings {
    settings(window, BlockSize::B16, Subpel::Integer)
}

pub(super) fn report(vme: &Vme, point: &str, finding: impl std::fmt::Debug) {
    println!(
        "{} ({:?}): {point}: {finding:?}",
        vme.info.name, vme.interface
    );
}

pub(super) fn flat(size: Size, value: u8) -> PlaneBuf {
    PlaneBuf::from_fn(size, |_, _| value).unwrap()
}

fn square(size: Size, [left, top]: [u32; 2], inside: u8, outside: u8) -> PlaneBuf {
    let is_inside = |x, y| (left..left + 16).contains(&x) && (top..top + 16).contains(&y);
    PlaneBuf::from_fn(size, |x, y| if is_inside(x, y) { inside } else { outside }).unwrap()
}

/// Beignet's tests expect this of the built-in kernel, for these macroblocks only.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_known_answer_at_radius_16x12() {
    let frame = square(Size::new(71, 41), [32, 16], 100, 17);
    let built_in = each_interface().pop().unwrap();
    assert_eq!(built_in.interface, Interface::BuiltIn);
    let settings = whole_macroblocks(SearchWindow::INTEL_16X12);
    let found = pass(&built_in, [&frame; 2], &settings, [0, 0]);
    for macroblock in [0, 1, 2, 3, 5, 6, 7, 8] {
        let expected = match macroblock {
            7 => pixels(0, 0),
            8 => pixels(0, -12),
            _ => pixels(-16, -12),
        };
        assert_eq!(
            found[macroblock].vector, expected,
            "macroblock {macroblock}"
        );
    }
}

/// Beignet's tests expect this of a device-side kernel with a constant cost, which decides nothing.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_known_answer_at_radius_2() {
    let source = square(Size::new(80, 48), [32, 16], 100, 0);
    let reference = square(source.size(), [30, 18], 98, 0);
    let mut expected = [pixels(-2, -2); 15];
    (expected[7], expected[12]) = (pixels(-2, 1), pixels(1, 1));
    for vme in each_interface() {
        let mut settings = whole_macroblocks(SearchWindow::INTEL_2);
        if vme.interface == Interface::DeviceSide {
            settings.cost = VectorCost::Table(CostTable::new([1; 8]));
        }
        let found = pass(&vme, [&source, &reference], &settings, [0, 0]);
        let vectors: Vec<_> = found.iter().map(|found| found.vector).collect();
        assert_eq!(vectors, expected, "{:?}", vme.interface);
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_order_of_4x4_results() {
    let motion = |[x, y]: [u32; 2]| pixels(x as i32 - 2, y as i32 - 2);
    let reference = noise(Size::new(16, 16), 1);
    let source = moved(&reference, |x, y| motion([x / 4, y / 4]));
    let expected: Vec<_> = positions(Size::new(4, 4)).map(motion).collect();
    let settings = settings(SearchWindow::INTEL_4, BlockSize::B4, Subpel::Integer);
    for vme in each_interface() {
        let found = pass(&vme, [&source, &reference], &settings, [0, 0]);
        let vectors: Vec<_> = found.iter().map(|found| found.vector).collect();
        assert_eq!(vectors, expected, "{:?}", vme.interface);
    }
}

/// If odd rows are honoured, the lowered copy of the reference can go.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_rows_that_a_window_covers() {
    let reference = noise(Size::new(48, 48), 2);
    let settings = whole_macroblocks(SearchWindow::INTEL_2);
    for vme in each_interface() {
        let rows_around = |centre| {
            let is_found = |&dy: &i32| {
                let source = moved(&reference, |_, _| pixels(0, dy));
                pass(&vme, [&source, &reference], &settings, [0, centre])[4].vector == pixels(0, dy)
            };
            (0..10).filter(is_found).collect::<Vec<_>>()
        };
        report(
            &vme,
            "rows searched at radius 2 around row 5",
            rows_around(5),
        );
        assert_eq!(rows_around(4), [2, 3, 4, 5]);
    }
}

/// If the source's edge is repeated, the padding can go.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn pixels_beyond_the_frame() {
    let settings = whole_macroblocks(SearchWindow::INTEL_4);
    let overhanging = noise(Size::new(20, 20), 3);
    let reference = noise(Size::new(16, 16), 3);
    let source = moved(&reference, |_, _| pixels(-4, 3));
    for vme in each_interface() {
        let last = pass(&vme, [&overhanging; 2], &settings, [0, 0])[3];
        report(
            &vme,
            "score of an overhanging macroblock, 0 if edges repeat",
            last.score,
        );
        let found = pass(&vme, [&source, &reference], &settings, [0, 0])[0];
        assert_eq!((found.vector, found.score), (pixels(-4, 3), 0));
    }
}

/// Tiles are ranked by score, which must therefore grow with the difference.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_scale_of_scores() {
    let size = Size::new(16, 16);
    for vme in each_interface() {
        for metric in METRICS {
            let mut settings = whole_macroblocks(SearchWindow::INTEL_2);
            settings.metric = metric;
            let scores = [0, 1, 10, 30, 255].map(|value| {
                pass(
                    &vme,
                    [&flat(size, 0), &flat(size, value)],
                    &settings,
                    [0, 0],
                )[0]
                .score
            });
            let point = format!("{metric:?} scores of 256 differences of 0, 1, 10, 30 and 255");
            report(&vme, &point, scores);
            assert!(scores[0] == 0 && scores.is_sorted_by(|a, b| a < b));
        }
    }
}

/// A source made with the hardware's own filter scores zero. Ours asks for the bilinear one.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_filters_taps() {
    let reference = noise(Size::new(48, 16), 4);
    let settings = settings(SearchWindow::INTEL_2, BlockSize::B16, Subpel::Quarter);
    for vme in each_interface() {
        for (quarters, taps) in [
            (2, [0, 8, 8, 0]),
            (2, [-2, 10, 10, -2]),
            (1, [0, 12, 4, 0]),
            (1, [-1, 13, 5, -1]),
        ] {
            let source = PlaneBuf::from_fn(reference.size(), |x, y| {
                let around = (x as i32 - 1..).map(|x| i32::from(pixel(&reference, x, y as i32)));
                let sum: i32 = around.zip(taps).map(|(value, tap)| value * tap).sum();
                ((sum + 8) >> 4).clamp(0, 255) as u8
            });
            let found = pass(&vme, [&source.unwrap(), &reference], &settings, [0, 0])[1];
            report(
                &vme,
                &format!("score against the taps {taps:?} / 16"),
                found.score,
            );
            assert_eq!(found.vector, MotionVector::new(quarters, 0));
        }
    }
}

/// On a perfect match, the score is the cost alone.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_cost_curve() {
    let mut table = CostTable::new([1, 2, 4, 8, 16, 32, 64, 128]);
    table.precision = CostPrecision::Pixel;
    let mut settings = whole_macroblocks(SearchWindow::INTEL_2);
    settings.cost = VectorCost::Table(table);
    let Some(vme) = device_side(&settings) else {
        return;
    };
    let frame = noise(Size::new(16, 16), 5);
    let mut cost_at = |x, y| {
        table.centre = pixels(x, y);
        settings.cost = VectorCost::Table(table);
        pass(&vme, [&frame; 2], &settings, [0, 0])[0].score
    };
    let distances = [0, 1, 2, 3, 4, 8, 16, 32, 64, 80];
    let across = distances.map(|distance| cost_at(distance, 0));
    let diagonal = distances.map(|distance| cost_at(distance, distance));
    report(&vme, &format!("costs at {distances:?} across"), across);
    report(&vme, "the same diagonally", diagonal);
    assert!(across.is_sorted() && across[0] < across[8]);
}
