//! A scratch folder with known frames in it, and ways to run the program there.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use image::{DynamicImage, GrayImage, ImageBuffer, Luma, Rgb};
use tempfile::TempDir;

pub const WIDTH: u32 = 160;
pub const HEIGHT: u32 = 120;
/// How far the picture moves from `a.png` to `b.png`, and from each frame of `clip.y4m` to the next.
pub const STEP: [f64; 2] = [3.0, -2.0];
pub const CLIP_FRAMES: usize = 6;

/// A texture that does not repeat, moved by `shift`. Each `seed` gives another.
pub fn texture(seed: u64, [dx, dy]: [f64; 2]) -> GrayImage {
    let mut rng = fastrand::Rng::with_seed(seed);
    let waves: Vec<[f64; 3]> = (0..24)
        .map(|index| {
            let (frequency, angle) = (0.05 + 0.03 * f64::from(index), 7.0 * rng.f64());
            [
                frequency * angle.cos(),
                frequency * angle.sin(),
                7.0 * rng.f64(),
            ]
        })
        .collect();
    GrayImage::from_fn(WIDTH, HEIGHT, |x, y| {
        let (x, y) = (f64::from(x) - dx, f64::from(y) - dy);
        let sum: f64 = waves
            .iter()
            .map(|[u, v, phase]| (u * x + v * y + phase).sin())
            .sum();
        [(128.0 + 11.0 * sum) as u8].into()
    })
}

/// Frame `number` of the clip.
pub fn frame(number: usize) -> GrayImage {
    texture(1, STEP.map(|step| step * number as f64))
}

/// Frame `number` of the clip in 16 bits, each sample made from its grey by `widen`.
pub fn deep_frame(number: usize, widen: impl Fn(u16) -> u16) -> ImageBuffer<Luma<u16>, Vec<u16>> {
    let samples = frame(number)
        .iter()
        .map(|&grey| widen(grey.into()))
        .collect();
    ImageBuffer::from_raw(WIDTH, HEIGHT, samples).unwrap()
}

/// Frame `number` of a 16-bit colour clip, with ones in the low bits that rounding would carry up.
pub fn deep_colour_frame(number: usize) -> DynamicImage {
    let planes = [1, 2, 3].map(|seed| texture(seed, [number as f64, 0.5]));
    let sample = |plane: &GrayImage, x, y| u16::from(plane.get_pixel(x, y)[0]) << 8 | 255;
    let pixel = |x, y| Rgb(planes.each_ref().map(|plane| sample(plane, x, y)));
    ImageBuffer::from_fn(WIDTH, HEIGHT, pixel).into()
}

/// 8-bit grey frames as a Y4M file.
pub fn mono_y4m(frames: impl IntoIterator<Item = GrayImage>) -> Vec<u8> {
    let mut file = Vec::new();
    for frame in frames {
        if file.is_empty() {
            let (width, height) = frame.dimensions();
            file.extend(format!("YUV4MPEG2 W{width} H{height} F25:1 Cmono\n").bytes());
        }
        file.extend(b"FRAME\n".iter().chain(frame.as_raw()));
    }
    file
}

pub struct Folder(TempDir);

impl Folder {
    /// Holds `a.png`, `b.png` and `c.png`, which are the first three frames of `clip.y4m`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (number, name) in ["a.png", "b.png", "c.png"].into_iter().enumerate() {
            folder.save(name, frame(number));
        }
        folder.write("clip.y4m", mono_y4m((0..CLIP_FRAMES).map(frame)));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn save(&self, name: &str, image: impl Into<DynamicImage>) {
        image.into().save(self.path(name)).unwrap();
    }

    pub fn image(&self, name: &str) -> DynamicImage {
        image::open(self.path(name)).unwrap()
    }

    /// The names of everything in the folder, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries
            .map(|e| e.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// The program with the words of `line` as arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mvflow"));
        command
            .current_dir(self.0.path())
            .args(line.split_whitespace());
        // Without a GPU, `auto` ends at the CPU. Sparing it the search makes each run quick.
        command.env("WGPU_BACKEND", "noop");
        command
    }

    /// Runs a job that must succeed, and gives its standard output.
    pub fn run(&self, line: &str) -> String {
        succeed(&mut self.command(line))
    }

    /// Runs a job that must succeed, and gives its rows.
    pub fn rows(&self, line: &str) -> Rows {
        Rows::parse(&self.run(line))
    }

    /// Runs a job that must fail before any output, with a message that holds `expected`.
    #[track_caller]
    pub fn refuses(&self, line: &str, expected: &str) {
        let output = self.command(line).output().unwrap();
        assert_failure(&output, expected);
        assert_eq!(output.stdout, b"", "{line}");
    }

    /// Runs a job that must succeed, and gives its standard error.
    pub fn notes(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{line}: {notes}");
        notes
    }

    /// Runs a job that must fail, perhaps after some rows, with a message that holds `expected`.
    #[track_caller]
    pub fn fails(&self, line: &str, expected: &str) {
        assert_failure(&self.command(line).output().unwrap(), expected);
    }

    /// A script for `sh`, in which `$0` is the program.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command
            .current_dir(self.0.path())
            .args(["-c", script, env!("CARGO_BIN_EXE_mvflow")])
            .env("WGPU_BACKEND", "noop");
        command
    }

    /// The values of ffprobe's `entries`, a line for each stream or frame.
    pub fn probe(&self, name: &str, streams: &str, entries: &str) -> Vec<String> {
        let mut command = Command::new("ffprobe");
        command.args(["-select_streams", streams, "-show_entries", entries]);
        let text = succeed(command.args(["-of", "csv=p=0"]).arg(self.path(name)));
        let lines = text.lines().map(|line| line.trim_end_matches(','));
        (lines.filter(|line| !line.is_empty()).map(String::from)).collect()
    }

    /// Runs ffmpeg in the folder.
    pub fn ffmpeg(&self, line: &str) {
        let mut command = Command::new("ffmpeg");
        command.current_dir(self.0.path()).args(["-nostdin", "-y"]);
        succeed(command.args(line.split_whitespace()));
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {message}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn assert_failure(output: &Output, expected: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        matches!(output.status.code(), Some(1 | 2)),
        "{}: {message}",
        output.status
    );
    assert!(
        message.contains(expected),
        "{expected:?} is not in {message:?}"
    );
}

/// CSV output.
pub struct Rows {
    pub header: String,
    rows: Vec<Vec<String>>,
}

impl Rows {
    pub fn parse(text: &str) -> Self {
        let mut lines = text.lines();
        Self {
            header: lines.next().unwrap().to_owned(),
            rows: lines
                .map(|line| line.split(',').map(String::from).collect())
                .collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn text(&self, name: &str) -> Vec<&str> {
        let column = self
            .header
            .split(',')
            .position(|heading| heading == name)
            .unwrap();
        self.rows.iter().map(|row| row[column].as_str()).collect()
    }

    pub fn column(&self, name: &str) -> Vec<f64> {
        self.text(name)
            .iter()
            .map(|text| text.parse().unwrap())
            .collect()
    }

    /// Each row's numbers in the named columns.
    pub fn values<const N: usize>(&self, names: [&str; N]) -> Vec<[f64; N]> {
        let columns = names.map(|name| self.column(name));
        (0..self.len())
            .map(|row| columns.each_ref().map(|column| column[row]))
            .collect()
    }

    /// The share of rows that have the vector `expected`.
    pub fn share_moving(&self, expected: [f64; 2]) -> f64 {
        let vectors = self.values(["dx", "dy"]);
        vectors.iter().filter(|&&vector| vector == expected).count() as f64 / self.len() as f64
    }
}

#[track_caller]
pub fn assert_near(actual: [f64; 2], expected: [f64; 2], tolerance: f64) {
    let distance = (actual[0] - expected[0]).hypot(actual[1] - expected[1]);
    assert!(distance <= tolerance, "{actual:?} is not {expected:?}");
}

/// The pixels of a picture that are not grey: those that were drawn on.
pub fn coloured_pixels(picture: &DynamicImage) -> Vec<(u32, u32, [u8; 3])> {
    (picture.to_rgb8().enumerate_pixels())
        .map(|(x, y, pixel)| (x, y, pixel.0))
        .filter(|(_, _, [red, green, blue])| red.abs_diff(*green).max(green.abs_diff(*blue)) > 40)
        .collect()
}
