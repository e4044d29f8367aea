//! Warping a frame by a flow.

use mvflow::{Error, Size};
use mvflow_tests::conformance::shifted;
use mvflow_tests::{AWKWARD_SIZES, Encoded, assert_twins, both, formats, noise};

#[test]
fn twins_agree_on_every_format_with_wild_vectors() {
    let mut random = fastrand::Rng::with_seed(1);
    for (format, size) in formats()
        .into_iter()
        .zip(AWKWARD_SIZES.iter().cycle().skip(3))
    {
        let frame = Encoded::new(&noise(*size, 1), format);
        let mut part = || match random.u8(..20) {
            0 => f32::from_bits(random.u32(..)),
            _ => 20.0 * random.f32() - 10.0,
        };
        let vectors: Vec<_> = (0..size.area()).map(|_| [part(), part()]).collect();
        assert_twins(&format!("warp of {format:?}"), |on| {
            on.warp(frame.on_host(), &vectors).unwrap()
        });
    }
}

#[test]
fn whole_pixels_move_exactly_and_unknown_vectors_move_nothing() {
    let frame = noise(Size::new(33, 17), 1);
    for on in both() {
        let warp = |vector| on.warp(&frame, &vec![vector; frame.size().area()]).unwrap();
        assert_eq!(warp([3.0, -2.0]).bytes(), shifted(&frame, -3, 2).pixels());
        for unknown in [[f32::NAN, 1.0], [1.0, 1e10], [f32::NEG_INFINITY, 0.0]] {
            assert_eq!(warp(unknown).bytes(), frame.pixels());
        }
        assert!(matches!(
            on.warp(&frame, &[]),
            Err(Error::LengthMismatch { .. })
        ));
    }
}
