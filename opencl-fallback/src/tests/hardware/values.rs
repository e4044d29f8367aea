//! What a search returns, against known motion and a brute force. None of it depends on tie order.

use mvflow_core::Plane;
use mvflow_core::search::{
    Block, CostPrecision, CostTable, Partitions, SearchMethod, Shape, VectorCost,
};
use mvflow_cpu::search::window_centre;

use super::*;
use crate::engine::positions;

/// The SAD of a square block at a whole-pixel offset.
fn sad([source, reference]: [&PlaneBuf; 2], block: &Block, side: u32, [dx, dy]: [i32; 2]) -> u32 {
    let difference = |[x, y]: [u32; 2]| {
        let (x, y) = ((block.x + x) as i32, (block.y + y) as i32);
        u32::from(pixel(source, x, y).abs_diff(pixel(reference, x + dx, y + dy)))
    };
    positions(Size::new(side, side)).map(difference).sum()
}

/// Each block's vector lies in its own window, has the least SAD there, and reports that SAD.
fn assert_optimal(
    vme: &Vme,
    frames: [&PlaneBuf; 2],
    (window, block): (SearchWindow, BlockSize),
    predictors: Option<&[MotionVector]>,
) {
    let settings = settings(window, block, Subpel::Integer);
    let field = search(vme, frames, &settings, predictors);
    for (index, found) in field.blocks().enumerate() {
        let whole = |vector: MotionVector| vector.to_pixels().map(|n| n as i32);
        let cell = [found.x, found.y].map(|n| n / block.side());
        let predictor = predictors.map_or(MotionVector::ZERO, |all| all[index]);
        let [x, y] = window_centre(field.frame_size(), &settings, cell, predictor);
        let offsets: Vec<_> = (window.y())
            .flat_map(|dy| window.x().map(move |dx| [x + dx, y + dy]))
            .collect();
        let sad = |offset| sad(frames, &found, block.side(), offset);
        let case = format!(
            "{:?}, {window:?} around {:?}, {found:?}",
            vme.interface,
            [x, y]
        );
        assert!(offsets.contains(&whole(found.vector)), "{case}");
        assert_eq!(found.distortion, sad(whole(found.vector)), "{case}");
        assert_eq!(
            Some(found.distortion),
            offsets.into_iter().map(sad).min(),
            "{case}"
        );
    }
}

/// Unrelated frames, but close enough in value that a 14-bit distortion would not saturate.
fn unrelated(size: Size) -> [PlaneBuf; 2] {
    [1, 2].map(|seed| {
        let mut frame = noise(size, seed);
        frame.pixels_mut().iter_mut().for_each(|value| *value /= 4);
        frame
    })
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn every_window_and_block_size_equals_a_brute_force() {
    let tiled = [
        SearchWindow::new(-60..=-41, 30..=41),
        SearchWindow::new(-16..=16, -12..=12),
        SearchWindow::new(3..=9, -11..=-7),
    ];
    for vme in each_interface() {
        for size in [Size::new(1, 1), Size::new(37, 19), Size::new(32, 32)] {
            let frames = unrelated(size);
            for window in INTEL_WINDOWS.into_iter().chain(tiled) {
                for block in BLOCKS {
                    assert_optimal(&vme, frames.each_ref(), (window, block), None);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn each_block_searches_around_its_own_predictor() {
    let mut random = fastrand::Rng::with_seed(3);
    let frames = unrelated(Size::new(45, 32));
    for vme in each_interface() {
        for block in BLOCKS {
            for (window, reach) in [(SearchWindow::INTEL_2, 70), (SearchWindow::INTEL_6, 9)] {
                let mut offset = || random.i32(-reach..=reach);
                let predictors: Vec<_> = positions(frames[0].size().cells(block.side()))
                    .map(|_| pixels(offset(), offset()))
                    .collect();
                assert_optimal(&vme, frames.each_ref(), (window, block), Some(&predictors));
            }
        }
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn extreme_predictors_are_clamped_as_on_the_other_back_ends() {
    let frames = unrelated(Size::new(32, 32));
    let ends = [i16::MIN, i16::MAX];
    let predictors = ends.map(|y| ends.map(|x| MotionVector::new(x, y))).concat();
    let window = SearchWindow::INTEL_16X12;
    for vme in each_interface() {
        assert_optimal(
            &vme,
            frames.each_ref(),
            (window, BlockSize::B16),
            Some(&predictors),
        );
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn known_motion_is_found_with_every_block_size_subpel_mode_and_metric() {
    // Blurred, so that the best whole pixel is next to the best fraction.
    let reference = moved(&noise(Size::new(48, 48), 4), |_, _| MotionVector::new(2, 2));
    let motions = [(-8, 4), (6, -8), (-7, 5)].map(|(x, y)| MotionVector::new(x, y));
    for vme in each_interface() {
        for (subpel, motion) in SUBPELS.into_iter().zip(motions) {
            let source = moved(&reference, |_, _| motion);
            for (block, metric) in BLOCKS.into_iter().flat_map(|b| METRICS.map(|m| (b, m))) {
                let mut settings = settings(SearchWindow::INTEL_4, block, subpel);
                settings.metric = metric;
                let field = search(&vme, [&source, &reference], &settings, None);
                let case = format!("{:?}, {settings:?}", vme.interface);
                let step = subpel.step() as i16;
                let on_grid = |v: &MotionVector| v.x % step == 0 && v.y % step == 0;
                assert!(field.vectors().iter().all(on_grid), "{case}");
                // A 4x4 block of noise between two pixels may resemble some other place more.
                let exact = field
                    .blocks()
                    .filter(|b| (b.vector, b.distortion) == (motion, 0));
                let needed = if block == BlockSize::B4 { 80 } else { 100 };
                let percent = 100 * exact.count() / field.vectors().len();
                assert!(percent >= needed, "{percent}% are exact: {case}");
            }
        }
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn the_metric_decides_between_a_brighter_and_a_speckled_copy() {
    // An even difference of 6 has a SAD of 96 in 4x4 and a Haar sum of 24. One speck of 60 has a SAD
    // of 60 and a Haar sum of 150.
    let source = PlaneBuf::from_fn(Size::new(48, 16), |x, y| {
        20 + (x * 37 + y * y * 11) as u8 / 2
    });
    let source = source.unwrap();
    let reference = PlaneBuf::from_fn(source.size(), |x, y| {
        let copy = |dx| pixel(&source, x as i32 + dx, y as i32);
        match x {
            8..12 => copy(8) + 6,
            24..28 => copy(-8) + if (x, y) == (24, 0) { 60 } else { 0 },
            _ => 255,
        }
    });
    let frames = [&source, &reference.unwrap()];
    for vme in each_interface() {
        for (metric, dx, distortion) in [(Metric::Sad, 8, 60), (Metric::Haar, -8, 24)] {
            let mut settings = settings(SearchWindow::INTEL_16X12, BlockSize::B4, Subpel::Integer);
            settings.metric = metric;
            let found = search(&vme, frames, &settings, None)
                .blocks()
                .nth(4)
                .unwrap();
            assert_eq!(
                (found.vector, found.distortion),
                (pixels(dx, 0), distortion)
            );
        }
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn flat_areas_stay_on_their_predictor() {
    let [black, white] = [0, 255].map(|v| PlaneBuf::from_fn(Size::new(20, 16), |_, _| v).unwrap());
    let predictors = [pixels(3, -1), pixels(-2, 2)];
    for vme in each_interface() {
        for subpel in SUBPELS {
            let settings = settings(SearchWindow::INTEL_16X12, BlockSize::B16, subpel);
            let field = search(&vme, [&black, &white], &settings, None);
            assert_eq!(field.vectors(), [MotionVector::ZERO; 2]);
            assert_eq!(field.distortions(), [65_280; 2]);
            let field = search(&vme, [&white, &white], &settings, Some(&predictors));
            assert_eq!(field.vectors(), predictors);
        }
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn threads_with_strided_frames_each_get_their_solo_result() {
    let (vme, settings) = (Vme::open().unwrap(), SearchSettings::portable());
    let size = Size::new(21, 17);
    let check = |seed| {
        let wide = [seed, seed + 100].map(|seed| noise(Size::new(29, 17), seed));
        let [a, b] = wide
            .each_ref()
            .map(|f| Plane::with_stride(f.pixels(), size, 29).unwrap());
        let strided = vme
            .search(&SearchRequest::new(a, b, &settings).unwrap())
            .unwrap();
        let alone = Vme::open().unwrap();
        assert_eq!(
            strided,
            search(&alone, [&a.to_buf(), &b.to_buf()], &settings, None)
        );
    };
    std::thread::scope(|scope| {
        for seed in 0..4 {
            scope.spawn(move || check(seed));
        }
    });
}

/// A different vector for each part of a macroblock that is cut into `shape`.
fn motion_of_part(shape: Shape, x: u32, y: u32) -> MotionVector {
    let part = shape.size();
    pixels(
        (x % 16 / part.width) as i32 - 2,
        1 - (y % 16 / part.height) as i32,
    )
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn partitions_follow_the_motion() {
    let mut settings = SearchSettings::exhaustive(SearchWindow::INTEL_4);
    settings.partitions = Some(Partitions::default());
    let Some(vme) = device_side(&settings) else {
        return;
    };
    // A macroblock of each shape, then one whose quadrants all differ.
    let shape_at = |x: u32, y: u32| match x / 16 {
        7 => Shape::ALL[(3 + x % 16 / 8 + 2 * (y / 8)) as usize],
        column => Shape::ALL[column as usize],
    };
    let reference = noise(Size::new(128, 16), 5);
    let source = moved(&reference, |x, y| motion_of_part(shape_at(x, y), x, y));
    for subpel in SUBPELS {
        settings.subpel = subpel;
        let field = search(&vme, [&source, &reference], &settings, None);
        for (cell, [x, y]) in positions(field.grid()).enumerate() {
            let (x, y) = (4 * x, 4 * y);
            let shape = shape_at(x, y);
            assert_eq!(field.shapes().unwrap()[cell], shape, "at {x}, {y}");
            assert_eq!(
                field.vectors()[cell],
                motion_of_part(shape, x, y),
                "at {x}, {y}"
            );
            assert_eq!(field.distortions()[cell], 0, "at {x}, {y}");
        }
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn masks_and_penalties_choose_among_equally_good_shapes() {
    let mut settings = SearchSettings::exhaustive(SearchWindow::INTEL_2);
    settings.partitions = Some(Partitions::default());
    let Some(vme) = device_side(&settings) else {
        return;
    };
    let reference = noise(Size::new(32, 16), 6);
    let (motion, predictors) = (pixels(2, -1), [pixels(3, -1); 2]);
    let source = moved(&reference, |_, _| motion);
    for &shape in Shape::ALL {
        let mirrored = Size::new(shape.size().height, shape.size().width);
        let others = (Shape::ALL.iter()).filter(|s| ![shape.size(), mirrored].contains(&s.size()));
        let only = Partitions::only(&[shape]);
        let cheapest = others.fold(only.with_penalty(shape, 2), |all, &s| {
            all.with_penalty(s, 96)
        });
        for partitions in [only, cheapest] {
            settings.partitions = Some(partitions);
            let field = search(&vme, [&source, &reference], &settings, Some(&predictors));
            assert_eq!(field.shapes().unwrap(), [shape; 32], "{partitions:?}");
            assert_eq!(field.vectors(), [motion; 32]);
            assert_eq!(field.distortions(), [0; 32]);
        }
    }
}

#[test]
#[ignore = "needs VME hardware, or the model of scripts/check-vme.sh"]
fn a_cost_picks_among_equal_matches_and_stays_out_of_the_distortion() {
    let mut table = CostTable::new([5, 20, 26, 44, 52, 60, 72, 72]);
    let mut settings = settings(SearchWindow::INTEL_16X12, BlockSize::B16, Subpel::Quarter);
    settings.cost = VectorCost::Table(table);
    let Some(vme) = device_side(&settings) else {
        return;
    };
    // The pattern repeats every 4 pixels, and differs by 1 between the frames.
    let tile = noise(Size::new(4, 4), 7);
    let frames = [0, 1].map(|brighter| {
        let value = |x: u32, y: u32| pixel(&tile, x as i32 % 4, y as i32 % 4) / 2 + brighter;
        PlaneBuf::from_fn(Size::new(48, 48), value).unwrap()
    });
    let tiled = SearchWindow::new(-16..=16, -12..=12);
    for (window, predictor, precision) in [
        (
            SearchWindow::INTEL_16X12,
            pixels(0, 0),
            CostPrecision::Quarter,
        ),
        (SearchWindow::INTEL_16X12, pixels(2, 1), CostPrecision::Half),
        (tiled, pixels(0, 0), CostPrecision::Pixel),
    ] {
        // On each axis, the match at (8, -4) is nearer to this centre than the next by one pixel.
        table.centre = MotionVector::new(4 * 8 - 6, 4 * -4 - 6);
        table.precision = precision;
        settings.cost = VectorCost::Table(table);
        settings.method = SearchMethod::Exhaustive(window);
        let field = search(&vme, frames.each_ref(), &settings, Some(&[predictor; 9]));
        assert_eq!(
            (field.vectors()[4], field.distortions()[4]),
            (pixels(8, -4), 256)
        );
    }
}
