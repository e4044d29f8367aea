//! What the cases of all block searches share.

use mvflow::{
    BlockField, BlockSize, BlockStreamSettings, Context, Direction, FrameBlocks, Metric,
    MotionVector, PlaneBuf, SearchSettings, Shape, Subpel,
};

use super::{Cases, Digest, Hashed, footage};

impl Hashed for MotionVector {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.x).add(&self.y);
    }
}

impl Hashed for Shape {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&(*self as u32));
    }
}

impl Hashed for BlockField {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.grid()).add(&self.cell().side());
        digest.add(self.vectors()).add(self.distortions());
        digest.add(&self.confidences()).add(&self.shapes());
    }
}

impl Hashed for FrameBlocks {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.frame);
        digest.add(&self.backward).add(&self.forward);
    }
}

/// A name, and how it changes a preset.
pub type Mode = (&'static str, fn(&mut SearchSettings));

/// What every method accepts.
pub const MODES: [Mode; 6] = [
    ("preset", |_| {}),
    ("4x4", |settings| settings.block = BlockSize::B4),
    ("16x16", |settings| settings.block = BlockSize::B16),
    ("whole pixels", |settings| settings.subpel = Subpel::Integer),
    ("half pixels", |settings| settings.subpel = Subpel::Half),
    ("haar", |settings| settings.metric = Metric::Haar),
];

/// Not for exhaustive search.
pub const HALF_SIZE: Mode = ("half size", |settings| settings.half_size = true);

/// Adds a case for each mode of `preset`: its fields without predictors, and with them.
pub fn add_modes<'a>(
    context: &Context,
    cases: &mut Cases,
    (method, preset): (&str, SearchSettings),
    frames: &[PlaneBuf],
    modes: impl IntoIterator<Item = &'a Mode>,
) {
    let (source, reference) = (&frames[1], &frames[0]);
    for (mode, change) in modes {
        let mut settings = preset.clone();
        change(&mut settings);
        let predictors = footage::vectors(settings.predictor_grid(source.size()));
        let fields = [
            context.search_blocks(source, reference, &settings),
            context.search_blocks_guided(source, reference, &predictors, &settings),
        ];
        let name = format!("{method}, {mode}");
        cases.add(&name, &fields.map(Result::unwrap).as_slice());
    }
}

/// The results of a stream that searches both ways.
pub fn both_ways(
    context: &Context,
    frames: &[PlaneBuf],
    search: SearchSettings,
    temporal: bool,
) -> Vec<FrameBlocks> {
    let mut settings = BlockStreamSettings::new(search);
    (settings.direction, settings.temporal) = (Direction::Both, temporal);
    let stream = context.block_stream(frames[0].size(), &settings).unwrap();
    mvflow_tests::play(stream, frames)
}
