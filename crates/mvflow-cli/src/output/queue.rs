//! Output that is made on the thread pool, and written in order by a thread of its own.

use std::io::Write;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};
use mvflow::FrameBuf;

use crate::startup;

/// The memory that one queue's pieces may take while they are made and wait. More would keep more
/// threads busy on very large frames.
const MEMORY_BUDGET: usize = 1 << 28;

/// Bytes, and any frame that follows them.
type Piece = (Vec<u8>, Option<FrameBuf>);

/// A piece that may not be ready yet.
type Promise = Receiver<Result<Piece>>;

/// Pieces on their way to a file or pipe. Dropping it waits until they are written.
pub struct WriteQueue {
    /// Both are `None` once it has finished.
    pieces: Option<SyncSender<Promise>>,
    writer: Option<JoinHandle<Result<()>>>,
    failure: String,
}

impl WriteQueue {
    /// Making a piece takes about `piece_bytes` of memory. `failure` starts any error's message.
    pub fn new(
        mut out: impl Write + Send + 'static,
        piece_bytes: usize,
        failure: String,
    ) -> Result<Self> {
        let depth = (MEMORY_BUDGET / piece_bytes.max(1)).clamp(1, 2 * rayon::current_num_threads());
        let (pieces, promises) = mpsc::sync_channel::<Promise>(depth);
        let writer = startup::spawn("writer", move || {
            for promise in promises {
                let (bytes, frame) = promise.recv()??;
                out.write_all(&bytes)?;
                out.write_all(frame.as_ref().map_or(&[], FrameBuf::bytes))?;
                // So that a live reader never waits for a buffer.
                out.flush()?;
            }
            Ok(())
        })?;
        Ok(Self {
            pieces: Some(pieces),
            writer: Some(writer),
            failure,
        })
    }

    /// Has `make` make the next piece. Waits if the queue is full, and fails if an earlier piece did.
    pub fn push(&mut self, make: impl FnOnce() -> Result<Vec<u8>> + Send + 'static) -> Result<()> {
        let ready = self.reserve()?;
        rayon::spawn_fifo(move || drop(ready.send(make().map(|bytes| (bytes, None)))));
        Ok(())
    }

    /// The same for a frame and its header, which are ready.
    pub fn push_frame(&mut self, header: Vec<u8>, frame: FrameBuf) -> Result<()> {
        // If the writer has failed meanwhile, the next call says so.
        self.reserve()?.send(Ok((header, Some(frame)))).ok();
        Ok(())
    }

    /// Takes the next place in the queue.
    fn reserve(&mut self) -> Result<SyncSender<Result<Piece>>> {
        let (ready, promise) = mpsc::sync_channel(1);
        if (self.pieces.as_ref()).is_none_or(|pieces| pieces.send(promise).is_err()) {
            self.finish()?;
            return Err(anyhow!("it is closed").context(self.failure.clone()));
        }
        Ok(ready)
    }

    /// Waits until every piece is written, and closes the output.
    pub fn finish(&mut self) -> Result<()> {
        self.pieces = None;
        (self.writer.take().map_or(Ok(()), startup::join)).with_context(|| self.failure.clone())
    }
}

impl Drop for WriteQueue {
    fn drop(&mut self) {
        // The job has failed already, but the rows before its failure still count on a pipe.
        self.finish().ok();
    }
}
