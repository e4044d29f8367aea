//! Runs as many passes as it takes to search every block's own window.
//!
//! The hardware has three restrictions that mvflow's settings do not:
//!
//! - A pass has one window a macroblock. Blocks with different predictors take a pass each, and so
//!   do the tiles of a larger window.
//! - A window's centre must be on an even row. Odd ones search a copy of the reference that is one
//!   row lower.
//! - A window must touch the frame. One that does not sees only repeated edge pixels, and sees the
//!   same when it is pulled back until it just touches.
//!
//! Without predictors, each of Intel's own windows takes one pass.

use mvflow_core::search::{MotionVector, SearchRequest};
use mvflow_core::{Result, Size};
use opencl3::memory::Image;

use crate::config::Config;
use crate::engine::{Engine, MACROBLOCK, Match, Pass, positions};
use crate::error::unsupported;
use crate::window::Offset;

/// The farthest that the hardware looks, in pixels.
const MAX_REACH: i32 = 2047;

/// Where the hardware's window goes, for one cell and one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Placement {
    centre: [i16; 2],
    /// How many rows lower the reference must be: 0 or 1.
    drop: u32,
    /// What turns the hardware's vector into the true one.
    correction: Offset,
}

impl Placement {
    /// Places a window centred on `wanted` for the macroblock whose top-left pixel is `corner`.
    fn new(wanted: Offset, radius: Offset, corner: [u32; 2], frame: Size) -> Result<Self> {
        let [x, y] = [(0, frame.width), (1, frame.height)].map(|(axis, side)| {
            let (corner, radius) = (corner[axis] as i32, radius[axis]);
            let last_column_on_first_pixel = -(corner + MACROBLOCK as i32 - 1 + radius - 1);
            let first_column_on_last_pixel = side as i32 - 1 - corner + radius;
            wanted[axis].clamp(last_column_on_first_pixel, first_column_on_last_pixel)
        });
        let drop = y & 1;
        let y = y + drop;
        if x.abs() + radius[0] > MAX_REACH || y.abs() + radius[1] > MAX_REACH {
            return Err(unsupported(format!(
                "a predictor that centres a window on {wanted:?}: it must stay within {MAX_REACH} \
                 pixels"
            )));
        }
        Ok(Self {
            centre: [x as i16, y as i16],
            drop: drop as u32,
            correction: [wanted[0] - x, wanted[1] - y],
        })
    }

    fn correct(&self, found: Match) -> Match {
        let [x, y] = self.correction.map(|pixels| 4 * pixels as i16);
        Match {
            vector: MotionVector::new(
                found.vector.x.saturating_add(x),
                found.vector.y.saturating_add(y),
            ),
            ..found
        }
    }
}

/// Both frames on the device, with the reference `drop` rows lower.
struct Frames {
    source: Image,
    reference: Image,
    size: Size,
    drop: u32,
}

impl Frames {
    /// Pads to whole macroblocks, since what the hardware reads in one that overhangs is not known.
    fn upload(engine: &Engine, request: &SearchRequest<'_>, drop: u32) -> Result<Self> {
        let frame = request.source().size();
        let grid = Size::new(frame.width, frame.height + drop).cells(MACROBLOCK);
        let size = Size::new(grid.width * MACROBLOCK, grid.height * MACROBLOCK);
        Ok(Self {
            source: engine.upload(request.source(), size, 0)?,
            reference: engine.upload(request.reference(), size, drop)?,
            size,
            drop,
        })
    }

    /// Runs passes until every one of `cells` has been searched in its own window, and gives each
    /// cell's position and match to `report`.
    fn search(
        &self,
        engine: &mut Engine,
        mut config: Config,
        mut cells: Vec<([u32; 2], Placement)>,
        mut report: impl FnMut([u32; 2], Match),
    ) -> Result<()> {
        if let Some(cost) = &mut config.cost {
            cost.centre.y += 4 * self.drop as i16;
        }
        let (grid, across) = (self.size.cells(MACROBLOCK), MACROBLOCK / config.cell.side());
        let macroblock = |[x, y]: [u32; 2]| (y / across * grid.width + x / across) as usize;
        while !cells.is_empty() {
            // The last waiting cell of a macroblock places its window, so every pass makes progress.
            let mut centres = vec![[0, 0]; grid.area()];
            for &(cell, placement) in &cells {
                centres[macroblock(cell)] = placement.centre;
            }
            let matches = engine.run(&Pass {
                source: &self.source,
                reference: &self.reference,
                size: self.size,
                config,
                centres: &centres,
            })?;
            cells.retain(|&(cell @ [x, y], placement)| {
                let served = placement.centre == centres[macroblock(cell)];
                if served {
                    let found = matches[(y * grid.width * across + x) as usize];
                    report(cell, placement.correct(found));
                }
                !served
            });
        }
        Ok(())
    }
}

/// The best match of each cell of the frame over all `tiles` around its centre, in reading order.
pub(crate) fn search(
    engine: &mut Engine,
    request: &SearchRequest<'_>,
    config: &Config,
    centres: &[Offset],
    tiles: &[Offset],
) -> Result<Vec<Match>> {
    let (frame, side) = (request.source().size(), config.cell.side());
    let grid = frame.cells(side);
    let centre_of = |[x, y]: [u32; 2]| centres[(y * grid.width + x) as usize];
    let mut best: Vec<Option<Match>> = vec![None; grid.area()];
    let mut keep_best = |cell @ [x, y]: [u32; 2], found: Match| {
        let rank =
            |candidate: &Match| (candidate.score, distance(candidate.vector, centre_of(cell)));
        let best = &mut best[(y * grid.width + x) as usize];
        if best.is_none_or(|best| rank(&found) < rank(&best)) {
            *best = Some(found);
        }
    };
    let mut uploaded = [None, None];
    for tile in tiles {
        let mut by_drop = [Vec::new(), Vec::new()];
        for cell in positions(grid) {
            let [x, y] = centre_of(cell);
            let corner = cell.map(|n| n * side / MACROBLOCK * MACROBLOCK);
            let wanted = [x + tile[0], y + tile[1]];
            let placement = Placement::new(wanted, config.window.radius(), corner, frame)?;
            by_drop[placement.drop as usize].push((cell, placement));
        }
        for ((cells, frames), drop) in by_drop.into_iter().zip(&mut uploaded).zip(0..) {
            if frames.is_none() && !cells.is_empty() {
                *frames = Some(Frames::upload(engine, request, drop)?);
            }
            if let Some(frames) = frames {
                frames.search(engine, *config, cells, &mut keep_best)?;
            }
        }
    }
    Ok(best.into_iter().flatten().collect())
}

/// From a vector to a window's centre, in quarter pixels along both axes.
fn distance(vector: MotionVector, [x, y]: Offset) -> u32 {
    i32::from(vector.x).abs_diff(4 * x) + i32::from(vector.y).abs_diff(4 * y)
}

#[cfg(test)]
mod tests {
    use mvflow_core::Error;

    use super::*;

    #[test]
    fn a_window_out_of_reach_is_refused_unless_the_frame_ends_first() {
        let place = |width| Placement::new([3000, 0], [16, 12], [0, 0], Size::new(width, 16));
        assert_eq!(place(64).unwrap().centre, [79, 0]);
        assert!(matches!(place(4096), Err(Error::Unsupported { .. })));
    }
}
