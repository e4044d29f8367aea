//! Y4M, from a pipe or a file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::Samples;
use crate::input::picture::Picture;
use crate::video_format::{VideoFormat, Y4M_MAGIC};

/// The longest header of a stream or of a frame, in bytes.
const MAX_HEADER: usize = 1024;
const TRUNCATED: &str = "the video is truncated";

/// Reads a stream's header, and gives its length too.
fn read_header(stream: &mut impl BufRead) -> Result<(VideoFormat, usize)> {
    let line = read_line(stream)?;
    ensure!(!line.is_empty(), "it is empty");
    ensure!(
        line.starts_with(Y4M_MAGIC.as_bytes()),
        "it has no Y4M header; only Y4M is read from a pipe or under the name .y4m"
    );
    ensure!(line.ends_with(b"\n"), "its Y4M header does not end");
    let format = VideoFormat::from_y4m_header(&String::from_utf8_lossy(&line))?;
    Ok((format, line.len()))
}

fn read_line(stream: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    (stream.take(MAX_HEADER as u64)).read_until(b'\n', &mut line)?;
    Ok(line)
}

/// Reads a frame's header and gives its length, or `None` if the stream ends cleanly before it.
fn read_frame_header(stream: &mut impl BufRead) -> Result<Option<usize>> {
    let line = read_line(stream)?;
    match line.strip_prefix(b"FRAME") {
        _ if line.is_empty() => Ok(None),
        Some([b'\n'] | [b' ', .., b'\n']) => Ok(Some(line.len())),
        _ if line.len() < MAX_HEADER && !line.ends_with(b"\n") => bail!(TRUNCATED),
        _ => bail!("its FRAME marker is missing"),
    }
}

/// Y4M that can only be read in order.
pub struct Y4mStream<R> {
    stream: R,
    pub format: VideoFormat,
}

impl<R: BufRead> Y4mStream<R> {
    pub fn new(mut stream: R) -> Result<Self> {
        let (format, _) = read_header(&mut stream)?;
        Ok(Self { stream, format })
    }

    pub fn next_picture(&mut self, samples: Samples) -> Result<Option<Picture>> {
        let (size, format) = (self.format.size, samples.of(&self.format)?);
        let planes = self.next_frame(format.frame_bytes(size))?;
        (planes.map(|bytes| Picture::from_planes(bytes, size, format))).transpose()
    }

    /// The first `length` bytes of the next frame.
    pub fn next_frame(&mut self, length: usize) -> Result<Option<Vec<u8>>> {
        if read_frame_header(&mut self.stream)?.is_none() {
            return Ok(None);
        }
        let whole = self.format.frame_bytes() as u64;
        let mut frame = (&mut self.stream).take(whole);
        let mut bytes = Vec::with_capacity(length);
        (&mut frame).take(length as u64).read_to_end(&mut bytes)?;
        io::copy(&mut frame, &mut io::sink())?;
        ensure!(frame.limit() == 0, TRUNCATED);
        Ok(Some(bytes))
    }
}

/// Y4M in a regular file. Only the planes that are wanted are read.
pub struct Y4mFile {
    file: Arc<File>,
    pub format: VideoFormat,
    /// The file's length when it was last looked at.
    length: u64,
    /// Where the next frame's header starts.
    position: u64,
}

/// A frame of a [`Y4mFile`] that is known to be whole.
pub struct StoredFrame {
    file: Arc<File>,
    start: u64,
}

impl Y4mFile {
    pub fn new(file: File) -> Result<Self> {
        let (format, header) = read_header(&mut FileFrom::buffered(&file, 0))?;
        Ok(Self {
            length: file.metadata()?.len(),
            position: header as u64,
            file: Arc::new(file),
            format,
        })
    }

    /// The frames that are left, if their headers are bare.
    pub fn expected_frames(&self) -> u64 {
        self.length.saturating_sub(self.position) / (self.format.frame_bytes() as u64 + 6)
    }

    pub fn next_picture(&mut self, samples: Samples) -> Result<Option<Picture>> {
        let Some(frame) = self.next_frame()? else {
            return Ok(None);
        };
        let (size, format) = (self.format.size, samples.of(&self.format)?);
        let mut bytes = vec![0; format.frame_bytes(size)];
        frame.read_into([&mut bytes[..]])?;
        Picture::from_planes(bytes, size, format).map(Some)
    }

    /// Finds the next frame, without reading its samples.
    pub fn next_frame(&mut self) -> Result<Option<StoredFrame>> {
        let header = read_frame_header(&mut FileFrom::buffered(&self.file, self.position))?;
        let Some(header) = header else {
            return Ok(None);
        };
        let start = self.position + header as u64;
        self.position = start + self.format.frame_bytes() as u64;
        if self.position > self.length {
            // Another program may still be writing it.
            self.length = self.file.metadata()?.len();
            ensure!(self.position <= self.length, TRUNCATED);
        }
        let file = Arc::clone(&self.file);
        Ok(Some(StoredFrame { file, start }))
    }
}

impl StoredFrame {
    /// Fills `planes` in turn, from the start of the frame. Any thread may do so.
    pub fn read_into<'a>(&self, planes: impl IntoIterator<Item = &'a mut [u8]>) -> io::Result<()> {
        let (file, position) = (&*self.file, self.start);
        let mut frame = FileFrom { file, position };
        (planes.into_iter()).try_for_each(|plane| frame.read_exact(plane))
    }
}

/// Reads a file from a position of its own, so that threads can share the file.
struct FileFrom<'a> {
    file: &'a File,
    position: u64,
}

impl<'a> FileFrom<'a> {
    /// For reading a header.
    fn buffered(file: &'a File, position: u64) -> BufReader<Self> {
        BufReader::with_capacity(MAX_HEADER, Self { file, position })
    }
}

impl Read for FileFrom<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let length = std::os::unix::fs::FileExt::read_at(self.file, buffer, self.position)?;
        #[cfg(windows)]
        let length = std::os::windows::fs::FileExt::seek_read(self.file, buffer, self.position)?;
        self.position += length as u64;
        Ok(length)
    }
}
