//! What a decoding ffmpeg's log tells: each frame's time and size, and whether the video is whole.
//!
//! ffmpeg conceals damage and ends with success, so only its complaints show it. But it also
//! complains of a whole video that was cut out of a longer one.

use mvflow::Size;

use crate::ffmpeg::LogLine;

/// What decoders say of frames that refer to something before the start of the video.
const MISSING_PAST: [&str; 20] = [
    // H.264
    "non-existing PPS",
    "non-existing SPS",
    "decode_slice_header error",
    "no frame!",
    "mmco: unref short failure",
    "co located POCs unavailable",
    "Missing reference picture",
    "reference picture missing",
    "number of reference frames",
    "illegal short term buffer state",
    // HEVC
    "PPS id out of range",
    "SPS 0 does not exist",
    "Could not find ref with POC",
    "Error constructing the frame RPS",
    // MPEG-2, MPEG-4, VP8 and VP9
    "Invalid frame dimensions 0x0",
    "first frame is no keyframe",
    "Discarding interframe without a prior keyframe",
    "Not all references available",
    "Requested reference",
    // AV1
    "Missing reference frame",
];
/// What ffmpeg adds when a decoder refuses a packet, for whatever reason.
const REFUSED_PACKET: [&str; 3] = [
    "Error while decoding stream",
    "Error submitting packet to decoder",
    "Decoding error",
];
/// Later than this many frames, a missing reference is damage. It is as many as a decoder can keep.
const OPENING_FRAMES: u64 = 16;

/// What the `showinfo` filter says of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameInfo {
    /// In units of the stream's time base.
    pub timestamp: Option<i64>,
    pub size: Size,
    pub is_key: bool,
}

impl FrameInfo {
    pub fn parse(line: LogLine<'_>) -> Option<Self> {
        if !line.is_showinfo() || !line.text.starts_with("n:") {
            return None;
        }
        let (width, height) = line.value(" s:")?.split_once('x')?;
        Some(Self {
            timestamp: line.value(" pts:")?.parse().ok(),
            size: Size::new(width.parse().ok()?, height.parse().ok()?),
            is_key: line.value(" iskey:")? == "1",
        })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    Frame(FrameInfo),
    /// A frame before the first key frame, made up without the frames that it refers to.
    IncompleteFrame,
    /// The first complaint that shows damage.
    Damage(String),
}

/// Turns a log into events.
#[derive(Default)]
pub struct Interpreter {
    /// `None` while ffmpeg is still looking through the file's streams.
    demuxer: Option<String>,
    /// The first complaint of each component until then.
    early_complaints: Vec<(String, String)>,
    frames: u64,
    lacks_past: bool,
    is_damaged: bool,
}

impl Interpreter {
    pub fn read(&mut self, line: LogLine<'_>, mut emit: impl FnMut(Event)) {
        let mut complaint = line.is_error().then(|| line.text.trim().to_owned());
        if self.demuxer.is_none() {
            complaint = self.read_opening(line, complaint);
        } else if let Some(frame) = FrameInfo::parse(line) {
            emit(self.classify(frame));
            // showinfo ends its line in a second step. A decoder's thread can get in between, and
            // its message then has no label.
            let intruder = (line.text.split_once(" type:")).and_then(|(_, rest)| rest.get(2..));
            complaint = (intruder.map(|text| text.trim().to_owned()))
                .filter(|text| !text.is_empty() && !text.starts_with("checksum"));
        }
        if let Some(complaint) = complaint
            && !self.is_about_the_start(&complaint)
            && !std::mem::replace(&mut self.is_damaged, true)
        {
            emit(Event::Damage(complaint));
        }
    }

    /// While ffmpeg looks through the streams, only the demuxer's complaints count. The video's
    /// decoder will repeat its own, and those about sound are not our concern.
    fn read_opening(&mut self, line: LogLine<'_>, complaint: Option<String>) -> Option<String> {
        let from = |name: &str| (self.early_complaints.iter()).find(|(from, _)| from == name);
        if let Some(demuxer) = line.demuxer() {
            let complaint = from(demuxer).or(from("in#0")).map(|(_, text)| text.clone());
            self.demuxer = Some(demuxer.to_owned());
            return complaint;
        }
        if from(line.component).is_none() {
            let complaint = complaint.map(|text| (line.component.to_owned(), text));
            self.early_complaints.extend(complaint);
        }
        None
    }

    fn classify(&mut self, frame: FrameInfo) -> Event {
        // MP4 keeps the frames that a trimmed clip's first ones refer to, and only hides them.
        let hides_past = (self.demuxer.as_ref()).is_some_and(|name| name.starts_with("mov"));
        if self.frames == 0 && self.lacks_past && !frame.is_key && !hides_past {
            return Event::IncompleteFrame;
        }
        self.frames += 1;
        Event::Frame(frame)
    }

    fn is_about_the_start(&mut self, complaint: &str) -> bool {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| complaint.contains(phrase));
        if self.frames <= OPENING_FRAMES && says(&MISSING_PAST) {
            self.lacks_past = true;
            return true;
        }
        self.frames == 0 && self.lacks_past && says(&REFUSED_PACKET)
    }
}
