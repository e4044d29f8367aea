//! Both pyramids, and dense flow with its confidence and occlusion mask.

use anyhow::{Result, ensure};
use mvflow::{Backend, Context, Flow, FlowSettings};

use super::Row;
use crate::bench::{Bench, Fresh, Timing};
use crate::input::Input;

pub const ROWS: &[Row] = &[
    ("flow", |bench| time(bench, &FlowSettings::accurate())),
    ("flow_fast", |bench| time(bench, &FlowSettings::fast())),
];

fn time(bench: &Bench<'_>, settings: &FlowSettings) -> Result<Timing> {
    bench.call(
        Fresh::Both,
        |context, first, second| context.flow(first, second, settings),
        |flow| check_flow(bench.input, flow),
    )
}

/// Warping the second frame by the flow must at least halve its squared difference from the first.
fn check_flow(Input { a, b, .. }: &Input, flow: &Flow) -> Result<()> {
    let warped = Context::new(Backend::Cpu)?.warp(b, flow.vectors())?;
    let [before, after] = [b.pixels(), warped.bytes()].map(|other| {
        let differences = a.pixels().iter().zip(other).map(|(a, &b)| a.abs_diff(b));
        differences
            .map(|greys| u64::from(greys).pow(2))
            .sum::<u64>()
    });
    ensure!(
        2 * after <= before,
        "the flow takes the squared difference only from {before} to {after}"
    );
    Ok(())
}
