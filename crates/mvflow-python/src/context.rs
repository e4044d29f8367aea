//! The blocking calls, and the opening of streams.

use mvflow::{Backend, ContextOptions, Frame, MotionVector, Sample};
use mvflow_values::{Elements, IntoValue, ValueStream};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::raise;
use crate::frames::{Held, Meaning, Rows};
use crate::options::Options;
use crate::process::{self, ParentOnly};
use crate::stream::Stream;
use crate::values::{Pairs, detached, pairs, points};

type Object<'py> = Bound<'py, PyAny>;
type Keywords<'py> = Bound<'py, PyDict>;

#[pyclass(frozen, module = "mvflow._native")]
pub struct Context(ParentOnly<mvflow::Context>);

/// Reads a call's settings and its frames, and refuses any other keyword.
fn prepare<'py, S, const N: usize>(
    keywords: Keywords<'py>,
    settings: impl FnOnce(&Options<'py>) -> PyResult<S>,
    frames: [&Object<'py>; N],
) -> PyResult<(S, Vec<Held<'py>>)> {
    let options = Options(keywords);
    let (settings, meaning) = (settings(&options)?, Meaning::new(&options)?);
    options.finish()?;
    Ok((
        settings,
        (frames.into_iter().map(|frame| meaning.hold(frame))).collect::<PyResult<_>>()?,
    ))
}

#[pymethods]
impl Context {
    #[new]
    fn new(py: Python<'_>, keywords: Keywords<'_>) -> PyResult<Self> {
        let (given, mut options) = (Options(keywords), ContextOptions::default());
        let backends = [
            ("auto", Backend::Auto),
            ("wgpu", Backend::Wgpu),
            ("cpu", Backend::Cpu),
        ];
        options.backend = given.choose("backend", &backends)?.unwrap_or_default();
        options.adapter = given.take("adapter")?;
        process::check()?;
        let context = py.detach(|| mvflow::Context::with_options(&options));
        Ok(Self(ParentOnly::new(context.map_err(raise)?)))
    }

    fn device(&self) -> String {
        self.0.device().to_string()
    }

    fn pyramid<'py>(&self, image: &Object<'py>, keywords: Keywords<'py>) -> PyResult<Object<'py>> {
        let (rows, options) = (Rows::new(image)?, Options(keywords));
        match rows.sample {
            (b'u', 1) => self.reduce::<u8>(&rows, &options),
            (b'u', 2) => self.reduce::<u16>(&rows, &options),
            (b'f', 4) => self.reduce::<f32>(&rows, &options),
            _ => Err(rows.refuse_type("uint8, uint16 or float32")),
        }
    }

    fn corners<'py>(
        &self,
        frame: &Object<'py>,
        mask: Option<&Object<'py>>,
        keywords: Keywords<'py>,
    ) -> PyResult<Object<'py>> {
        let py = keywords.py();
        let (settings, held) = prepare(keywords, Options::corners, [frame])?;
        let mask = mask.map(|mask| Meaning::default().hold(mask)).transpose()?;
        let (frame, mask) = (
            held[0].frame()?,
            mask.as_ref().map(Held::frame).transpose()?,
        );
        detached(py, || {
            let corners = match mask {
                Some(mask) => self.0.detect_corners_masked(frame, mask, &settings),
                None => self.0.detect_corners(frame, &settings),
            };
            Ok(corners?.into_value(frame.size()))
        })
    }

    fn refine_corners<'py>(
        &self,
        frame: &Object<'py>,
        xy: Pairs<'py>,
        keywords: Keywords<'py>,
    ) -> PyResult<Object<'py>> {
        let (settings, held) = prepare(keywords, Options::subpixel, [frame])?;
        let (frame, near) = (held[0].frame()?, points(&xy)?);
        detached(xy.py(), || {
            Ok(mvflow_values::points(
                &self.0.refine_corners(frame, near, &settings)?,
                |&point| point,
            ))
        })
    }

    fn track<'py>(
        &self,
        frames: [Object<'py>; 2],
        xy: Pairs<'py>,
        guesses: Option<Pairs<'py>>,
        keywords: Keywords<'py>,
    ) -> PyResult<Object<'py>> {
        let (from, guesses) = (points(&xy)?, guesses.as_ref().map(points).transpose()?);
        on_pair(
            &frames,
            keywords,
            Options::track,
            |[a, b], settings| match guesses {
                Some(guesses) => self.0.track_points_guided(a, b, from, guesses, settings),
                None => self.0.track_points(a, b, from, settings),
            },
        )
    }

    fn blocks<'py>(
        &self,
        frames: [Object<'py>; 2],
        predictors: Option<Pairs<'py>>,
        keywords: Keywords<'py>,
    ) -> PyResult<Object<'py>> {
        let predictors = predictors.as_ref().map(pairs).transpose()?;
        if predictors.is_some_and(|all| !all.as_flattened().iter().all(|part| part.is_finite())) {
            return Err(PyValueError::new_err("a predictor is not finite"));
        }
        let vectors = |all: &[[f32; 2]]| {
            Vec::from_iter(all.iter().map(|&[x, y]| MotionVector::from_pixels(x, y)))
        };
        on_pair(
            &frames,
            keywords,
            Options::search,
            |[a, b], settings| match predictors {
                Some(predictors) => {
                    (self.0).search_blocks_guided(a, b, &vectors(predictors), settings)
                }
                None => self.0.search_blocks(a, b, settings),
            },
        )
    }

    fn flow<'py>(
        &self,
        frames: [Object<'py>; 2],
        keywords: Keywords<'py>,
    ) -> PyResult<Object<'py>> {
        on_pair(&frames, keywords, Options::flow, |[a, b], settings| {
            self.0.flow(a, b, settings)
        })
    }

    fn warp<'py>(
        &self,
        frame: &Object<'py>,
        flow: Pairs<'py>,
        keywords: Keywords<'py>,
    ) -> PyResult<Object<'py>> {
        let ((), held) = prepare(keywords, |_| Ok(()), [frame])?;
        let (frame, vectors) = (held[0].frame()?, pairs(&flow)?);
        let (shape, size) = (flow.as_array().shape().to_vec(), frame.size());
        if shape != [size.height as usize, size.width as usize, 2] {
            let accepted = format!("[{}, {}, 2]", size.height, size.width);
            return Err(raise(mvflow::Error::invalid(
                "the flow's shape",
                format!("{shape:?}"),
                accepted,
            )));
        }
        detached(flow.py(), || {
            Ok(mvflow_values::planes(&self.0.warp(frame, vectors)?))
        })
    }

    /// A stream of the named job, for frames like `first`.
    fn stream<'py>(
        &self,
        job: &str,
        first: &Object<'py>,
        keywords: Keywords<'py>,
    ) -> PyResult<Stream> {
        let (options, on) = (Options(keywords), &*self.0);
        let meaning = Meaning::new(&options)?;
        let held = meaning.hold(first)?;
        let (size, format) = held.frame().map(|frame| (frame.size(), frame.format()))?;
        let stream = match job {
            "blocks" => open(&options, options.block_stream()?, |settings| {
                on.block_stream(size, settings)
            }),
            "flow" => open(
                &options,
                (options.flow()?, options.direction()?),
                |(settings, direction)| on.flow_stream(size, settings, *direction),
            ),
            "track" => open(&options, options.tracker()?, |settings| {
                on.track_stream(size, settings)
            }),
            "lookahead" => open(&options, options.lookahead()?, |settings| {
                on.lookahead_stream(size, settings)
            }),
            "analysis" => open(&options, options.analysis()?, |settings| {
                on.analysis_stream(size, settings)
            }),
            "shots" => open(&options, options.analysis()?, |settings| {
                on.shot_stream(size, settings)
            }),
            "interpolate" => open(&options, options.interpolation()?, |settings| {
                on.interpolation_stream(size, format, settings)
            }),
            "denoise" => open(&options, options.denoise()?, |settings| {
                on.denoise_stream(size, format, settings)
            }),
            "stabilise" => open(&options, options.stabilise()?, |settings| {
                on.stabilise_stream(size, format, settings)
            }),
            _ => Err(PyValueError::new_err(format!("there is no job {job:?}"))),
        };
        Ok(Stream::new(stream?, meaning))
    }
}

impl Context {
    fn reduce<'py, T: Sample>(
        &self,
        rows: &Rows<'py>,
        options: &Options<'py>,
    ) -> PyResult<Object<'py>>
    where
        Vec<T>: Into<Elements>,
    {
        let (image, settings) = (rows.image::<T>()?, options.pyramid()?);
        options.finish()?;
        detached(options.0.py(), || {
            self.0.reduce(image, &settings).map(mvflow_values::levels)
        })
    }
}

fn on_pair<'py, S: Sync, T: IntoValue>(
    frames: &[Object<'py>; 2],
    keywords: Keywords<'py>,
    settings: impl FnOnce(&Options<'py>) -> PyResult<S>,
    call: impl FnOnce([Frame<'_>; 2], &S) -> mvflow::Result<T> + Send,
) -> PyResult<Object<'py>> {
    let py = keywords.py();
    let (settings, held) = prepare(keywords, settings, frames.each_ref())?;
    let frames = [held[0].frame()?, held[1].frame()?];
    detached(py, || {
        Ok(call(frames, &settings)?.into_value(frames[0].size()))
    })
}

fn open<S: Sync, T: ValueStream>(
    options: &Options<'_>,
    settings: S,
    open: impl FnOnce(&S) -> mvflow::Result<T> + Send,
) -> PyResult<Box<dyn ValueStream>> {
    options.finish()?;
    process::check()?;
    Ok(Box::new(
        options.0.py().detach(|| open(&settings)).map_err(raise)?,
    ))
}
