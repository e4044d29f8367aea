//! Dense flow, and the warp.

use mvflow::{Flow, FlowSettings, FrameBuf, Size};

use super::{Digest, Hashed, assert_golden, footage};

impl Hashed for Flow {
    fn feed(&self, digest: &mut Digest) {
        digest.add(self.vectors().as_flattened());
        digest.add(self.confidences()).add(self.occlusions());
    }
}

impl Hashed for FrameBuf {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.size()).add(self.bytes());
    }
}

#[test]
fn results_are_as_listed() {
    let size = Size::new(275, 99);
    let [a, b] = [0, 1].map(|time| footage::frame(size, 0, time));
    let vectors: Vec<_> = (footage::vectors(size).iter())
        .map(|vector| vector.to_pixels())
        .collect();
    assert_golden(include_str!("flow.txt"), |context, cases| {
        for (name, settings) in [
            ("accurate", FlowSettings::accurate()),
            ("fast", FlowSettings::fast()),
        ] {
            cases.add(
                name,
                &context.flow_both_ways(&a, &b, &settings).unwrap().to_vec(),
            );
        }
        cases.add("warp", &context.warp(&a, &vectors).unwrap());
    });
}
