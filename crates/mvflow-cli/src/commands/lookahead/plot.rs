//! The plot of a video's costs.

use anyhow::Result;
use plotters::prelude::{Color, PathElement, RGBColor};

use super::Totals;
use crate::output::StagedFile;
use crate::output::chart::{BLUE, GREEN, ORANGE, draw_axes, write_page};

type Series = (&'static str, RGBColor, fn(&Totals) -> u64);

const SERIES: [Series; 3] = [
    ("intra", ORANGE, |totals| totals.intra),
    ("inter", BLUE, |totals| totals.inter),
    ("best", GREEN, |totals| totals.best),
];

/// Plots the costs of the video called `name` as SVG. `best` is left out where it only repeats `inter`.
pub fn write_plot(file: &StagedFile, name: &str, frames: &[Totals]) -> Result<()> {
    let best_differs = frames.iter().any(|totals| totals.best != totals.inter);
    let series = &SERIES[..2 + usize::from(best_differs)];
    let key: Vec<_> = series
        .iter()
        .map(|&(name, colour, _)| (name, colour))
        .collect();
    let per_block = |totals: &Totals, cost: u64| cost as f32 / totals.blocks as f32;
    let highest = (frames.iter()).fold(1.0, |most, totals| {
        per_block(totals, totals.intra).max(most)
    });
    let last_frame = frames.last().map_or(0, |last| last.frame);
    let title = format!("{name}: each frame's estimated cost");
    write_page(file, &title, &key, |area| {
        let labels = ["Frame", "Mean cost of a block"];
        let mut chart = draw_axes(area, last_frame, 0.0..1.06 * highest, labels)?;
        chart.draw_series(series.iter().map(|(_, colour, cost)| {
            let point = |totals: &Totals| (totals.frame, per_block(totals, cost(totals)));
            let points: Vec<_> = frames.iter().map(point).collect();
            PathElement::new(points, colour.stroke_width(2))
        }))?;
        Ok(())
    })
}
