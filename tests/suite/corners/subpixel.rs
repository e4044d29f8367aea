//! Sub-pixel places, the margin, and a cell's quota.

use mvflow::{CornerSettings, Error, PlaneBuf, Point, Size, SubpixelSettings};
use mvflow_tests::{AWKWARD_SIZES, assert_twins, both, cpu, flat, hard_pairs, noise};

use super::{pixels, settings, with_grid};

/// A soft board's one corner at `centre`, turned by `angle`.
fn saddle(centre: Point, angle: f32) -> PlaneBuf {
    let (sin, cos) = angle.sin_cos();
    let grey = |x: f32, y: f32| {
        128.0 + 100.0 * (0.7 * (cos * x + sin * y)).tanh() * (0.7 * (cos * y - sin * x)).tanh()
    };
    PlaneBuf::from_fn(Size::new(48, 40), |x, y| {
        grey(x as f32 - centre.x, y as f32 - centre.y).round() as u8
    })
    .unwrap()
}

#[test]
fn a_corner_is_placed_within_a_twentieth_of_a_pixel_from_any_start_near_it() {
    let mut random = fastrand::Rng::with_seed(3);
    for (radius, zero_zone) in [
        ([5, 5], None),
        ([11, 11], None),
        ([4, 8], None),
        ([7, 7], Some(Size::new(1, 2))),
    ] {
        let truth = Point::new(22.0 + random.f32(), 19.0 + random.f32());
        let frame = saddle(truth, random.f32());
        let mut window = SubpixelSettings::default();
        (window.radius, window.zero_zone) = (Size::new(radius[0], radius[1]), zero_zone);
        let starts = [(22.0, 19.0), (24.25, 18.5), (21.0, 21.0)].map(|(x, y)| Point::new(x, y));
        let mut detecting = settings(1, 0.01, 10.0);
        detecting.subpixel = Some(window);
        let places = assert_twins("saddle", |context| {
            let mut places = context.refine_corners(&frame, &starts, &window).unwrap();
            places.push(context.detect_corners(&frame, &detecting).unwrap()[0].position);
            places
        });
        for place in places {
            assert!(
                (place.x - truth.x).hypot(place.y - truth.y) < 0.05,
                "{place:?} for {truth:?}, {window:?}"
            );
        }
    }
}

#[test]
fn points_that_cannot_be_refined_stay_and_bad_settings_are_named() {
    let points =
        [(20.3, 10.7), (-3.0, 5.0), (1e30, 5.0), (f32::NAN, 2.0)].map(|(x, y)| Point::new(x, y));
    let frame = flat(Size::new(40, 30), 77);
    for context in both() {
        let mut window = SubpixelSettings::default();
        let places = context.refine_corners(&frame, &points, &window).unwrap();
        assert!(places[..3] == points[..3] && places[3].x.is_nan());
        assert_eq!(context.refine_corners(&frame, &[], &window).unwrap(), []);
        window.radius.height = 12;
        let error = context
            .refine_corners(&frame, &points, &window)
            .unwrap_err();
        assert!(matches!(
            error,
            Error::InvalidValue {
                name: "the radius's height",
                ..
            }
        ));
    }
}

#[test]
fn hard_frames_equal_the_twin() {
    let mut random = fastrand::Rng::with_seed(4);
    for size in AWKWARD_SIZES.into_iter().step_by(2) {
        for (name, _, frame) in hard_pairs(size).into_iter().skip(2) {
            let mut window = SubpixelSettings::default();
            (window.radius, window.iterations) =
                (Size::new(random.u32(1..12), random.u32(1..12)), 6);
            let point = |_| {
                Point::new(
                    random.f32() * size.width as f32,
                    random.f32() * size.height as f32,
                )
            };
            let points: Vec<_> = (0..6).map(point).collect();
            assert_twins(name, |context| {
                context.refine_corners(&frame, &points, &window).unwrap()
            });
        }
    }
}

#[test]
fn a_margin_acts_as_a_mask_of_the_edges() {
    let (size, mut inset) = (Size::new(91, 60), CornerSettings::default());
    let frame = noise(size, 2);
    for margin in [1, 7, 29, 30, 5000] {
        let is_inside = |at: u32, length: u32| at >= margin && at + margin < length;
        let mask =
            PlaneBuf::from_fn(size, |x, y| u8::from(is_inside(x, 91) && is_inside(y, 60))).unwrap();
        inset.margin = margin;
        assert_eq!(
            assert_twins("margin", |context| context
                .detect_corners(&frame, &inset)
                .unwrap()),
            cpu()
                .detect_corners_masked(&frame, &mask, &CornerSettings::default())
                .unwrap()
        );
    }
}

#[test]
fn a_quota_lets_cells_make_up_for_a_flat_one() {
    let grain = noise(Size::new(120, 40), 3);
    let frame = PlaneBuf::from_fn(grain.size(), |x, y| {
        if x < 45 {
            9
        } else {
            grain.as_plane().row(y)[x as usize]
        }
    })
    .unwrap();
    let mut spread = with_grid(settings(12, 0.01, 4.0), 3, 1);
    for (quota, expected) in [(None, 4), (Some(6), 6)] {
        spread.cell_quota = quota;
        let corners = assert_twins("quota", |context| {
            context.detect_corners(&frame, &spread).unwrap()
        });
        let in_cell = |cell| {
            pixels(&corners)
                .iter()
                .filter(|(x, _)| x / 40 == cell)
                .count()
        };
        assert_eq!([0, 1, 2].map(in_cell), [0, expected, expected]);
    }
}
