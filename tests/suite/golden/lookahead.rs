//! The lookahead.

use mvflow::{FrameCosts, LookaheadScale, LookaheadSettings, Prediction, Size};

use super::{Digest, Hashed, assert_golden, footage};

impl Hashed for Prediction {
    fn feed(&self, digest: &mut Digest) {
        let numbers = match *self {
            Self::Intra(mode) => [0, mode as i16],
            Self::Inter(distance) => [distance as i16, 0],
            Self::Bi(distances) => distances.map(|distance| distance as i16),
            _ => unreachable!("there are three kinds"),
        };
        digest.add(&numbers[..]);
    }
}

impl Hashed for FrameCosts {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.frame).add(&self.grid).add(&self.intra);
        for &mode in &self.intra_modes {
            digest.add(&(mode as u32));
        }
        for reference in &self.references {
            digest.add(&reference.field).add(reference.costs());
            digest.add(&reference.field.predictors());
        }
        for pair in &self.pairs {
            digest.add(&pair.costs);
        }
        digest.add(&self.best).add(&self.best_costs);
    }
}

#[test]
fn results_are_as_listed() {
    let size = Size::new(275, 67);
    let frames = [footage::clip(size, 0, 3), footage::clip(size, 1, 1)].concat();
    assert_golden(include_str!("lookahead.txt"), |context, cases| {
        for (name, references, scale) in [
            ("default", &[-1][..], LookaheadScale::Auto),
            (
                "half size, four references",
                &[-1, -2, 1, 2],
                LookaheadScale::Half,
            ),
            ("quarter size, both ways", &[-1, 1], LookaheadScale::Quarter),
        ] {
            let mut settings = LookaheadSettings::new(references);
            settings.scale = scale;
            let stream = context.lookahead_stream(size, &settings).unwrap();
            cases.add(name, &mvflow_tests::play(stream, &frames));
        }
    });
}
