//! Block search with 16x16 blocks.

use anyhow::{Result, ensure};
use mvflow::{
    Backend, BlockField, BlockSize, BlockStreamSettings, Context, PlaneBuf, SearchSettings,
    SearchWindow, Subpel,
};

use super::Row;
use crate::bench::{Bench, Fresh, Timing};

pub const ROWS: &[Row] = &[
    ("blocks_half", blocks_half),
    ("blocks_16", |bench| time(bench, &macroblocks())),
    ("blocks_exhaustive", blocks_exhaustive),
    ("blocks_default", |bench| {
        time(bench, &SearchSettings::default())
    }),
    ("stream_blocks", stream_blocks),
];

fn macroblocks() -> SearchSettings {
    let mut settings = SearchSettings::default();
    settings.block = BlockSize::B16;
    settings
}

fn blocks_half(bench: &Bench<'_>) -> Result<Timing> {
    let mut settings = macroblocks();
    settings.half_size = true;
    time(bench, &settings)
}

fn blocks_exhaustive(bench: &Bench<'_>) -> Result<Timing> {
    let mut settings = SearchSettings::exhaustive(SearchWindow::new(-16..=16, -12..=12));
    (settings.block, settings.subpel) = (BlockSize::B16, Subpel::Integer);
    time(bench, &settings)
}

fn time(bench: &Bench<'_>, settings: &SearchSettings) -> Result<Timing> {
    bench.call(
        Fresh::First,
        |context, source, reference| context.search_blocks(source, reference, settings),
        |field| check_prediction(&bench.input.a, &bench.input.b, Some(field)),
    )
}

fn stream_blocks(bench: &Bench<'_>) -> Result<Timing> {
    let (a, b) = (&bench.input.a, &bench.input.b);
    bench.stream(
        |context| context.block_stream(a.size(), &BlockStreamSettings::new(macroblocks())),
        |results| check_prediction(b, a, results[1].backward.as_ref()),
    )
}

/// The vectors must at least halve the squared difference between the frames.
pub fn check_prediction(
    source: &PlaneBuf,
    reference: &PlaneBuf,
    field: Option<&BlockField>,
) -> Result<()> {
    let field = field.ok_or_else(|| anyhow::anyhow!("the search gave no field"))?;
    let error = |other: &PlaneBuf| -> u64 {
        let pixels = source.pixels().iter().zip(other.pixels());
        pixels.map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum()
    };
    let (moved, still) = (
        error(&Context::new(Backend::Cpu)?.compensate(reference, field)?),
        error(reference),
    );
    ensure!(
        2 * moved <= still,
        "the vectors take the squared error from {still} only to {moved}"
    );
    Ok(())
}
