//! Pictures of corners and tracks.

use std::collections::HashMap;

use mvflow::Point;

use super::canvas::{Canvas, Colour, mark_colour};

/// How many positions a trail shows.
const TRAIL_LENGTH: usize = 10;
/// A trail that spans less than this many pixels has no direction worth a colour.
const LEAST_MOTION: f32 = 0.5;
const STILL: Colour = [235, 235, 235];
const LOST: Colour = [255, 40, 40];
const CORNER: Colour = [90, 255, 140];

pub fn draw_corners(canvas: &mut Canvas, corners: impl Iterator<Item = Point>) {
    for corner in corners {
        canvas.ring([corner.x, corner.y], 2.8, CORNER);
    }
}

/// Draws each point's move from its start to its end, or a cross at the start if it was lost.
pub fn draw_moves(canvas: &mut Canvas, moves: impl Iterator<Item = (Point, Option<Point>)>) {
    for (Point { x, y }, end) in moves {
        match end {
            Some(end) => draw_trail(canvas, &[[x, y], [end.x, end.y]]),
            None => {
                let arm = 2.0 * canvas.pen();
                let falling = [[x - arm, y - arm], [x + arm, y + arm]];
                let rising = [[x - arm, y + arm], [x + arm, y - arm]];
                canvas.lines(&[&falling, &rising], LOST);
            }
        }
    }
}

/// The recent positions of a video's live points, by id.
#[derive(Default)]
pub struct Trails(HashMap<u64, Trail>);

#[derive(Clone, Copy, Default)]
struct Trail {
    /// The newest is last, and only the last `length` count.
    positions: [[f32; 2]; TRAIL_LENGTH],
    length: usize,
}

impl Trails {
    /// Extends the trails of the `live` points and forgets all others. What it gives draws the
    /// trails as they now are, on any thread.
    pub fn advance(
        &mut self,
        live: impl Iterator<Item = (u64, Point)>,
    ) -> impl FnOnce(&mut Canvas) + Send + 'static {
        let trails: Vec<_> = live
            .map(|(id, position)| {
                let mut trail = self.0.get(&id).copied().unwrap_or_default();
                trail.positions.copy_within(1.., 0);
                trail.positions[TRAIL_LENGTH - 1] = [position.x, position.y];
                trail.length = TRAIL_LENGTH.min(trail.length + 1);
                (id, trail)
            })
            .collect();
        self.0.clear();
        self.0.extend(trails.iter().copied());
        move |canvas| {
            for (_, trail) in trails {
                draw_trail(canvas, &trail.positions[TRAIL_LENGTH - trail.length..]);
            }
        }
    }
}

/// A line through the positions, with a dot on the last.
fn draw_trail(canvas: &mut Canvas, trail: &[[f32; 2]]) {
    let (Some(first), Some(&last)) = (trail.first(), trail.last()) else {
        return;
    };
    let motion = [last[0] - first[0], last[1] - first[1]];
    if motion[0].hypot(motion[1]) < LEAST_MOTION {
        return canvas.dot(last, 1.6, STILL);
    }
    canvas.lines(&[trail], mark_colour(motion));
    canvas.dot(last, 1.6, mark_colour(motion));
}
