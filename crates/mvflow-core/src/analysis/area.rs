//! The part of the frame in which the video plays, inside bars or a still surround.

use std::ops::Range;

use super::thumbnail::Thumbnail;
use crate::Size;

/// A thumbnail's pixel has changed if it moved by more grey levels than this. Noise stays under
/// it; more overlooks dark scenes.
pub(super) const STILL_GREYS: u8 = 2;

/// Beside a strong change, one that is this many times weaker is a codec's, and counts as none.
const FAINT_ONE_IN: u32 = 10;

/// A row or column is part of the picture if more than one in this many of its pixels changed.
const ACTIVE_ONE_IN: i32 = 4;

/// A surround may hold a clock or a ticker: one changed pixel for this many in the picture.
const STRAY_ONE_IN: i32 = 3;

/// With at most one for this many, the picture has clear edges. The outline of a passer-by before
/// a still camera leaves more outside its rectangle.
const CLEAR_ONE_IN: i32 = 16;

/// Thumbnail pixels at the picture's border, in which the pyramid's blur mixes it with the surround.
const BORDER: usize = 2;

/// An area of one in this many pixels is taken for the picture on the evidence of two frames. A
/// smaller one may be a caption or a moving object.
const LARGE_ONE_IN: usize = 5;

/// A smaller area than one in this many pixels holds too few points to judge.
const SMALLEST_ONE_IN: usize = 40;

/// A rectangle of a thumbnail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Area {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    /// The size of the whole thumbnail.
    size: Size,
}

/// Where two thumbnails differ, while the rest stands still.
#[derive(Debug)]
pub(super) struct Change {
    pub area: Area,
    /// Whether the two frames are enough to take it for the picture.
    pub is_certain: bool,
}

impl Change {
    pub fn between([first, second]: [&Thumbnail; 2]) -> Option<Self> {
        let changes = first
            .pixels
            .iter()
            .zip(&second.pixels)
            .map(|(a, b)| a.abs_diff(*b));
        let sum: u32 = changes.clone().map(u32::from).sum();
        let squares: u32 = changes
            .clone()
            .map(|change| u32::from(u16::from(change).pow(2)))
            .sum();
        // Weighted by itself, the mean change does not depend on how much of the frame is still.
        let still = STILL_GREYS.max((squares.checked_div(sum)? / FAINT_ONE_IN) as u8);
        let changed: Vec<_> = changes.map(|change| change > still).collect();
        let (area, is_clear) = Area::around(&changed, first.size)?;
        Some(Self {
            is_certain: is_clear && area.is_large(),
            area,
        })
    }
}

impl Area {
    pub fn whole(size: Size) -> Self {
        Self {
            columns: 0..size.width as usize,
            rows: 0..size.height as usize,
            size,
        }
    }

    /// The rectangle that holds nearly all the `changed` pixels, if they fill one, and whether its
    /// edges are clear.
    pub fn around(changed: &[bool], size: Size) -> Option<(Self, bool)> {
        let (mut area, width) = (Self::whole(size), size.width as usize);
        // Rows and columns narrow each other down, so the second pass sees a small picture clearly.
        for _ in 0..2 {
            let by_row: Vec<_> = changed
                .chunks_exact(width)
                .map(|row| count(&row[area.columns.clone()]))
                .collect();
            area.rows = busiest_run(&by_row)?;
            let mut by_column = vec![0; width];
            for row in area.rows.clone() {
                for (total, &pixel) in by_column.iter_mut().zip(&changed[row * width..]) {
                    *total += i32::from(pixel);
                }
            }
            area.columns = busiest_run(&by_column)?;
        }
        let inside = area.rows_of(changed).map(count).sum::<i32>();
        let outside = count(changed) - inside;
        (outside * STRAY_ONE_IN <= inside && area.pixels() * SMALLEST_ONE_IN >= size.area())
            .then_some((area, outside * CLEAR_ONE_IN <= inside))
    }

    /// The area of a certain `change`, or else the whole thumbnail.
    pub fn of(change: Option<&Change>, size: Size) -> Self {
        let certain = change.filter(|change| change.is_certain);
        certain.map_or(Self::whole(size), |change| change.area.clone())
    }

    pub fn pixels(&self) -> usize {
        self.columns.len() * self.rows.len()
    }

    pub fn is_large(&self) -> bool {
        self.pixels() * LARGE_ONE_IN >= self.size.area()
    }

    pub fn contains(&self, [x, y]: [usize; 2]) -> bool {
        self.columns.contains(&x) & self.rows.contains(&y)
    }

    /// Whether the two share over half of the larger.
    pub fn is_near(&self, other: &Self) -> bool {
        let shared =
            |a: &Range<usize>, b: &Range<usize>| (a.start.max(b.start)..a.end.min(b.end)).len();
        let both = shared(&self.columns, &other.columns) * shared(&self.rows, &other.rows);
        2 * both > self.pixels().max(other.pixels())
    }

    /// The area less its border with the surround. It is never empty.
    pub fn interior(&self) -> Self {
        let trim = |range: &Range<usize>, length: u32| {
            let border = BORDER.min(range.len() / 4);
            let start = if range.start == 0 { 0 } else { border };
            let end = if range.end == length as usize {
                0
            } else {
                border
            };
            range.start + start..range.end - end
        };
        Self {
            columns: trim(&self.columns, self.size.width),
            rows: trim(&self.rows, self.size.height),
            size: self.size,
        }
    }

    /// This area's part of each of its rows, from something laid out as the thumbnail is.
    pub fn rows_of<'a, T>(&self, pixels: &'a [T]) -> impl Iterator<Item = &'a [T]> {
        let rows = pixels.chunks_exact(self.size.width as usize);
        rows.skip(self.rows.start)
            .take(self.rows.len())
            .map(|row| &row[self.columns.clone()])
    }
}

fn count(pixels: &[bool]) -> i32 {
    pixels.iter().map(|&pixel| i32::from(pixel)).sum()
}

/// The run of lines whose `counts` of changed pixels most exceed a share of the largest count.
fn busiest_run(counts: &[i32]) -> Option<Range<usize>> {
    let largest = *counts.iter().max()?;
    let (mut best, mut best_sum) = (None, 0);
    let (mut start, mut sum) = (0, 0);
    for (line, count) in counts.iter().enumerate() {
        sum += count * ACTIVE_ONE_IN - largest;
        if sum <= 0 {
            (start, sum) = (line + 1, 0);
        } else if sum > best_sum {
            (best, best_sum) = (Some(start..line + 1), sum);
        }
    }
    best
}
