//! The shaders against their twins.

use mvflow::{BlockSize, Metric, MotionVector, Partitions, SearchSettings, Size};
use mvflow_tests::{AWKWARD_SIZES, Padded, gpu, hard_pairs, noise, scene, waves};

use super::{agreed, random_settings, random_vectors, settings};

#[test]
fn hard_pictures_of_every_size() {
    let all = [
        SearchSettings::default(),
        settings(|settings| settings.block = BlockSize::B4),
        settings(|settings| settings.block = BlockSize::B16),
        settings(|settings| (settings.block, settings.half_size) = (BlockSize::B16, true)),
        settings(|settings| settings.partitions = Some(Partitions::default())),
        SearchSettings::portable(),
        settings(|settings| (settings.block, settings.metric) = (BlockSize::B64, Metric::Satd)),
    ];
    for size in AWKWARD_SIZES {
        let pairs = hard_pairs(size);
        for settings in &all {
            for (_, a, b) in &pairs {
                agreed([a, b], None, settings);
            }
        }
    }
}

#[test]
fn random_sizes_strides_and_settings() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        let size = Size::new(random.u32(1..100), random.u32(1..70));
        let settings = random_settings(&mut random);
        let [dx, dy] = [(); 2].map(|()| 20.0 * random.f64() - 10.0);
        let (a, b) = match random.u8(..4) {
            0 => (noise(size, 1), noise(size, 2)),
            1 => (waves(size, 0.0, 0.0), waves(size, dx, dy)),
            _ => (
                scene(size, |x, y| (x, y)),
                scene(size, |x, y| (1.1 * x - dx, 0.9 * y - dy)),
            ),
        };
        let most = random.choice([8, 100, i16::MAX]).unwrap();
        let predictors = random_vectors(&mut random, settings.predictor_grid(size), most);
        agreed([&a, &b], Some(&predictors), &settings);

        let tight = agreed([&a, &b], None, &settings);
        let [a, b] = [a, b].map(|frame| Padded::new(&frame, random.usize(1..20)));
        assert_eq!(
            gpu().search_blocks(a.as_plane(), b.as_plane(), &settings),
            Ok(tight)
        );
    }
}

#[test]
fn the_longest_frames_take_the_longest_vectors() {
    for size in [Size::new(16_384, 5), Size::new(5, 16_384)] {
        let (a, b) = (noise(size, 1), noise(size, 2));
        for half_size in [false, true] {
            let settings = settings(|settings| settings.half_size = half_size);
            let extremes = [
                MotionVector::new(i16::MAX, i16::MAX),
                MotionVector::new(i16::MIN, i16::MIN),
            ];
            let count = settings.predictor_grid(size).area();
            agreed([&a, &b], Some(&extremes.repeat(count / 2)), &settings);
        }
    }
}
