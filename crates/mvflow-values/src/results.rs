//! Each of the library's results as a value.

use mvflow::{
    Analysis, BlockField, CameraMotion, Corner, DenoisedFrame, Flow, FrameAnalysis, FrameBlocks,
    FrameBuf, FrameCosts, FrameFlow, FrameTracks, ImageBuf, InterpolatedFrames, MotionVector,
    PixelLayout, Point, Prediction, Sample, Size, StabilisedFrame, Track, VideoTrack,
};

use crate::{Elements, Value};

/// A result that the bindings hand out.
pub trait IntoValue {
    /// `frame` is the size of the frames that it was found on.
    fn into_value(self, frame: Size) -> Value;
}

macro_rules! record {
    ($kind:literal, $($name:ident: $value:expr),* $(,)?) => {
        Value::Record($kind, vec![$((stringify!($name), $value)),*])
    };
}

fn optional<T>(part: Option<T>, value: impl FnOnce(T) -> Value) -> Value {
    part.map_or(Value::None, value)
}

fn whole(number: u64) -> Value {
    Value::Whole(number as i64)
}

/// One element for each of `items`.
fn column<I, T>(items: &[I], element: impl Fn(&I) -> T) -> Value
where
    Vec<T>: Into<Elements>,
{
    Value::array(&[items.len()], &[], items.iter().map(element))
}

/// A row of x and y for each of `items`.
pub fn points<I>(items: &[I], point: impl Fn(&I) -> Point) -> Value {
    let rows = items.iter().map(point).map(|point| [point.x, point.y]);
    Value::array(&[items.len()], &[2], Vec::from_iter(rows).into_flattened())
}

/// A pyramid's levels. Grey ones have no axis of channels.
pub fn levels<T: Sample>(levels: Vec<ImageBuf<T>>) -> Value
where
    Vec<T>: Into<Elements>,
{
    let level = |level: ImageBuf<T>| {
        let channels = Some(level.channels() as usize).filter(|&channels| channels > 1);
        Value::grid(level.size(), channels.as_slice(), level.into_samples())
    };
    Value::List(levels.into_iter().map(level).collect())
}

/// A list of a frame's stored planes. Those that pack several channels have an axis for them.
pub fn planes(frame: &FrameBuf) -> Value {
    let format = frame.format();
    let is_paired = matches!(format.layout(), PixelLayout::Nv12 | PixelLayout::P010);
    let shapes = format.plane_shapes(frame.size()).zip(frame.planes());
    let planes = shapes.enumerate().map(|(index, ((row, rows), bytes))| {
        let channels = match index {
            0 => format.row_bytes(1) / format.sample_bytes(),
            _ => 1 + usize::from(is_paired),
        };
        let mut shape = vec![rows, row / format.sample_bytes() / channels];
        shape.extend(Some(channels).filter(|&channels| channels > 1));
        match format.sample_bytes() {
            1 => Value::Array(shape, bytes.to_vec().into()),
            _ => Value::Array(shape, bytemuck::pod_collect_to_vec::<u8, u16>(bytes).into()),
        }
    });
    Value::List(planes.collect())
}

impl IntoValue for Vec<Corner> {
    fn into_value(self, _: Size) -> Value {
        record!("Corners", xy: points(&self, |corner| corner.position), score: column(&self, |corner| corner.score))
    }
}

impl IntoValue for Vec<Track> {
    fn into_value(self, _: Size) -> Value {
        record!("Tracks",
            xy: points(&self, |track| track.position),
            status: column(&self, |track| track.status as u8),
            error: column(&self, |track| track.error),
        )
    }
}

impl IntoValue for FrameTracks {
    fn into_value(self, frame: Size) -> Value {
        let tracks = &self.tracks[..];
        // A point that is lost here has no match there, for the same reason.
        let right = |track: &VideoTrack| {
            (track.right).unwrap_or(Track::new(
                Point::new(f32::NAN, f32::NAN),
                track.status,
                0.0,
            ))
        };
        let has_right = tracks.iter().any(|track| track.right.is_some());
        record!("FrameTracks",
            frame: whole(self.frame),
            id: column(tracks, |track| track.id),
            age: column(tracks, |track| track.age),
            xy: points(tracks, |track| track.position),
            status: column(tracks, |track| track.status as u8),
            error: column(tracks, |track| track.error),
            anchors: anchors(tracks),
            right: optional(has_right.then_some(tracks), |tracks| Vec::from_iter(tracks.iter().map(right)).into_value(frame)),
        )
    }
}

fn anchors(tracks: &[VideoTrack]) -> Value {
    if tracks.iter().all(|track| track.anchor.is_none()) {
        return Value::None;
    }
    let warps = (tracks.iter()).map(|track| {
        track
            .anchor
            .map_or([[f32::NAN; 2]; 2], |anchor| anchor.warp)
    });
    record!("Anchors",
        matched: column(tracks, |track| track.anchor.is_some_and(|anchor| anchor.is_matched)),
        warp: Value::array(&[tracks.len()], &[2, 2], warps.flatten().flatten()),
        correlation: column(tracks, |track| track.anchor.map_or(f32::NAN, |anchor| anchor.correlation)),
        age: column(tracks, |track| track.anchor.map_or(0, |anchor| anchor.age)),
    )
}

impl IntoValue for BlockField {
    fn into_value(self, _: Size) -> Value {
        let grid = self.grid();
        let vectors = |vectors: &[MotionVector]| {
            let pixels = Vec::from_iter(vectors.iter().map(|vector| vector.to_pixels()));
            Value::grid(grid, &[2], pixels.into_flattened())
        };
        let costs = |costs: &[u32]| Value::grid(grid, &[], costs.to_vec());
        record!("Blocks",
            block: whole(self.cell().side().into()),
            vectors: vectors(self.vectors()),
            distortion: costs(self.distortions()),
            confidence: optional(self.confidences(), |all| Value::grid(grid, &[], all.to_vec())),
            cost: optional(self.costs(), costs),
            predictors: optional(self.predictors(), vectors),
        )
    }
}

impl IntoValue for FrameBlocks {
    fn into_value(self, frame: Size) -> Value {
        let [forward, backward] = [self.forward, self.backward]
            .map(|field| optional(field, |field| field.into_value(frame)));
        record!("Directions", frame: whole(self.frame), forward: forward, backward: backward)
    }
}

impl IntoValue for Flow {
    fn into_value(self, frame: Size) -> Value {
        let (vectors, confidences, occlusions) = self.into_parts();
        record!("Flow",
            vectors: Value::grid(frame, &[2], vectors.into_flattened()),
            confidence: Value::grid(frame, &[], confidences),
            occlusion: Value::grid(frame, &[], occlusions),
        )
    }
}

impl IntoValue for FrameFlow {
    fn into_value(self, frame: Size) -> Value {
        let [forward, backward] =
            [self.forward, self.backward].map(|flow| optional(flow, |flow| flow.into_value(frame)));
        record!("Directions", frame: whole(self.frame), forward: forward, backward: backward)
    }
}

impl IntoValue for FrameCosts {
    fn into_value(self, frame: Size) -> Value {
        let (grid, total) = (self.grid, |distances: &[i32]| {
            optional(self.total(distances), whole)
        });
        let references = self.references.iter().map(|reference| {
            record!("Reference",
                distance: Value::Whole(reference.distance.into()),
                total: total(&[reference.distance]),
                blocks: reference.field.clone().into_value(frame),
            )
        });
        let pairs = self.pairs.iter().map(|pair| {
            record!("Pair",
                distances: Value::array(&[2], &[], pair.distances),
                total: total(&pair.distances),
                cost: Value::grid(grid, &[], pair.costs.clone()),
            )
        });
        let best = self.best.iter().flat_map(|best| match *best {
            Prediction::Inter(distance) => [distance, 0],
            Prediction::Bi(distances) => distances,
            _ => [0, 0],
        });
        record!("FrameCosts",
            frame: whole(self.frame),
            block: whole(self.block.side().into()),
            intra_total: whole(self.intra_total()),
            best_total: whole(self.best_total()),
            references: Value::List(references.collect()),
            pairs: Value::List(pairs.collect()),
            best: Value::grid(grid, &[2], best),
            best_cost: Value::grid(grid, &[], self.best_costs),
            intra: Value::grid(grid, &[], self.intra),
            intra_mode: Value::grid(grid, &[], self.intra_modes.iter().map(|&mode| mode as u8)),
        )
    }
}

impl IntoValue for Analysis {
    fn into_value(self, frame: Size) -> Value {
        FrameAnalysis::new(1, self).into_value(frame)
    }
}

impl IntoValue for FrameAnalysis {
    fn into_value(self, frame: Size) -> Value {
        let CameraMotion {
            dx,
            dy,
            angle,
            scale,
            inliers,
            support,
            ..
        } = self.camera;
        record!("Analysis",
            frame: whole(self.frame),
            cut: Value::Flag(self.cut),
            cut_score: Value::Real(self.cut_score.into()),
            dissolve: Value::Flag(self.dissolve),
            dx: Value::Real(dx.into()),
            dy: Value::Real(dy.into()),
            angle: Value::Real(angle.into()),
            scale: Value::Real(scale.into()),
            inliers: Value::Real(inliers.into()),
            support: whole(support.into()),
            matrix: matrix(self.camera.matrix(frame)),
        )
    }
}

fn matrix(rows: [[f64; 3]; 2]) -> Value {
    Value::array(&[2], &[3], rows.into_iter().flatten())
}

impl IntoValue for InterpolatedFrames {
    fn into_value(self, _: Size) -> Value {
        record!("Interpolated",
            frame: whole(self.frame),
            cut: Value::Flag(self.cut),
            pictures: Value::List(self.pictures.iter().map(planes).collect()),
        )
    }
}

impl IntoValue for DenoisedFrame {
    fn into_value(self, _: Size) -> Value {
        record!("Denoised",
            frame: whole(self.frame),
            cut: Value::Flag(self.cut),
            sigmas: column(&self.sigmas, |&sigma| sigma),
            planes: planes(&self.picture),
        )
    }
}

impl IntoValue for StabilisedFrame {
    fn into_value(self, _: Size) -> Value {
        record!("Stabilised",
            frame: whole(self.frame),
            cut: Value::Flag(self.cut),
            zoom: Value::Real(self.zoom.into()),
            matrix: matrix(self.matrix),
            planes: planes(&self.picture),
        )
    }
}
