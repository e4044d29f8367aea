//! Three reductions of one frame.

use anyhow::{Result, ensure};

use super::Row;
use crate::bench::{Bench, Fresh, Timing};
use crate::input::open;

pub const ROWS: &[Row] = &[("pyramid", pyramid)];

fn pyramid(bench: &Bench<'_>) -> Result<Timing> {
    bench.call(
        Fresh::First,
        |context, first, _| context.reduce_frame(first, 3),
        |levels| {
            let Some(folder) = &bench.input.references else {
                return Ok(());
            };
            for (number, level) in (1..).zip(levels) {
                let opencv = open(&folder.join(format!("opencv-level{number}.png")))?;
                ensure!(
                    level.pixels() == opencv.as_bytes(),
                    "level {number} differs from OpenCV's"
                );
            }
            Ok(())
        },
    )
}
