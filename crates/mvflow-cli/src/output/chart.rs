//! What plots against frame numbers share: the page, its key, and the axes.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::types::{RangedCoordf32, RangedCoordu64};
use plotters::prelude::*;

use super::StagedFile;

const SIZE: (u32, u32) = (1200, 780);
const FONT: &str = "sans-serif";
const INK: RGBColor = RGBColor(60, 64, 72);
const GRID: RGBColor = RGBColor(230, 232, 236);

pub const BLUE: RGBColor = RGBColor(31, 119, 180);
pub const ORANGE: RGBColor = RGBColor(240, 140, 20);
pub const GREEN: RGBColor = RGBColor(44, 150, 70);

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Chart<'a, 'b> =
    ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordu64, RangedCoordf32>>;

/// Writes an SVG page with a title, a key that names the colours, and what `draw` puts below them.
pub fn write_page(
    file: &StagedFile,
    title: &str,
    key: &[(&str, RGBColor)],
    draw: impl FnOnce(&Area<'_>) -> Result<()>,
) -> Result<()> {
    // XML cannot hold control characters, even escaped.
    let title = title.replace(char::is_control, " ");
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let body = (page.margin(14, 10, 10, 24)).titled(&title, text_style(24))?;
        // The key has a row of its own, where it hides no data.
        let (key_row, body) = body.split_vertically(22);
        for (left, (name, colour)) in (72..).step_by(130).zip(key) {
            let line = [(left, 12), (left + 18, 12)];
            key_row.draw(&PathElement::new(line, colour.stroke_width(2)))?;
            key_row.draw_text(name, &text_style(16), (left + 24, 6))?;
        }
        draw(&body)?;
        page.present()?;
    }
    file.fill(|out| Ok(out.write_all(svg.as_bytes())?))
}

/// Draws axes for frames 0 to `last_frame` and for `values`. The labels are for x, then y.
pub fn draw_axes<'a, 'b>(
    area: &'a Area<'b>,
    last_frame: u64,
    values: Range<f32>,
    [x_label, y_label]: [&str; 2],
) -> Result<Chart<'a, 'b>> {
    let mut chart = ChartBuilder::on(area)
        .margin_top(6)
        .x_label_area_size(36)
        .y_label_area_size(70)
        .build_cartesian_2d(0..last_frame.max(1), values)?;
    (chart.configure_mesh())
        .x_desc(x_label)
        .y_desc(y_label)
        .x_labels(16)
        .y_labels(7)
        // Adding zero drops the sign of a zero.
        .y_label_formatter(&|value| ((value * 1e3).round() / 1e3 + 0.0).to_string())
        // With none at all, plotters never finds a spacing for the frame numbers.
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID)
        .axis_style(INK)
        .label_style(text_style(16))
        .draw()?;
    Ok(chart)
}

fn text_style(size: u32) -> TextStyle<'static> {
    (FONT, size).into_font().color(&INK)
}
