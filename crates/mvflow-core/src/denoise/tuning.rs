//! The constants of denoising, which its twin and its shaders share.

/// The most frames each way. The sum of their squared weights then fits 16 bits.
pub const MAX_RADIUS: u32 = 7;

/// What each of a field's neighbouring vectors weighs in its smoothing, of 16 along each axis. Noise
/// makes vectors tremble, and unsmoothed ones would match the noise itself.
pub const SMOOTHING: u32 = 4;

/// The weight of the frame itself, and of a neighbour that matches.
pub const FULL_WEIGHT: u32 = 64;

/// The filter over squared differences, along each axis: its outer, inner and middle taps. They sum
/// to 16. A wider one tells noise from motion better, and lets the edges of ghosts through.
pub const OUTER_TAP: u32 = 2;
/// See [`OUTER_TAP`].
pub const INNER_TAP: u32 = 4;
/// See [`OUTER_TAP`].
pub const MIDDLE_TAP: u32 = 4;

/// The mean squared difference that noise alone gives, in sixteenths of its variance. It is under
/// twice that, since sampling between pixels smooths the neighbour.
pub const EXPECTED_DIFFERENCE: u32 = 27;

/// A neighbour whose difference is more by e variances weighs 1 / (1 + e² times this many halves).
pub const STEEPNESS: u32 = 3;

/// How many shifted grids of 8x8 blocks are shrunk and averaged. Grid i starts at (i, 3 i).
pub const SHIFTS: u32 = 8;

/// A coefficient is halved where its square is this many tenths of the variance that averaging has
/// left. More removes more noise, and fine texture with it.
pub const LUMA_THRESHOLD: u32 = 53;
/// The same for chroma, which has less detail to lose.
pub const CHROMA_THRESHOLD: u32 = 106;

/// Fraction bits of the transform's basis.
pub const BASIS_BITS: u32 = 12;

/// Half the cosines of 1 to 7 sixteenths of pi, with [`BASIS_BITS`]: the entries of the DCT's basis.
pub const COSINES: [u32; 7] = [2009, 1892, 1703, 1448, 1138, 784, 400];
