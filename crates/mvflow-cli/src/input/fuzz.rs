//! Seeded fuzzing of the parsers written here: valid input with random damage.

use std::io::{Cursor, Read};

use fastrand::Rng;
use mvflow::{Point, SearchSettings, Size};

use super::image::jpeg_is_whole;
use super::lines::Lines;
use super::points;
use super::predictors::PredictorFile;
use super::video::Samples;
use super::video::ffmpeg::events::Interpreter;
use super::video::ffmpeg::probe::Probe;
use super::video::y4m::Y4mStream;
use crate::ffmpeg::LogLine;

const ROUNDS: usize = 2000;

/// Pieces that mean something to one parser or another.
const TOKENS: &str = ",|;|\t| |\"|'|\n|\r|\r\n|#|x|y|-|.|0|1e40|NaN|18446744073709551616|4294967295|\
    \u{feff}|\u{2212}|(|:|/|W|H|C|FRAME\n|p12|tracked|\0";

fn damage(rng: &mut Rng, valid: &[u8]) -> Vec<u8> {
    let tokens: Vec<_> = TOKENS.split('|').collect();
    let mut bytes = valid.to_vec();
    for _ in 0..rng.usize(1..5) {
        let start = rng.usize(..=bytes.len());
        let end = bytes.len().min(start + rng.usize(..4));
        match rng.u8(..8) {
            0 => bytes.truncate(start),
            1 => drop(bytes.splice(start..end, [rng.u8(..)])),
            2 => drop(bytes.drain(start..end)),
            3 => bytes.extend_from_within(start..),
            _ => drop(bytes.splice(start..end, tokens[rng.usize(..tokens.len())].bytes())),
        }
    }
    bytes
}

/// `accepts` must never panic. It must also both accept and refuse a fair share, or the damage
/// would not be reaching deep into it.
fn fuzz(valid: &[u8], accepts: impl Fn(Vec<u8>) -> bool) {
    assert!(accepts(valid.to_vec()));
    let mut rng = Rng::with_seed(valid.len() as u64);
    let accepted = (0..ROUNDS)
        .filter(|_| accepts(damage(&mut rng, valid)))
        .count();
    assert!(
        (ROUNDS / 100..ROUNDS * 99 / 100).contains(&accepted),
        "{accepted} accepted"
    );
}

#[test]
fn damaged_point_lists_never_gain_rows() {
    for valid in [
        "x,y\n1.5,2\n30,40\n",
        "Title\r\n\"Y\";\"X\";note\r\n1,5;2;\"a;b\"\r\n",
        "1 2\n3 4\n",
        "frame,id,x,y,status,error\n0,7,1,2,tracked,0\n1,7,3,4,textureless,0\n",
    ] {
        fuzz(valid.as_bytes(), |bytes| {
            let lines = bytes.split(|byte| b"\r\n".contains(byte)).count();
            let points = points::parse(Cursor::new(bytes), None);
            points
                .inspect(|list| assert!(list.points.len() <= lines))
                .is_ok()
        });
    }
}

#[test]
fn point_lists_in_random_dialects_read_back_exactly() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..ROUNDS / 4 {
        let mut pick = |options: &[&'static str]| options[rng.usize(..options.len())];
        let delimiter = pick(&[",", ", ", ";", "\t", " ", "   "]);
        let line_end = pick(&["\n", "\r\n", "\r", "\n\n"]);
        let quote = pick(&["", "\""]);
        let has_decimal_comma = [";", "\t"].contains(&delimiter) && pick(&["", ","]) == ",";
        let columns: Vec<_> = pick(&["x y", "Y X", "label x y", "y score X"])
            .split(' ')
            .collect();
        let mut text = pick(&["", "\u{feff}", "# made by hand\n"]).to_owned();
        let mut coordinate = || rng.i32(-400..64_000) as f32 / 4.0;
        let expected: Vec<_> = (0..5)
            .map(|_| Point::new(coordinate(), coordinate()))
            .collect();

        let mut add_line = |field: &dyn Fn(&str) -> String| {
            let fields: Vec<_> = columns
                .iter()
                .map(|name| [quote, &field(name), quote].concat())
                .collect();
            text += &(fields.join(delimiter) + line_end);
        };
        add_line(&str::to_owned);
        for point in &expected {
            add_line(&|name| {
                let value = if name.eq_ignore_ascii_case("x") {
                    point.x
                } else {
                    point.y
                };
                value
                    .to_string()
                    .replace('.', if has_decimal_comma { "," } else { "." })
            });
        }
        let read = points::parse(Cursor::new(text.clone()), None).expect(&text);
        assert!(
            read.points.iter().map(|point| point.position).eq(expected),
            "{text}"
        );
    }
}

#[test]
fn line_ends_come_out_alike_wherever_the_reads_fall() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..ROUNDS {
        let text: String = (0..rng.usize(..12))
            .filter_map(|_| rng.choice(['a', '\r', '\n']))
            .collect();
        let mut expected = text.replace("\r\n", "\n").replace('\r', "\n");
        if expected.ends_with('a') {
            expected.push('\n');
        }
        let (head, tail) = text.as_bytes().split_at(rng.usize(..=text.len()));
        let mut actual = String::new();
        Lines::new(head.chain(tail))
            .read_to_string(&mut actual)
            .unwrap();
        assert_eq!(actual, expected, "{text:?}");
    }
}

#[test]
fn damaged_predictors_give_a_whole_field_or_an_error() {
    let valid = "frame,reference,x,y,width,height,dx,dy\n0,1,0,0,16,9,1.25,-2\n0,1,16,0,4,9,3,4\n";
    fuzz(valid.as_bytes(), |bytes| {
        let (size, settings) = (Size::new(20, 9), SearchSettings::default());
        PredictorFile::new(Cursor::new(bytes), String::new(), size, &settings)
            .and_then(PredictorFile::only_field)
            .inspect(|field| assert_eq!(field.len(), 6))
            .is_ok()
    });
}

#[test]
fn damaged_y4m_is_read_to_its_last_byte_or_refused() {
    for valid in [
        "YUV4MPEG2 W3 H2 F25:1 A1:1 C420\nFRAME\n0123456789FRAME\n0123456789",
        "YUV4MPEG2 W1 H1 C444p10\nFRAME Ip\n012345",
    ] {
        fuzz(valid.as_bytes(), |bytes| {
            let mut rest = &bytes[..];
            let read = Y4mStream::new(&mut rest).and_then(|mut stream| {
                while stream.next_picture(Samples::Grey)?.is_some() {}
                Ok(())
            });
            read.inspect(|()| assert_eq!(rest, [])).is_ok()
        });
    }
}

#[test]
fn damaged_ffmpeg_logs_and_jpeg_markers_do_not_panic() {
    let log = "[info] Input #0, avi, from 'x':\n[info]   Duration: 00:01:02.00, start: 0\n\
        [Parsed_showinfo_0 @ 0x1] [info] config in time_base: 1/12800, frame_rate: 25/1\n\
        [Parsed_showinfo_0 @ 0x1] [info] n: 0 pts: 0 fmt:nv12 sar:1/1 s:8x8 iskey:1 type:I \n";
    fuzz(log.as_bytes(), |bytes| {
        let (mut probe, mut interpreter, mut events) =
            (Probe::default(), Interpreter::default(), 0);
        for line in String::from_utf8_lossy(&bytes)
            .lines()
            .filter_map(LogLine::parse)
        {
            probe.read(line);
            interpreter.read(line, |_| events += 1);
        }
        probe.seconds == Some(62.0) && events == 1
    });
    let jpeg = b"\xFF\xD8\xFF\xE1\x00\x04\xFF\xD9\xFF\xDA\x00\x02scan\xFF\xD9";
    assert!(!jpeg_is_whole(&jpeg[..jpeg.len() - 2]));
    fuzz(jpeg, |bytes| jpeg_is_whole(&bytes));
}
