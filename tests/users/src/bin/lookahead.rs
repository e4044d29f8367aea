//! An encoder's lookahead: each frame's inter cost, from padded luma planes.

use mvflow::{
    Backend, BlockSize, BlockStreamSettings, Context, Direction, FrameBlocks, Metric, Plane,
    SearchSettings, Size,
};
use mvflow_users::{Outcome, wall};

const SIZE: Size = Size::new(350, 200);
const STRIDE: u32 = 384;

fn main() -> Outcome {
    let mut search = SearchSettings::prediction();
    search.block = BlockSize::B16;
    search.half_size = true;
    search.metric = Metric::Haar;
    let mut settings = BlockStreamSettings::new(search);
    settings.direction = Direction::Both;
    settings.temporal = true;
    let mut stream = Context::new(Backend::Auto)?.block_stream(SIZE, &settings)?;

    let mut costs = Vec::new();
    let mut note = |result: FrameBlocks| {
        let cost = (result.backward).map(|field| field.distortions().iter().sum::<u32>());
        costs.extend(cost.map(|cost| (cost, result.frame)));
    };
    for left in [0, 4, 8, 5000, 5004, 5008] {
        let luma = wall(left, 0, STRIDE, SIZE.height);
        if let Some(result) = stream.push(Plane::with_stride(&luma, SIZE, STRIDE as usize)?)? {
            note(result);
        }
    }
    while let Some(result) = stream.receive()? {
        note(result);
    }
    println!("costs and frames: {costs:?}");
    assert_eq!(costs.iter().max().map(|&(_, frame)| frame), Some(3));
    Ok(())
}
