//! The shaders against their twins.

use mvflow::{LookaheadSettings, Size, Subpel, VectorCost};
use mvflow_tests::{AWKWARD_SIZES, hard_pairs};

use super::{SCALES, agreed, settings, video};

#[test]
fn hard_pictures_of_every_size() {
    for (size, scale) in AWKWARD_SIZES.into_iter().zip(SCALES.iter().cycle()) {
        let frames = hard_pairs(size).into_iter().flat_map(|(_, a, b)| [a, b]);
        agreed(&frames.collect::<Vec<_>>(), &settings(&[-1, 1], *scale));
    }
}

#[test]
fn random_sizes_and_settings() {
    let mut random = fastrand::Rng::with_seed(1);
    for case in 0..20 {
        let mut distances = [-3, -2, -1, 1, 2];
        random.shuffle(&mut distances);
        let count = case % (LookaheadSettings::MAX_REFERENCES + 1);
        let mut settings = settings(&distances[..count], random.choice(SCALES).unwrap());
        settings.lambda = random.choice([0, 4, 9, VectorCost::MAX_LAMBDA]).unwrap();
        settings.subpel =
            (random.choice([Subpel::Integer, Subpel::Half, Subpel::Quarter])).unwrap();
        let size = Size::new(random.u32(1..150), random.u32(1..70));
        agreed(&video(size, 6), &settings);
    }
}
