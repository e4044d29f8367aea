//! The hardware's windows, and how they cover any other.

use std::ops::RangeInclusive;

use mvflow_core::Result;
use mvflow_core::search::SearchWindow;

use crate::discovery::Interface;
use crate::error::unsupported;

/// Whole pixels, x then y.
pub(crate) type Offset = [i32; 2];

/// A window that the hardware searches in one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HardwareWindow {
    Radius16x12,
    Radius6,
    Radius4,
    Radius2,
}

impl HardwareWindow {
    /// The windows of an interface, the largest first.
    pub const fn all(interface: Interface) -> &'static [Self] {
        use HardwareWindow::{Radius2, Radius4, Radius6, Radius16x12};
        match interface {
            Interface::DeviceSide => &[Radius16x12, Radius6, Radius4, Radius2],
            Interface::BuiltIn => &[Radius16x12, Radius4, Radius2],
        }
    }

    /// A radius r covers the offsets -r to r - 1 from the window's centre.
    pub const fn radius(self) -> Offset {
        match self {
            Self::Radius16x12 => [16, 12],
            Self::Radius6 => [6, 6],
            Self::Radius4 => [4, 4],
            Self::Radius2 => [2, 2],
        }
    }

    /// The largest hardware window that fits in `window`, and the centres at which it covers
    /// exactly that. The last tile of a row or column overlaps its neighbour to fit.
    pub fn tile(window: SearchWindow, interface: Interface) -> Result<(Self, Vec<Offset>)> {
        let tile_with = |hardware: &Self| {
            let [across, down] = hardware.radius();
            let columns = centres(window.x(), across)?;
            let rows = centres(window.y(), down)?.into_iter();
            let tiles = rows.flat_map(|y| columns.iter().map(move |&x| [x, y]));
            Some((*hardware, tiles.collect()))
        };
        let tiling = Self::all(interface).iter().find_map(tile_with);
        tiling.ok_or_else(|| {
            unsupported(format!(
                "the window {:?} by {:?}: it needs 4 offsets or more on each axis",
                window.x(),
                window.y()
            ))
        })
    }
}

/// The centres of the tiles along one axis, unless even one tile is too long.
fn centres(offsets: RangeInclusive<i32>, radius: i32) -> Option<Vec<i32>> {
    let (first, last) = (offsets.start() + radius, offsets.end() + 1 - radius);
    let spaced = (first..last).step_by(2 * radius as usize);
    (first <= last).then(|| spaced.chain([last]).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn offsets(x: RangeInclusive<i32>, y: RangeInclusive<i32>) -> BTreeSet<Offset> {
        y.flat_map(|y| x.clone().map(move |x| [x, y])).collect()
    }

    #[test]
    fn intels_windows_take_one_pass() {
        for (window, expected) in [
            (SearchWindow::INTEL_2, HardwareWindow::Radius2),
            (SearchWindow::INTEL_4, HardwareWindow::Radius4),
            (SearchWindow::INTEL_6, HardwareWindow::Radius6),
            (SearchWindow::INTEL_16X12, HardwareWindow::Radius16x12),
        ] {
            let tiling = HardwareWindow::tile(window, Interface::DeviceSide);
            assert_eq!(tiling, Ok((expected, vec![[0, 0]])));
        }
    }

    #[test]
    fn tiles_cover_a_window_and_nothing_else() {
        let mut random = fastrand::Rng::with_seed(1);
        for interface in [Interface::DeviceSide, Interface::BuiltIn].repeat(40) {
            let [x, y] = [(); 2].map(|()| {
                let first = random.i32(-40..10);
                first..=first + random.i32(3..60)
            });
            let window = SearchWindow::new(x.clone(), y.clone());
            let (hardware, tiles) = HardwareWindow::tile(window, interface).unwrap();
            let [across, down] = hardware.radius();
            let covered: BTreeSet<_> = (tiles.iter())
                .flat_map(|[x, y]| offsets(x - across..=x + across - 1, y - down..=y + down - 1))
                .collect();
            assert_eq!(covered, offsets(x, y), "{window:?}");
        }
    }
}
