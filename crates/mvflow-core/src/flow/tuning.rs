//! The constants of dense flow, which its twin and its shaders share.
//!
//! Lengths are city-block lengths, in 1/64 px unless marked. A *round trip* is how far from its start
//! a pixel ends, going to the other frame and back.

/// The side of the square of pixels that has one set of candidate models. A row of it fills two
/// words, so this is fixed.
pub const CELL: u32 = 8;

/// The most models that a cell's pixels choose among. A pick has two bits, so this is fixed.
pub const CANDIDATES: u32 = 4;

/// Candidates come from the eight neighbours, then from the eight cells this many cells away. Those
/// lie clear of the window that the cell's own model was matched with.
pub const FAR_RING: u32 = 3;

/// A candidate must differ from every earlier one by this much for each cell that it comes from
/// away. Less fills the places with copies of one surface.
pub const DISTINCT: u32 = 64;

/// A neighbour that disagrees by more than this adds no more doubt.
pub const MAX_DISSENT: u32 = 256;

/// What one differing census bit of a pixel costs. With the costs below, a pixel costs at most 42,
/// so five of them fit a byte.
pub const BIT_COST: u32 = 4;

/// A pixel's cost rises by one for each step of this much in its round trip.
pub const ROUND_TRIP_STEP: u32 = 32;

/// The most that a round trip costs. More hands occluded pixels to whatever covers them.
pub const MAX_ROUND_TRIP_COST: u32 = 6;

/// The cost of a pixel that leaves the frame: a little worse than chance. Less pushes pixels out.
pub const LEAVING_COST: u32 = 23;

/// What a neighbour's model costs a pixel more than the cell's own; a far one's costs twice this.
/// Less lets noise choose in flat areas.
pub const NEIGHBOUR_COST: u32 = 2;

/// Greys are compared without this many low bits, which leaves room to compare four in a word.
pub const GREY_SHIFT: u32 = 2;

/// A pixel sums the costs of those whose shifted greys are within this of its own. More blurs the
/// edges of motion across those of the picture.
pub const ALIKE: u32 = 4;

/// The shifted grey beyond the frame's edges, which is like no real one.
pub const NO_GREY: u32 = 96;

/// Pixels between the 3x3 taps of the median. More removes larger blotches, and thin objects too.
pub const MEDIAN_STEP: u32 = 6;

/// A tap is confirmed if its round trip is shorter than this.
pub const CONFIRMED_ROUND_TRIP: u32 = 128;

/// The weights of an unconfirmed tap and of a confirmed one, at the pixel's own grey.
pub const TAP_WEIGHT: u32 = 64;
/// See [`TAP_WEIGHT`].
pub const CONFIRMED_TAP_WEIGHT: u32 = 512;

/// A tap's weight halves for each step of this many greys between it and the pixel.
pub const TAP_GREY_STEP: u32 = 6;

/// The median counts no distance as longer than this, which keeps its sums under 2^27.
pub const MAX_TAP_DISTANCE: u32 = (1 << 14) - 1;

/// Taps nearer than this to the median are averaged with it. More mixes different surfaces.
pub const SAME_SURFACE: u32 = 64;

/// The doubt that halves the confidence. Doubt is a length: the round trip, plus the mean dissent
/// of the cell's neighbours, plus up to a pixel for a poor match.
pub const HALF_CONFIDENCE: u32 = 128;

/// A pixel is occluded if its round trip is longer than this, plus a share of its vector.
pub const OCCLUDED_ROUND_TRIP: u32 = 64;

/// That share is one part in this many, since fast motion is measured less exactly.
pub const OCCLUDED_SHARE: u32 = 32;
