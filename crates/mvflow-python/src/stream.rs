//! Pushing frames and receiving results.

use std::sync::{Mutex, PoisonError};

use mvflow::{Error, FrameTracks, InterpolatedFrames, Point, TrackInput};
use mvflow_values::{IntoValue, Value, ValueStream};
use pyo3::prelude::*;

use crate::frames::{Held, Meaning};
use crate::process::ParentOnly;
use crate::values::{Pairs, detached, points};

type Object<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, module = "mvflow._native")]
pub struct Stream {
    stream: ParentOnly<Mutex<Box<dyn ValueStream>>>,
    meaning: Meaning,
}

/// `mvflow._steering.Steering`.
#[derive(FromPyObject)]
struct Steering<'py> {
    mask: Option<Object<'py>>,
    clears_mask: bool,
    removed: Vec<u64>,
    added: Vec<Pairs<'py>>,
    predictions: Option<Vec<(u64, [f32; 2])>>,
    homography: Option<[[f64; 3]; 3]>,
    right: Option<Object<'py>>,
    right_predictions: Option<Vec<(u64, [f32; 2])>>,
    right_homography: Option<[[f64; 3]; 3]>,
}

impl Stream {
    pub fn new(stream: Box<dyn ValueStream>, meaning: Meaning) -> Self {
        Self {
            stream: ParentOnly::new(Mutex::new(stream)),
            meaning,
        }
    }

    /// The lock is taken without the GIL, so that threads which share a stream cannot deadlock.
    fn run<'py>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&mut dyn ValueStream) -> mvflow::Result<Option<Value>> + Send,
    ) -> PyResult<Object<'py>> {
        detached(py, || {
            let mut stream = self.stream.lock().unwrap_or_else(PoisonError::into_inner);
            Ok(work(&mut **stream)?.unwrap_or(Value::None))
        })
    }
}

fn other_kind() -> Error {
    Error::invalid(
        "the stream",
        "of another job",
        "of the one that takes this input",
    )
}

#[pymethods]
impl Stream {
    fn push<'py>(&self, frame: &Object<'py>) -> PyResult<Object<'py>> {
        let held = self.meaning.hold(frame)?;
        let pushed = held.frame()?;
        self.run(frame.py(), |stream| stream.push(pushed))
    }

    fn push_phases<'py>(&self, frame: &Object<'py>, phases: Vec<f64>) -> PyResult<Object<'py>> {
        let held = self.meaning.hold(frame)?;
        let pushed = held.frame()?;
        self.run(frame.py(), |stream| {
            let stream = stream.of::<InterpolatedFrames>().ok_or_else(other_kind)?;
            Ok((stream.push_phases(pushed, &phases)?)
                .map(|result| result.into_value(pushed.size())))
        })
    }

    /// Pushes a frame to a track stream that has none in flight, and waits for its result.
    fn step<'py>(&self, frame: &Object<'py>, steering: Steering<'py>) -> PyResult<Object<'py>> {
        let held = self.meaning.hold(frame)?;
        let mask = steering
            .mask
            .map(|mask| Meaning::default().hold(&mask))
            .transpose()?;
        let right = steering
            .right
            .map(|right| self.meaning.hold(&right))
            .transpose()?;
        let places = |places: Vec<(u64, [f32; 2])>| {
            (places.into_iter()).map(|(id, [x, y])| (id, Point::new(x, y)))
        };
        let mut input = TrackInput::new().remove(steering.removed);
        for added in &steering.added {
            input = input.add_points(points(added)?.iter().copied());
        }
        if steering.clears_mask {
            input = input.clear_mask();
        }
        input =
            (mask.as_ref().map(Held::frame).transpose()?.into_iter()).fold(input, TrackInput::mask);
        input = (right.as_ref().map(Held::frame).transpose()?.into_iter())
            .fold(input, TrackInput::right);
        input = (steering.predictions.map(places).into_iter()).fold(input, TrackInput::predict);
        input = (steering.homography.into_iter()).fold(input, TrackInput::predict_homography);
        input = (steering.right_predictions.map(places).into_iter())
            .fold(input, TrackInput::predict_right);
        input = (steering.right_homography.into_iter())
            .fold(input, TrackInput::predict_right_homography);
        let pushed = held.frame()?;
        self.run(frame.py(), |stream| {
            (stream.of::<FrameTracks>().ok_or_else(other_kind)?).push_input(pushed, input)?;
            stream.receive()
        })
    }

    /// After the last frame, gives the remaining results one by one, and then `None`.
    fn drain<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.run(py, |stream| {
            stream.close();
            stream.receive()
        })
    }
}
