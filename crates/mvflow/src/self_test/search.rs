//! Block search's checks.

use mvflow_core::Result;
use mvflow_core::search::{
    Block, BlockSize, BlockStreamSettings, Direction, Metric, MotionVector, Partitions,
    SearchSettings,
};

use super::checks::{Checks, MOTION, SIZE, hash};

pub(super) fn check(checks: &mut Checks) -> Result<()> {
    let [a, b] = &checks.frames;
    let field = checks
        .twin
        .search_blocks(b, a, &SearchSettings::prediction())?;
    checks.compare("compensation", |on, a, _| {
        Ok(on.compensate(a, &field)?.into_pixels())
    });

    let mut halved = SearchSettings::prediction();
    (halved.block, halved.half_size, halved.metric) = (BlockSize::B16, true, Metric::Haar);
    let mut partitions = SearchSettings::portable();
    partitions.partitions = Some(Partitions::default());
    let [mut large_window, mut large] = [SearchSettings::portable(), SearchSettings::prediction()];
    (large_window.block, large_window.max_overhang) = (BlockSize::B32, Some(2));
    (large.block, large.report_costs) = (BlockSize::B64, true);
    for (name, settings) in [
        ("exhaustive search", SearchSettings::portable()),
        ("partitions", partitions),
        ("diamond search", SearchSettings::prediction()),
        ("half-size Haar search", halved),
        ("exhaustive search of large blocks", large_window),
        ("diamond search of large blocks", large),
        ("true motion", SearchSettings::motion()),
    ] {
        checks.compare(name, |on, a, b| on.search_blocks(a, b, &settings));
        let blocks = 0..settings.predictor_grid(SIZE).area() as u32;
        let predictor = |block| {
            MotionVector::new(
                i16::from(hash(block, 0) as i8),
                i16::from(hash(block, 1) as i8),
            )
        };
        let predictors: Vec<_> = blocks.map(predictor).collect();
        checks.compare(&format!("{name} from predictors"), |on, a, b| {
            on.search_blocks_guided(a, b, &predictors, &settings)
        });
    }

    let mut video = BlockStreamSettings::default();
    (video.direction, video.temporal) = (Direction::Both, true);
    checks.compare_stream("temporal search, both ways", |on| {
        on.block_stream(SIZE, &video)
    });
    Ok(())
}

/// A device and its twin could share a mistake.
pub(super) fn check_known_motion(checks: &mut Checks) {
    let expected = MotionVector::from_pixels(MOTION[0] as f32, MOTION[1] as f32);
    let is_inner = |block: &Block| {
        (16..SIZE.width - 32).contains(&block.x) && (16..SIZE.height - 32).contains(&block.y)
    };
    let [a, b] = &checks.frames;
    let field = checks
        .device
        .search_blocks(a, b, &SearchSettings::portable());
    let wrong = field.map(|field| {
        field
            .blocks()
            .filter(is_inner)
            .find(|block| block.vector != expected)
    });
    checks.expect("known motion", wrong, Ok(None));
}
