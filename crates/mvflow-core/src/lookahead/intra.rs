//! The ways to predict a block from the pixels above it and to its left.

/// A way to predict a block from its own frame: the directions of H.264, with DC and planar.
///
/// The numbers are those that the GPU writes, and of equal modes the lowest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IntraMode {
    /// The mean of the row above and the column to the left.
    Dc = 0,
    /// The mean of a ramp across and a ramp down.
    Planar = 1,
    /// The row above, repeated.
    Vertical = 2,
    /// The column to the left, repeated.
    Horizontal = 3,
    /// At 45 degrees, from the top right.
    DownLeft = 4,
    /// At 45 degrees, from the top left.
    DownRight = 5,
    /// Half a pixel to the right for each row down.
    VerticalRight = 6,
    /// Half a pixel down for each column to the right.
    HorizontalDown = 7,
    /// Half a pixel to the left for each row down.
    VerticalLeft = 8,
    /// Half a pixel up for each column to the right.
    HorizontalUp = 9,
}

impl IntraMode {
    /// Every mode, in the order of their numbers.
    pub const ALL: &[Self] = &[
        Self::Dc,
        Self::Planar,
        Self::Vertical,
        Self::Horizontal,
        Self::DownLeft,
        Self::DownRight,
        Self::VerticalRight,
        Self::HorizontalDown,
        Self::VerticalLeft,
        Self::HorizontalUp,
    ];

    /// For a directional mode, the edge that it copies (1 above, -1 to the left), and how many half
    /// pixels further along that edge it reads for each pixel away from it.
    #[doc(hidden)]
    pub const fn direction(self) -> Option<[i32; 2]> {
        match self {
            Self::Dc | Self::Planar => None,
            Self::Vertical => Some([1, 0]),
            Self::Horizontal => Some([-1, 0]),
            Self::DownLeft => Some([1, 2]),
            Self::DownRight => Some([1, -2]),
            Self::VerticalRight => Some([1, -1]),
            Self::HorizontalDown => Some([-1, -1]),
            Self::VerticalLeft => Some([1, 1]),
            Self::HorizontalUp => Some([-1, 1]),
        }
    }
}
