//! Every job gives through C what it gives in Rust, and bad arguments give errors.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use mvflow::{
    Backend, Context, Direction, FrameFormat, Image, PlaneBuf, Point, Size, Stream, TrackInput,
};
use mvflow_c::*;
use mvflow_values::{Elements, IntoValue, Value, ValueStream};

const SIZE: Size = Size::new(96, 64);
const FORMAT: MvflowFormat = MvflowFormat {
    width: 96,
    height: 64,
    layout: 0,
    bits: 8,
    black: 0,
    white: 0,
};

fn clip() -> [PlaneBuf; 3] {
    let tile = |x: u32, y: u32| ((x / 5 + 3).pow(2) * (y / 5 + 5) % 251) as u8;
    [5, 2, 0].map(|left| PlaneBuf::from_fn(SIZE, |x, y| tile(x + left, y)).unwrap())
}

fn frame(plane: &PlaneBuf) -> MvflowFrame {
    MvflowFrame {
        format: FORMAT,
        planes: [plane.pixels().as_ptr().cast(), null(), null()],
        strides: [96, 0, 0],
    }
}

fn message() -> String {
    unsafe { CStr::from_ptr(mvflow_last_error()) }
        .to_string_lossy()
        .into()
}

#[track_caller]
fn written<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> MvflowStatus) -> T {
    let mut out = MaybeUninit::uninit();
    assert_eq!(call(Some(&mut out)), MvflowStatus::Ok, "{}", message());
    unsafe { out.assume_init() }
}

#[track_caller]
fn made<T>(call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> MvflowStatus) -> Option<Box<T>> {
    let handle = written(call);
    (!handle.is_null()).then(|| unsafe { Box::from_raw(handle) })
}

fn contexts() -> (Box<MvflowContext>, Context) {
    let context =
        made(|out| unsafe { mvflow_context_open(MvflowBackend::Cpu as u32, null(), out) });
    (context.unwrap(), Context::new(Backend::Cpu).unwrap())
}

/// Reads every part of `expected` through the C functions.
fn assert_same(result: &MvflowResult, path: &str, expected: &Value) {
    let (text, result_) = (
        CString::new(path.trim_start_matches('/')).unwrap(),
        Some(result),
    );
    let number = || written(|out| unsafe { mvflow_result_number(result_, text.as_ptr(), out) });
    match expected {
        Value::None => assert_eq!(
            unsafe { mvflow_result_has(result_, text.as_ptr()) },
            0,
            "{path}"
        ),
        Value::Flag(flag) => assert_eq!(number(), f64::from(*flag), "{path}"),
        Value::Whole(whole) => assert_eq!(number(), *whole as f64, "{path}"),
        Value::Real(real) => assert_eq!(number(), *real, "{path}"),
        Value::Array(shape, elements) => {
            let (kind, bytes): (_, &[u8]) = match elements {
                Elements::Bool(all) => (MvflowType::U8, bytemuck::cast_slice(all)),
                Elements::U8(all) => (MvflowType::U8, all),
                Elements::U16(all) => (MvflowType::U16, bytemuck::cast_slice(all)),
                Elements::I32(all) => (MvflowType::I32, bytemuck::cast_slice(all)),
                Elements::U32(all) => (MvflowType::U32, bytemuck::cast_slice(all)),
                Elements::U64(all) => (MvflowType::U64, bytemuck::cast_slice(all)),
                Elements::F32(all) => (MvflowType::F32, bytemuck::cast_slice(all)),
                Elements::F64(all) => (MvflowType::F64, bytemuck::cast_slice(all)),
            };
            let array = written(|out| unsafe {
                mvflow_result_array(result_, text.as_ptr(), kind as u32, out)
            });
            assert_eq!(array.shape[..shape.len()], shape[..], "{path}");
            assert!(
                unsafe { std::slice::from_raw_parts(array.data.cast::<u8>(), bytes.len()) }
                    == bytes,
                "{path}"
            );
        }
        Value::List(items) => {
            assert_eq!(number(), items.len() as f64, "{path}");
            (items.iter().enumerate())
                .for_each(|(index, item)| assert_same(result, &format!("{path}/{index}"), item));
        }
        Value::Record(_, parts) => (parts.iter())
            .for_each(|(name, part)| assert_same(result, &format!("{path}/{name}"), part)),
    }
}

#[test]
fn blocking_calls_give_the_librarys_results() -> mvflow::Result<()> {
    let ((context, rust), [a, b, _]) = (contexts(), clip());
    let (on, frames) = (Some(&*context), [frame(&a), frame(&b)]);
    let [first, second] = frames.each_ref().map(Some);
    let points = [Point::new(40.0, 30.0), Point::new(-9.0, 0.0)];
    let (from, flow) = (
        points.as_ptr().cast(),
        rust.flow(&a, &b, &Default::default())?,
    );
    let levels = rust.reduce(Image::new(a.pixels(), SIZE, 1)?, &Default::default())?;
    let refined = rust.refine_corners(&a, &points, &Default::default())?;
    let cases = unsafe {
        [
            (
                made(|out| mvflow_pyramid(on, first, 3, out)),
                mvflow_values::levels(levels),
            ),
            (
                made(|out| mvflow_corners(on, first, second, null(), out)),
                rust.detect_corners_masked(&a, &b, &Default::default())?
                    .into_value(SIZE),
            ),
            (
                made(|out| mvflow_refine_corners(on, first, from, 2, 5, out)),
                mvflow_values::points(&refined, |&point| point),
            ),
            (
                made(|out| mvflow_track(on, first, second, from, null(), 2, null(), out)),
                rust.track_points(&a, &b, &points, &Default::default())?
                    .into_value(SIZE),
            ),
            (
                made(|out| mvflow_blocks(on, first, second, null(), null(), out)),
                rust.search_blocks(&a, &b, &Default::default())?
                    .into_value(SIZE),
            ),
            (
                made(|out| mvflow_warp(on, second, flow.vectors().as_ptr().cast(), out)),
                mvflow_values::planes(&rust.warp(&b, flow.vectors())?),
            ),
            (
                made(|out| mvflow_flow(on, first, second, null(), out)),
                flow.into_value(SIZE),
            ),
        ]
    };
    for (result, expected) in cases {
        assert_same(&result.unwrap(), "", &expected);
    }
    Ok(())
}

#[test]
fn streams_give_the_librarys_results() -> mvflow::Result<()> {
    fn any<T: IntoValue + Send + 'static>(stream: Stream<T>) -> Box<dyn ValueStream> {
        Box::new(stream)
    }
    let (context, rust) = contexts();
    let (on, format, grey) = (Some(&*context), Some(&FORMAT), FrameFormat::GREY);
    let cases = unsafe {
        [
            (
                made(|out| mvflow_block_stream(on, format, null(), out)),
                any(rust.block_stream(SIZE, &Default::default())?),
            ),
            (
                made(|out| mvflow_flow_stream(on, format, null(), out)),
                any(rust.flow_stream(SIZE, &Default::default(), Direction::Forward)?),
            ),
            (
                made(|out| mvflow_track_stream(on, format, null(), null(), null(), null(), out)),
                any(rust.track_stream(SIZE, &Default::default())?),
            ),
            (
                made(|out| mvflow_lookahead_stream(on, format, null(), out)),
                any(rust.lookahead_stream(SIZE, &Default::default())?),
            ),
            (
                made(|out| mvflow_analysis_stream(on, format, null(), out)),
                any(rust.shot_stream(SIZE, &Default::default())?),
            ),
            (
                made(|out| mvflow_interpolation_stream(on, format, null(), out)),
                any(rust.interpolation_stream(SIZE, grey, &Default::default())?),
            ),
            (
                made(|out| mvflow_denoise_stream(on, format, null(), out)),
                any(rust.denoise_stream(SIZE, grey, &Default::default())?),
            ),
            (
                made(|out| mvflow_stabilise_stream(on, format, null(), out)),
                any(rust.stabilise_stream(SIZE, grey, &Default::default())?),
            ),
        ]
    };
    mvflow_context_free(Some(context));
    for (mut stream, mut twin) in cases {
        let (mut results, mut expected) = (Vec::new(), Vec::new());
        for plane in &clip() {
            results.extend(made(|out| unsafe {
                mvflow_stream_push(stream.as_deref_mut(), Some(&frame(plane)), out)
            }));
            expected.extend(twin.push(plane.as_plane().into())?);
        }
        assert_eq!(mvflow_stream_close(stream.as_deref_mut()), MvflowStatus::Ok);
        twin.close();
        results.extend(std::iter::from_fn(|| {
            made(|out| mvflow_stream_receive(stream.as_deref_mut(), out))
        }));
        expected.extend(std::iter::from_fn(|| twin.receive().unwrap()));
        assert_eq!((results.len(), expected.len()), (3, 3));
        (results.iter().zip(&expected))
            .for_each(|(result, expected)| assert_same(result, "", expected));
    }
    Ok(())
}

#[test]
fn a_struct_from_an_older_header_takes_the_defaults_of_what_it_lacks() -> mvflow::Result<()> {
    let ((context, rust), [a, ..]) = (contexts(), clip());
    let mut older = [0_u32, 0, 77];
    assert_eq!(
        unsafe { mvflow_corner_defaults(older.as_mut_ptr().cast(), 8) },
        MvflowStatus::Ok
    );
    assert_eq!(older, [8, 1000, 77]);
    older[1] = 5;
    let result = made(|out| unsafe {
        mvflow_corners(
            Some(&context),
            Some(&frame(&a)),
            None,
            older.as_ptr().cast(),
            out,
        )
    });
    let expected = rust.detect_corners(&a, &Default::default())?[..5].to_vec();
    assert_same(&result.unwrap(), "", &expected.into_value(SIZE));
    Ok(())
}

#[test]
fn a_track_stream_is_steered() -> mvflow::Result<()> {
    let ((context, rust), [a, b, mask]) = (contexts(), clip());
    let mut stream = made(|out| unsafe {
        mvflow_track_stream(
            Some(&context),
            Some(&FORMAT),
            null(),
            null(),
            null(),
            null(),
            out,
        )
    });
    let (removed, added, mask_frame) = ([1], [Point::new(50.5, 20.0)], frame(&mask));
    let mut input: MvflowTrackInput = bytemuck::Zeroable::zeroed();
    (input.struct_size, input.mask) = (size_of_val(&input) as u32, &mask_frame);
    (
        input.removed,
        input.removed_count,
        input.added,
        input.added_count,
    ) = (removed.as_ptr(), 1, added.as_ptr().cast(), 1);
    let mut twin = rust.track_stream(SIZE, &Default::default())?;
    let steered = TrackInput::new()
        .mask(&mask)
        .remove(removed)
        .add_points(added);
    for (plane, input, expected) in [
        (&a, null(), TrackInput::new()),
        (&b, &raw const input, steered),
    ] {
        made(|out| unsafe {
            mvflow_stream_push_input(stream.as_deref_mut(), Some(&frame(plane)), input, out)
        });
        twin.push_input(plane, expected)?;
        let result = made(|out| mvflow_stream_receive(stream.as_deref_mut(), out));
        assert_same(
            &result.unwrap(),
            "",
            &twin.receive()?.unwrap().into_value(SIZE),
        );
    }
    Ok(())
}

#[test]
fn null_pointers_and_bad_sizes_are_errors() {
    let ((context, _), [a, ..]) = (contexts(), clip());
    let (on, good) = (Some(&*context), frame(&a));
    let refused =
        |cause: &str,
         call: &dyn Fn(Option<&mut MaybeUninit<*mut MvflowResult>>) -> MvflowStatus| {
            let mut out = MaybeUninit::new(std::ptr::dangling_mut());
            assert_eq!(call(Some(&mut out)), MvflowStatus::Invalid, "{cause}");
            assert!(
                message().contains(cause) && unsafe { out.assume_init() }.is_null(),
                "{}",
                message()
            );
        };
    for (cause, frame) in [
        (
            "a plane is NULL",
            MvflowFrame {
                planes: [null(); 3],
                ..good
            },
        ),
        (
            "stride",
            MvflowFrame {
                strides: [95, 0, 0],
                ..good
            },
        ),
        (
            "fit in memory",
            MvflowFrame {
                strides: [-96_isize as usize, 0, 0],
                ..good
            },
        ),
        (
            "0x64",
            MvflowFrame {
                format: MvflowFormat { width: 0, ..FORMAT },
                ..good
            },
        ),
        (
            "the layout is 10",
            MvflowFrame {
                format: MvflowFormat {
                    layout: 10,
                    ..FORMAT
                },
                ..good
            },
        ),
        (
            "depth is 0",
            MvflowFrame {
                format: MvflowFormat { bits: 0, ..FORMAT },
                ..good
            },
        ),
    ] {
        refused(cause, &|out| unsafe {
            mvflow_corners(on, Some(&frame), None, null(), out)
        });
    }
    let frame = Some(&good);
    refused("the context is NULL", &|out| unsafe {
        mvflow_flow(None, frame, frame, null(), out)
    });
    refused("the frame is NULL", &|out| unsafe {
        mvflow_flow(on, frame, None, null(), out)
    });
    refused("points is NULL", &|out| unsafe {
        mvflow_track(on, frame, frame, null(), null(), 3, null(), out)
    });
    refused("the stream is NULL", &|out| {
        mvflow_stream_receive(None, out)
    });
    for size in [0_u32, 6, 4000] {
        refused("struct_size", &|out| unsafe {
            mvflow_flow(on, frame, frame, (&raw const size).cast(), out)
        });
    }
    assert_eq!(
        unsafe { mvflow_flow(on, frame, frame, null(), None) },
        MvflowStatus::Invalid
    );
    assert_eq!(
        unsafe { mvflow_flow_defaults(null_mut(), 12) },
        MvflowStatus::Invalid
    );

    let result = made(|out| unsafe { mvflow_corners(on, frame, None, null(), out) });
    for (path, cause) in [(c"xy", "MVFLOW_TYPE_F32"), (c"yx", "which this result has")] {
        let status = unsafe {
            mvflow_result_array(
                result.as_deref(),
                path.as_ptr(),
                0,
                Some(&mut MaybeUninit::uninit()),
            )
        };
        assert!(
            status == MvflowStatus::Invalid && message().contains(cause),
            "{}",
            message()
        );
    }
}
