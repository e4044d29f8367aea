//! Both pyramids, and the true-motion search.

use mvflow::SearchSettings;

use super::Row;
use super::search::check_prediction;
use crate::bench::Fresh;

pub const ROWS: &[Row] = &[("blocks_motion", |bench| {
    bench.call(
        Fresh::Both,
        |context, source, reference| {
            context.search_blocks(source, reference, &SearchSettings::motion())
        },
        |field| check_prediction(&bench.input.a, &bench.input.b, Some(field)),
    )
})];
