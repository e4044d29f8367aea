//! What every back end must do, asked through the trait that they share.
//!
//! It keeps to the settings that all of them accept, and to clear motion: ties and interpolation are
//! each back end's own affair. Frames are small, so that a software model of a device can run it.

use mvflow::{
    Block, BlockField, BlockSearch, BlockSize, Metric, MotionVector, Plane, PlaneBuf,
    SearchRequest, SearchSettings, SearchWindow, Size, Subpel,
};

use crate::{Padded, flat, noise, scene};

const SIZE: Size = Size::new(75, 52);
const BLOCKS: [BlockSize; 3] = [BlockSize::B16, BlockSize::B8, BlockSize::B4];

/// Panics unless `back_end` conforms.
pub fn check_block_search(back_end: &dyn BlockSearch) {
    finds_whole_pixels(back_end);
    keeps_to_each_window(back_end);
    finds_fractions(back_end);
    follows_predictors(back_end);
    measures_distortion(back_end);
    accepts_any_size_and_stride(back_end);
}

/// `frame` with its content moved by whole pixels, and its edges repeated.
pub fn shifted(frame: &PlaneBuf, dx: i32, dy: i32) -> PlaneBuf {
    let Size { width, height } = frame.size();
    let from = |at: u32, by: i32, length: u32| at.saturating_add_signed(-by).min(length - 1);
    PlaneBuf::from_fn(frame.size(), |x, y| {
        frame.as_plane().row(from(y, dy, height))[from(x, dx, width) as usize]
    })
    .unwrap()
}

/// The whole blocks of `field` that are still inside the frame, and off its edge, after moving by
/// `dx`, `dy` pixels. There must be some.
pub fn blocks_in_view(field: &BlockField, dx: i32, dy: i32) -> Vec<Block> {
    let (frame, side) = (field.frame_size(), field.cell().side());
    let stays = |start: u32, length: u32, by: i32, limit: u32| {
        length >= side
            && start as i32 + by > 0
            && (start + length) as i32 + by.max(0) < limit as i32
    };
    let blocks: Vec<_> = (field.blocks())
        .filter(|block| stays(block.x, block.size.width, dx, frame.width))
        .filter(|block| stays(block.y, block.size.height, dy, frame.height))
        .collect();
    assert!(!blocks.is_empty(), "no block stays in view");
    blocks
}

fn settings(window: SearchWindow, block: BlockSize, subpel: Subpel) -> SearchSettings {
    let mut settings = SearchSettings::exhaustive(window);
    (settings.block, settings.subpel) = (block, subpel);
    settings
}

fn search(
    back_end: &dyn BlockSearch,
    a: Plane<'_>,
    b: Plane<'_>,
    settings: &SearchSettings,
) -> BlockField {
    let field = back_end
        .search(&SearchRequest::new(a, b, settings).unwrap())
        .unwrap();
    assert_eq!(
        (field.frame_size(), field.cell()),
        (a.size(), settings.block)
    );
    field
}

#[track_caller]
fn assert_exact(field: &BlockField, [dx, dy]: [i32; 2], settings: &SearchSettings) {
    let vector = MotionVector::from_pixels(dx as f32, dy as f32);
    for block in blocks_in_view(field, dx, dy) {
        assert_eq!(
            (block.vector, block.distortion),
            (vector, 0),
            "{block:?}, {settings:?}"
        );
    }
}

fn finds_whole_pixels(back_end: &dyn BlockSearch) {
    let a = noise(SIZE, 1);
    let b = shifted(&a, 5, -3);
    for block in BLOCKS {
        for (subpel, metric) in [
            (Subpel::Integer, Metric::Sad),
            (Subpel::Quarter, Metric::Haar),
        ] {
            let mut settings = SearchSettings::portable();
            (settings.block, settings.subpel, settings.metric) = (block, subpel, metric);
            assert_exact(
                &search(back_end, a.as_plane(), b.as_plane(), &settings),
                [5, -3],
                &settings,
            );
        }
    }
}

fn keeps_to_each_window(back_end: &dyn BlockSearch) {
    let a = noise(SIZE, 2);
    for window in [
        SearchWindow::INTEL_2,
        SearchWindow::INTEL_4,
        SearchWindow::INTEL_6,
        SearchWindow::INTEL_16X12,
    ] {
        let settings = settings(window, BlockSize::B16, Subpel::Integer);
        let (x, y) = (window.x(), window.y());
        let moved = |[dx, dy]: [i32; 2]| {
            search(
                back_end,
                a.as_plane(),
                shifted(&a, dx, dy).as_plane(),
                &settings,
            )
        };
        for corner in [[*x.start(), *y.start()], [*x.end(), *y.end()]] {
            assert_exact(&moved(corner), corner, &settings);
        }
        for vector in moved([x.end() + 1, y.end() + 1]).vectors() {
            let [dx, dy] = vector.to_pixels().map(|part| part as i32);
            assert!(
                x.contains(&dx) && y.contains(&dy),
                "{vector:?} is outside {window:?}"
            );
        }
    }
}

fn finds_fractions(back_end: &dyn BlockSearch) {
    let a = scene(SIZE, |x, y| (x, y));
    for (subpel, [dx, dy], step) in [
        (Subpel::Half, [1.5, -0.5], 2),
        (Subpel::Quarter, [-1.25, 0.75], 1),
    ] {
        let b = scene(SIZE, |x, y| (x - dx, y - dy));
        let settings = settings(SearchWindow::INTEL_4, BlockSize::B16, subpel);
        let field = search(back_end, a.as_plane(), b.as_plane(), &settings);
        let truth = MotionVector::from_pixels(dx as f32, dy as f32);
        for block in blocks_in_view(&field, dx as i32, dy as i32) {
            assert_eq!(block.vector, truth, "{block:?}, {subpel:?}");
        }
        assert!(
            (field.vectors().iter()).all(|vector| vector.x % step == 0 && vector.y % step == 0)
        );
    }
}

/// The upper half moves one way and the lower half another, both further than the window reaches.
fn follows_predictors(back_end: &dyn BlockSearch) {
    let size = Size::new(80, 64);
    let a = noise(size, 3);
    let motion = |y: u32| if y < 32 { 21 } else { -18 };
    let halves = [shifted(&a, motion(0), 0), shifted(&a, motion(32), 0)];
    let b = PlaneBuf::from_fn(size, |x, y| {
        halves[y as usize / 32].as_plane().row(y)[x as usize]
    })
    .unwrap();
    for block in BLOCKS {
        let settings = settings(SearchWindow::INTEL_4, block, Subpel::Integer);
        let grid = settings.predictor_grid(size);
        let predictors: Vec<_> = (0..grid.area() as u32)
            .map(|index| {
                MotionVector::from_pixels(
                    motion(index / grid.width * block.side()) as f32 - 2.0,
                    1.0,
                )
            })
            .collect();
        let request = SearchRequest::new(a.as_plane(), b.as_plane(), &settings).unwrap();
        let field = back_end
            .search(&request.with_predictors(&predictors).unwrap())
            .unwrap();
        for found in field.blocks().filter(|found| (32..48).contains(&found.x)) {
            assert_eq!(
                found.vector.to_pixels(),
                [motion(found.y) as f32, 0.0],
                "{found:?}"
            );
        }
    }
}

/// Between flat frames every vector has the same distortion. Haar keeps one coefficient of 4x4.
fn measures_distortion(back_end: &dyn BlockSearch) {
    let [black, white] = [0, 255].map(|grey| flat(Size::new(20, 17), grey));
    for block in BLOCKS {
        for (metric, share) in [(Metric::Sad, 1), (Metric::Haar, 4)] {
            let mut settings = settings(SearchWindow::INTEL_2, block, Subpel::Quarter);
            settings.metric = metric;
            let field = search(back_end, black.as_plane(), white.as_plane(), &settings);
            let expected = 255 * block.side().pow(2) / share;
            assert_eq!(
                field.distortions(),
                vec![expected; field.grid().area()],
                "{settings:?}"
            );
        }
    }
}

fn accepts_any_size_and_stride(back_end: &dyn BlockSearch) {
    let settings = settings(SearchWindow::INTEL_4, BlockSize::B8, Subpel::Integer);
    for size in [Size::new(1, 1), Size::new(3, 18), Size::new(33, 17)] {
        let (a, b) = (noise(size, 4), noise(size, 5));
        let tight = search(back_end, a.as_plane(), b.as_plane(), &settings);
        let [a, b] = [Padded::new(&a, 3), Padded::new(&b, 10)];
        assert_eq!(
            search(back_end, a.as_plane(), b.as_plane(), &settings),
            tight
        );
    }
}
