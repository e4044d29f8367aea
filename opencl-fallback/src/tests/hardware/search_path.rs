//! Which offsets a single pass visits, and which of them comes first.

use super::open_points::{flat, pass, report, whole_macroblocks};
use super::*;
use crate::engine::{MACROBLOCK, positions};

/// The hardware visits offsets in units of this many a side, whole or not at all.
const UNIT: i32 = 4;

/// Intel's compiler gives the device side's spiral 48 steps for the 48 units of this window. If steps
/// outside the window count, the spiral ends before the leftmost units: offsets -16 to -13.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_path_reaches_every_column_in_every_row_of_units() {
    let window = SearchWindow::INTEL_16X12;
    let (left, top) = (*window.x().start(), *window.y().start());
    let tried = Size::new(
        window.x().count() as u32,
        window.y().count() as u32 / UNIT as u32,
    );
    // Each macroblock moves by an offset of its own. A spare one all round keeps them in the frame.
    let grid = Size::new(tried.width + 2, tried.height + 2);
    let offset = |[column, row]: [u32; 2]| {
        let (column, row) = (column as i32 - 1, row as i32 - 1);
        [left + column, top + UNIT * row + column.rem_euclid(UNIT)]
    };
    let motion = |macroblock| {
        let [x, y] = offset(macroblock);
        pixels(x, y)
    };
    let size = Size::new(grid.width * MACROBLOCK, grid.height * MACROBLOCK);
    let reference = noise(size, 6);
    let source = moved(&reference, |x, y| motion([x / MACROBLOCK, y / MACROBLOCK]));

    for vme in each_interface() {
        let settings = whole_macroblocks(window);
        let found = pass(&vme, [&source, &reference], &settings, [0, 0]);
        let missed: Vec<_> = positions(tried)
            .map(|[column, row]| [column + 1, row + 1])
            .filter(|&[x, y]| found[(y * grid.width + x) as usize].vector != motion([x, y]))
            .map(offset)
            .collect();
        report(&vme, "offsets missed at radius 16x12", &missed);
        assert!(missed.is_empty(), "{:?}: {missed:?}", vme.interface);
    }
}

/// On flat frames every offset ties, so the vector shows where the path starts.
#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_device_sides_path_starts_in_the_middle() {
    let frame = flat(Size::new(16, 16), 90);
    let settings = whole_macroblocks(SearchWindow::INTEL_16X12);
    for vme in each_interface() {
        let found = pass(&vme, [&frame; 2], &settings, [0, 0])[0];
        let winner = found.vector.to_pixels();
        report(&vme, "winner of a tie at radius 16x12", winner);
        assert_eq!(found.score, 0);
        if vme.interface == Interface::DeviceSide {
            let middle_units = -UNIT..UNIT;
            assert!(winner.iter().all(|&at| middle_units.contains(&(at as i32))));
        }
    }
}
