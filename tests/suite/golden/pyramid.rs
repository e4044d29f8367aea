//! Pyramids of each integer type. `f32` pyramids are not promised to the bit.

use mvflow::{Border, Context, Image, ImageBuf, PyramidSettings, Sample, Size};

use super::{Cases, Digest, Hashed, assert_golden, footage};

impl<T: Sample + Hashed> Hashed for ImageBuf<T> {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.size()).add(&self.channels());
        digest.add(self.samples());
    }
}

fn add_images<T: Sample + Hashed>(
    context: &Context,
    cases: &mut Cases,
    name: &str,
    sample: fn(u32) -> T,
) {
    let size = Size::new(67, 50);
    let borders = [
        ("reflect101", Border::Reflect101),
        ("reflect", Border::Reflect),
        ("replicate", Border::Replicate),
        ("wrap", Border::Wrap),
    ];
    for (border_name, border) in borders {
        let mut settings = PyramidSettings::default();
        (settings.reductions, settings.border) = (7, border);
        let pyramids = (1..=4).map(|channels| {
            let samples: Vec<_> = (0..size.area() as i64 * i64::from(channels))
                .map(|index| sample(footage::random(index, 0, channels)))
                .collect();
            let image = Image::new(&samples, size, channels).unwrap();
            context.reduce(image, &settings).unwrap()
        });
        let name = format!("{name} {border_name}, 1 to 4 channels");
        cases.add(&name, &pyramids.collect::<Vec<_>>());
    }
}

#[test]
fn results_are_as_listed() {
    assert_golden(include_str!("pyramid.txt"), |context, cases| {
        for size in [Size::new(531, 99), Size::new(64, 64), Size::new(1, 41)] {
            let levels = context.reduce_frame(&footage::frame(size, 0, 0), 6);
            let name = format!("frame of {} by {}", size.width, size.height);
            cases.add(&name, &levels.unwrap());
        }
        add_images(context, cases, "u8", |bits| (bits >> 24) as u8);
        add_images(context, cases, "u16", |bits| (bits >> 16) as u16);
    });
}
