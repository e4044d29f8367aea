//! The plot of a video's camera motion, cuts and dissolves.

use std::ops::Range;

use anyhow::Result;
use mvflow::{CameraMotion, FrameAnalysis};
use plotters::coord::Shift;
use plotters::prelude::*;

use super::StagedFile;

const SIZE: (u32, u32) = (1200, 780);
const FONT: &str = "sans-serif";
const INK: RGBColor = RGBColor(60, 64, 72);
const GRID: RGBColor = RGBColor(230, 232, 236);
const CUT: RGBColor = RGBColor(214, 39, 40);
const DISSOLVE: RGBColor = RGBColor(214, 200, 236);
const SERIES: [RGBColor; 2] = [RGBColor(31, 119, 180), RGBColor(240, 140, 20)];

type Measure = fn(&CameraMotion) -> f32;

struct Panel {
    label: &'static str,
    series: &'static [(&'static str, Measure)],
    /// The axis shows at least this much, so that a still camera's noise looks like none.
    least_range: Range<f32>,
}

const PANELS: [Panel; 4] = [
    Panel {
        label: "Shift (px)",
        series: &[
            ("dx (right)", |camera| camera.dx),
            ("dy (down)", |camera| camera.dy),
        ],
        least_range: -1.0..1.0,
    },
    Panel {
        label: "Turn (° clockwise)",
        series: &[("angle", |camera| camera.angle)],
        least_range: -0.1..0.1,
    },
    Panel {
        label: "Zoom (%)",
        series: &[("scale", |camera| 100.0 * (camera.scale - 1.0))],
        least_range: -0.2..0.2,
    },
    Panel {
        label: "Inliers (%)",
        series: &[("inliers", |camera| 100.0 * camera.inliers)],
        least_range: 0.0..100.0,
    },
];

/// Plots the results of the video called `name` as SVG.
pub fn write_plot(file: &StagedFile, name: &str, frames: &[FrameAnalysis]) -> Result<()> {
    // XML cannot hold control characters, even escaped.
    let name = name.replace(char::is_control, " ");
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let title = format!("{name}: the picture's motion since the frame before");
        let body =
            (page.margin(14, 10, 10, 24)).titled(&title, (FONT, 24).into_font().color(&INK))?;
        let (key, body) = body.split_vertically(22);
        draw_key(&key)?;
        for (index, area) in body.split_evenly((PANELS.len(), 1)).iter().enumerate() {
            draw_panel(area, index, frames)?;
        }
        page.present()?;
    }
    file.fill(|out| Ok(out.write_all(svg.as_bytes())?))
}

fn draw_panel(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    index: usize,
    frames: &[FrameAnalysis],
) -> Result<()> {
    let panel = &PANELS[index];
    // A shot's first frame has nothing to be compared with, so it breaks the line.
    let shots = || frames.split(|frame| frame.cut || frame.frame == 0);
    let values = (shots().flatten()).flat_map(|frame| {
        panel
            .series
            .iter()
            .map(|(_, measure)| measure(&frame.camera))
    });
    let Range { start, end } = values.fold(panel.least_range.clone(), |range, value| {
        range.start.min(value)..range.end.max(value)
    });
    let padding = 0.06 * (end - start);
    let (low, high) = (start - padding, end + padding);
    let last_frame = frames.last().map_or(1, |last| last.frame.max(1));

    let mut chart = ChartBuilder::on(area)
        .margin_top(6)
        .x_label_area_size(36)
        .y_label_area_size(70)
        .build_cartesian_2d(0..last_frame, low..high)?;
    let text = || (FONT, 16).into_font().color(&INK);
    (chart.configure_mesh())
        .x_desc(if index + 1 == PANELS.len() {
            "Frame"
        } else {
            ""
        })
        .y_desc(panel.label)
        .x_labels(16)
        .y_labels(7)
        // Adding zero drops the sign of a zero.
        .y_label_formatter(&|value| ((value * 1e3).round() / 1e3 + 0.0).to_string())
        // With none at all, plotters never finds a spacing for the frame numbers.
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID)
        .axis_style(INK)
        .label_style(text())
        .draw()?;

    let dissolves = frames
        .chunk_by(|a, b| a.dissolve == b.dissolve)
        .filter(|run| run[0].dissolve);
    chart.draw_series(dissolves.map(|run| {
        let (first, next) = (run[0].frame, run[0].frame + run.len() as u64);
        Rectangle::new([(first, low), (next, high)], DISSOLVE.mix(0.6).filled())
    }))?;
    for (&(_, measure), colour) in panel.series.iter().zip(SERIES) {
        chart.draw_series(shots().filter(|shot| !shot.is_empty()).map(|shot| {
            let points: Vec<_> = shot.iter().map(|f| (f.frame, measure(&f.camera))).collect();
            PathElement::new(points, colour.stroke_width(2))
        }))?;
    }
    let cuts = frames.iter().filter(|frame| frame.cut);
    chart.draw_series(
        cuts.map(|cut| PathElement::new([(cut.frame, low), (cut.frame, high)], CUT)),
    )?;
    Ok(())
}

/// Names the colours of the first panel in a row of their own, where they hide no data.
fn draw_key(area: &DrawingArea<SVGBackend<'_>, Shift>) -> Result<()> {
    let names = PANELS[0].series.iter().map(|&(name, _)| name);
    for (left, (name, colour)) in (72..).step_by(130).zip(
        names
            .zip(SERIES)
            .chain([("cut", CUT), ("dissolve", DISSOLVE)]),
    ) {
        area.draw(&PathElement::new(
            [(left, 12), (left + 18, 12)],
            colour.stroke_width(2),
        ))?;
        area.draw_text(name, &(FONT, 16).into_font().color(&INK), (left + 24, 6))?;
    }
    Ok(())
}
