//! Where the hardware leaves a macroblock's results among its 16 lanes.

use mvflow_core::search::Shape;

/// The lanes of a sub-group: one for each 4x4 cell of a macroblock.
pub(super) const LANES: u32 = 16;

/// The lane of the 4x4 cell at column `x` and row `y`: Z order, within Z order of the quadrants.
pub(super) const fn lane([x, y]: [u32; 2]) -> u32 {
    8 * (y / 2) + 4 * (x / 2) + 2 * (y % 2) + x % 2
}

/// The shape of the part that a 4x4 cell lies in, and the one lane that holds all its results.
///
/// `minor` has two bits a quadrant, and means nothing unless `major` splits into quadrants.
pub(super) const fn part(major: u8, minor: u8, cell @ [x, y]: [u32; 2]) -> (Shape, u32) {
    let quadrant = lane(cell) / 4;
    match (major & 3, minor >> (2 * quadrant) & 3) {
        (0, _) => (Shape::S16x16, 0),
        (1, _) => (Shape::S16x8, 8 * (y / 2)),
        (2, _) => (Shape::S8x16, 8 * (x / 2)),
        (_, 0) => (Shape::S8x8, 4 * quadrant),
        (_, 1) => (Shape::S8x4, 4 * quadrant + 2 * (y % 2)),
        (_, 2) => (Shape::S4x8, 4 * quadrant + 2 * (x % 2)),
        _ => (Shape::S4x4, lane(cell)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lanes(major: u8, minor: u8) -> [[u32; 4]; 4] {
        [0, 1, 2, 3].map(|y| [0, 1, 2, 3].map(|x| part(major, minor, [x, y]).1))
    }

    #[test]
    fn lanes_are_those_of_the_specification() {
        assert_eq!(lanes(0, 0xFF), [[0; 4]; 4]);
        assert_eq!(lanes(1, 0xFF), [[0; 4], [0; 4], [8; 4], [8; 4]]);
        assert_eq!(lanes(2, 0xFF), [[0, 0, 8, 8]; 4]);
        let all_4x4 = [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13], [10, 11, 14, 15]];
        assert_eq!(lanes(3, 0xFF), all_4x4);
        let one_of_each = [[0, 0, 4, 4], [0, 0, 6, 6], [8, 10, 12, 13], [8, 10, 14, 15]];
        assert_eq!(lanes(3, 0b11_10_01_00), one_of_each);
    }
}
