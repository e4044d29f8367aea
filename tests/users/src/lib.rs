//! The footage that the programs work on.

/// How `main` ends.
pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// An endless wall of random tiles, as seen from `left`, `top`. Rows are `stride` bytes apart.
pub fn wall(left: u32, top: u32, stride: u32, rows: u32) -> Vec<u8> {
    let grey = |x: u32, y: u32| {
        let tile = |side: u32| {
            let mixed = (x / side).wrapping_mul(0x9e37_79b1) ^ (y / side).wrapping_mul(0x85eb_ca6b);
            (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 25
        };
        (tile(5) + tile(17)) as u8
    };
    (0..stride * rows)
        .map(|at| grey(left + at % stride, top + at / stride))
        .collect()
}
