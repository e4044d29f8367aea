//! Reading a Y4M file straight into staging memory, some frames ahead of the job.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, Receiver};

use anyhow::Result;
use mvflow::{Context, FrameFormat, StagingFrame};

use super::y4m::Y4mFile;

/// Frames that are read at once, each by one of the pool's threads. One thread reads cached 1080p
/// luma in about 350 us, which is slower than a GPU searches it. More only take more memory.
const MAX_FRAMES: usize = 6;
/// The most staging memory that they may take, unless two frames need more.
const MAX_BYTES: usize = 1 << 26;

pub struct Prefetch {
    context: Context,
    format: FrameFormat,
    /// Oldest first.
    reads: VecDeque<Receiver<io::Result<StagingFrame>>>,
    /// How the file ended, once the reads have reached that.
    end: Option<Result<()>>,
}

impl Prefetch {
    /// `format` is that of the planes to be read, with any stretch.
    pub fn new(context: &Context, format: FrameFormat) -> Self {
        Self {
            context: context.clone(),
            format,
            reads: VecDeque::new(),
            end: None,
        }
    }

    /// Starts as many reads as there is room for. An error is the device's, not the file's.
    pub fn top_up(&mut self, file: &mut Y4mFile) -> mvflow::Result<()> {
        let frame_bytes = self.format.frame_bytes(file.format.size);
        let depth = (MAX_BYTES / frame_bytes).clamp(2, MAX_FRAMES);
        while self.end.is_none() && self.reads.len() < depth {
            match file.next_frame() {
                Ok(Some(stored)) => {
                    let mut frame = self.context.staging_frame(file.format.size, self.format)?;
                    let (done, read) = mpsc::sync_channel(1);
                    self.reads.push_back(read);
                    rayon::spawn_fifo(move || {
                        let outcome = stored.read_into(frame.planes_mut());
                        done.send(outcome.map(|()| frame)).ok();
                    });
                }
                end => self.end = Some(end.map(drop)),
            }
        }
        Ok(())
    }

    /// Waits for the oldest read.
    pub fn next_frame(&mut self) -> Result<Option<StagingFrame>> {
        match self.reads.pop_front() {
            Some(read) => Ok(Some(read.recv()??)),
            None => self.end.take().unwrap_or(Ok(())).map(|()| None),
        }
    }
}

impl Drop for Prefetch {
    /// No thread may still be writing to a device's memory when the program ends.
    fn drop(&mut self) {
        self.reads.drain(..).for_each(|read| drop(read.recv()));
    }
}
