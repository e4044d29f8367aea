//! The vectors that a diamond pass tries, eight in each round.
//!
//! Every block tries [`SEEDS`]. One whose best match is still poor tries [`FAR_SEEDS`], [`WIDE_RING`]
//! and [`KNIGHT_MOVES`], which is where nearly all of an exhaustive search's lead comes from. Then
//! [`RING`] repeats while it finds something better. Of equal candidates the first wins.

/// Eight steps, x then y.
pub type Pattern = [[i32; 2]; 8];

/// Cells of the pass before, as steps from the block's parent. A positive step is towards the side
/// of the parent that the block lies on.
pub const SEEDS: Pattern = [
    [0, 0], // Replaced: see `CHEAPEST_SEED`.
    [0, 0],
    [0, 0], // Replaced: see `STILL_SEED`.
    [1, 0],
    [0, 1],
    [1, 1],
    [-1, 0],
    [0, -1], // See `GIVEN_SEED`.
];
/// The seed that is the vector which costs least.
pub const CHEAPEST_SEED: u32 = 0;
/// The seed that is the zero vector.
pub const STILL_SEED: u32 = 2;
/// The seed that is the caller's predictor or the last pair's vector, where there is one.
pub const GIVEN_SEED: u32 = 7;

/// The diamond and its corners. The order keeps an axis still where it makes no difference, as
/// along an edge.
pub const RING: Pattern = [
    [-1, 0],
    [1, 0],
    [0, -1],
    [-1, -1],
    [1, -1],
    [0, 1],
    [-1, 1],
    [1, 1],
];

/// Cells two away from the parent, which may lie on the block's own object when nearer ones do not.
pub const FAR_SEEDS: Pattern = scaled(RING, 2);

/// Pixels from the best vector so far: far enough to leave a local minimum.
pub const WIDE_RING: Pattern = scaled(RING, 6);

/// Pixels from the best vector so far, between [`WIDE_RING`] and what steps of [`RING`] reach.
pub const KNIGHT_MOVES: Pattern = [
    [-2, -1],
    [2, 1],
    [1, -2],
    [-1, 2],
    [-2, 1],
    [2, -1],
    [1, 2],
    [-1, -2],
];

/// The pattern of each round. The last one serves all later rounds.
pub const ROUNDS: [Pattern; 5] = [SEEDS, FAR_SEEDS, WIDE_RING, KNIGHT_MOVES, RING];
/// The first round whose steps are pixels from the best vector, and not cells from the parent.
pub const FIRST_PIXEL_ROUND: u32 = 2;
/// The first round of [`RING`]. Those between the seeds and this one are for poor matches only.
pub const FIRST_RING_ROUND: u32 = ROUNDS.len() as u32 - 1;
/// The rounds of a pass. A third ring gains 0.01 dB.
pub const ROUND_COUNT: u32 = FIRST_RING_ROUND + 2;

const fn scaled(mut pattern: Pattern, factor: i32) -> Pattern {
    let mut index = 0;
    while index < pattern.len() {
        pattern[index] = [factor * pattern[index][0], factor * pattern[index][1]];
        index += 1;
    }
    pattern
}
