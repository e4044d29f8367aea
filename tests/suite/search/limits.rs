//! The largest input, and input that is refused.

use image::{DynamicImage, ImageBuffer, Luma};
use mvflow::{
    BlockSize, BlockStreamSettings, CostTable, Error, MotionVector, Partitions, PlaneBuf,
    SearchMethod, SearchSettings, SearchWindow, Shape, Size, Subpel, VectorCost,
};
use mvflow_tests::conformance::{blocks_in_view, shifted};
use mvflow_tests::{both, flat, noise, scene, waves};

use super::{agreed, settings};

#[test]
fn the_largest_window_reaches_its_last_offset() {
    let most = SearchWindow::MAX_OFFSET;
    let a = noise(Size::new(40, 30), 1);
    let b = shifted(&a, 8, 5);
    for (block, partitions) in [
        (BlockSize::B16, None),
        (BlockSize::B16, Some(Partitions::default())),
        (BlockSize::B64, None),
    ] {
        let mut settings =
            SearchSettings::exhaustive(SearchWindow::new(-most..=most, -most..=most));
        (settings.block, settings.partitions) = (block, partitions);
        if block.side() < a.size().height {
            let field = agreed([&a, &b], None, &settings);
            assert_eq!(field.vector_at(0, 0), Some(MotionVector::new(32, 20)));
        }

        // A table whose centre is the last offset leaves no doubt that the search got that far.
        let mut table = CostTable::new([0, 1, 2, 3, 4, 5, 6, 7]);
        table.centre = MotionVector::from_pixels(most as f32, most as f32);
        (settings.cost, settings.subpel) = (VectorCost::Table(table), Subpel::Integer);
        let grey = flat(Size::new(16, 16), 50);
        assert_eq!(
            agreed([&grey, &grey], None, &settings).vectors()[0],
            table.centre
        );
    }
}

#[test]
fn an_8k_frame_is_searched_to_its_last_block() {
    // A small picture over and over is quicker to make, and repeats far beyond the search's reach.
    let (size, tile) = (
        Size::new(7680, 4320),
        scene(Size::new(1100, 900), |x, y| (x / 2.0, y / 2.0)),
    );
    let rows = tile
        .pixels()
        .chunks(1100)
        .cycle()
        .take(size.height as usize);
    let pixels = rows.flat_map(|row| row.repeat(7).into_iter().take(size.width as usize));
    let a = PlaneBuf::new(pixels.collect(), size).unwrap();
    let b = shifted(&a, -96, -64);
    let settings =
        settings(|settings| (settings.block, settings.subpel) = (BlockSize::B16, Subpel::Integer));
    let field = agreed([&a, &b], None, &settings);
    let (blocks, truth) = (
        blocks_in_view(&field, -96, -64),
        MotionVector::from_pixels(-96.0, -64.0),
    );
    let right = blocks.iter().filter(|block| block.vector == truth).count();
    assert!(
        right * 100 >= blocks.len() * 99,
        "{right} of {}",
        blocks.len()
    );
    assert_eq!(field.vectors().last(), Some(&truth));
}

#[test]
fn extreme_predictors_are_clamped() {
    let size = Size::new(720, 680);
    let (a, b) = (waves(size, 0.0, 0.0), waves(size, 9.0, -7.0));
    let (low, high) = (i16::MIN, i16::MAX);
    let extremes =
        [(low, low), (high, low), (low, high), (high, high)].map(|(x, y)| MotionVector::new(x, y));
    for method in [
        SearchMethod::Diamond,
        SearchMethod::Exhaustive(SearchWindow::INTEL_2),
    ] {
        let settings =
            settings(|settings| (settings.method, settings.block) = (method, BlockSize::B16));
        let count = settings.predictor_grid(size).area();
        let predictors: Vec<_> = extremes.into_iter().cycle().take(count).collect();
        for block in agreed([&a, &b], Some(&predictors), &settings).blocks() {
            let [dx, dy] = block.vector.to_pixels();
            assert!((-19.0..722.0).contains(&(block.x as f32 + dx)), "{block:?}");
            assert!((-19.0..682.0).contains(&(block.y as f32 + dy)), "{block:?}");
        }
    }
}

#[test]
fn deep_black_against_white_narrows_to_eight_bits() {
    let [black, white] =
        [0, u16::MAX].map(|grey| DynamicImage::from(ImageBuffer::from_pixel(16, 16, Luma([grey]))));
    let settings = settings(|settings| settings.block = BlockSize::B16);
    for context in both() {
        assert_eq!(
            context
                .search_blocks(&black, &white, &settings)
                .unwrap()
                .distortions(),
            [65_280]
        );
    }
}

#[test]
#[expect(
    clippy::reversed_empty_ranges,
    reason = "that is the mistake to refuse"
)]
fn impossible_settings_are_refused_by_name() {
    let window = |x, y| SearchSettings::exhaustive(SearchWindow::new(x, y));
    let shapes = |partitions| settings(|settings| settings.partitions = Some(partitions));
    let cost = |cost| settings(|settings| settings.cost = cost);
    let halved = |mut settings: SearchSettings| {
        settings.half_size = true;
        settings
    };
    let motion = |change: fn(&mut SearchSettings)| {
        let mut settings = SearchSettings::motion();
        change(&mut settings);
        settings
    };
    let frame = flat(Size::new(20, 20), 0);
    for (settings, expected) in [
        (window(-129..=0, 0..=0), "the window's first x"),
        (window(0..=0, 0..=i32::MAX), "the window's last y"),
        (window(3..=2, 0..=0), "the window's last x"),
        (cost(VectorCost::Lambda(4096)), "lambda"),
        (
            cost(VectorCost::Table(CostTable::new([4096; 8]))),
            "a table's cost",
        ),
        (shapes(Partitions::only(&[])), "the set of allowed shapes"),
        (
            shapes(Partitions::default().with_penalty(Shape::S4x4, 4096)),
            "a shape's penalty",
        ),
        (halved(shapes(Partitions::default())), "half_size"),
        (
            halved(settings(|settings| settings.block = BlockSize::B4)),
            "half_size",
        ),
        (halved(SearchSettings::portable()), "half_size"),
        (motion(|settings| settings.block = BlockSize::B32), "block"),
        (
            motion(|settings| settings.max_overhang = Some(0)),
            "max_overhang",
        ),
        (
            motion(|settings| settings.report_costs = true),
            "report_costs",
        ),
    ] {
        for context in both() {
            let error = context
                .search_blocks(&frame, &frame, &settings)
                .unwrap_err();
            assert!(
                matches!(error, Error::InvalidValue { name, .. } if name == expected),
                "{error}"
            );
            let stream =
                context.block_stream(frame.size(), &BlockStreamSettings::new(settings.clone()));
            assert_eq!(stream.unwrap_err(), error);
        }
    }
}

#[test]
fn mismatched_input_is_refused() {
    let [small, large] = [16, 17].map(|side| flat(Size::new(side, side), 0));
    let settings = SearchSettings::default();
    let mut temporal = BlockStreamSettings::new(SearchSettings::portable());
    temporal.temporal = true;
    for context in both() {
        let field = context.search_blocks(&small, &small, &settings).unwrap();
        assert!(matches!(
            context.search_blocks(&small, &large, &settings),
            Err(Error::SizeMismatch { .. })
        ));
        assert!(matches!(
            context.compensate(&large, &field),
            Err(Error::SizeMismatch { .. })
        ));
        assert!(matches!(
            context.search_blocks_guided(&large, &large, field.vectors(), &settings),
            Err(Error::LengthMismatch {
                actual: 4,
                expected: 9,
                ..
            })
        ));
        assert!(matches!(
            context.block_stream(Size::new(0, 9), &Default::default()),
            Err(Error::FrameSize { .. })
        ));
        assert!(matches!(
            context.block_stream(small.size(), &temporal),
            Err(Error::InvalidValue {
                name: "temporal",
                ..
            })
        ));
    }
}
