//! Raw frames in a Matroska stream, which is how they reach ffmpeg. Y4M could not carry their times.

use std::time::Duration;

use crate::video_format::{Planes, VideoFormat};

// The elements' ids, from RFC 8794 and RFC 9559.
const EBML: u32 = 0x1A45_DFA3;
const DOC_TYPE: u32 = 0x4282;
const SEGMENT: u32 = 0x1853_8067;
const INFO: u32 = 0x1549_A966;
const TIMESTAMP_SCALE: u32 = 0x2A_D7B1;
const TRACKS: u32 = 0x1654_AE6B;
const TRACK_ENTRY: u32 = 0xAE;
const TRACK_NUMBER: u32 = 0xD7;
const TRACK_TYPE: u32 = 0x83;
const LANGUAGE: u32 = 0x22_B59C;
const DEFAULT_DURATION: u32 = 0x23_E383;
const CODEC_ID: u32 = 0x86;
const VIDEO: u32 = 0xE0;
const PIXEL_WIDTH: u32 = 0xB0;
const PIXEL_HEIGHT: u32 = 0xBA;
const UNCOMPRESSED_FOURCC: u32 = 0x2E_B524;
const CLUSTER: u32 = 0x1F43_B675;
const TIMESTAMP: u32 = 0xE7;
const SIMPLE_BLOCK: u32 = 0xA3;

/// The length of an element that runs to the end of the stream.
const UNKNOWN_LENGTH: u64 = (1 << 56) - 1;

/// What comes before the first frame. Times are in nanoseconds.
pub fn stream_header(format: &VideoFormat) -> Vec<u8> {
    const VIDEO_TRACK: u64 = 1;
    let video = [
        number(PIXEL_WIDTH, format.size.width.into()),
        number(PIXEL_HEIGHT, format.size.height.into()),
        element(UNCOMPRESSED_FOURCC, &fourcc(format)),
    ];
    let track = [
        number(TRACK_NUMBER, 1),
        number(TRACK_TYPE, VIDEO_TRACK),
        element(LANGUAGE, b"und"),
        number(DEFAULT_DURATION, format.time_of(1).as_nanos() as u64),
        element(CODEC_ID, b"V_UNCOMPRESSED"),
        element(VIDEO, &video.concat()),
    ];
    [
        element(EBML, &element(DOC_TYPE, b"matroska")),
        element_start(SEGMENT, UNKNOWN_LENGTH),
        element(INFO, &number(TIMESTAMP_SCALE, 1)),
        element(TRACKS, &element(TRACK_ENTRY, &track.concat())),
    ]
    .concat()
}

/// What comes before a frame's samples: the start of a cluster with one block in it.
pub fn frame_header(time: Duration, frame_bytes: usize) -> Vec<u8> {
    /// Track 1, at the cluster's own time, a key frame.
    const BLOCK_HEADER: [u8; 4] = [0x81, 0, 0, 0x80];
    let contents = [
        number(TIMESTAMP, time.as_nanos() as u64),
        element_start(SIMPLE_BLOCK, (BLOCK_HEADER.len() + frame_bytes) as u64),
        BLOCK_HEADER.to_vec(),
    ]
    .concat();
    let length = (contents.len() + frame_bytes) as u64;
    [element_start(CLUSTER, length), contents].concat()
}

/// The code by which ffmpeg knows a pixel format.
fn fourcc(format: &VideoFormat) -> [u8; 4] {
    // Deep formats spell out their planes, chroma subsampling and bits.
    let deep = |planes: u8, subsampling: u8| [b'Y', planes, subsampling, format.bits];
    match (format.planes, format.bits) {
        (Planes::Mono, 8) => *b"Y800",
        (Planes::Yuv411, _) => *b"Y41B",
        (Planes::Yuv420, 8) => *b"I420",
        (Planes::Yuv422, 8) => *b"Y42B",
        (Planes::Yuv444, 8) => *b"444P",
        (Planes::Mono, _) => deep(b'1', 0),
        (Planes::Yuv420, _) => deep(b'3', 11),
        (Planes::Yuv422, _) => deep(b'3', 10),
        (Planes::Yuv444, _) => deep(b'3', 0),
        (Planes::Yuva444, _) => deep(b'4', 0),
    }
}

/// An id, and a length in its form of eight bytes.
fn element_start(id: u32, length: u64) -> Vec<u8> {
    let id = id.to_be_bytes().into_iter().skip_while(|&byte| byte == 0);
    id.chain((1 << 56 | length).to_be_bytes()).collect()
}

fn element(id: u32, contents: &[u8]) -> Vec<u8> {
    [&element_start(id, contents.len() as u64), contents].concat()
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}
