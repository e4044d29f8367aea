//! Output that is made on the thread pool, and written in order by a thread of its own.

use std::io::Write;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};

use crate::startup;

/// The memory that one queue's pieces may take while they are made and wait. More would keep more
/// threads busy on very large frames.
const MEMORY_BUDGET: usize = 1 << 28;

/// A piece that may not be ready yet.
type Promise = Receiver<Result<Vec<u8>>>;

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
                out.write_all(&promise.recv()??)?;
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
        let (ready, promise) = mpsc::sync_channel(1);
        if (self.pieces.as_ref()).is_none_or(|pieces| pieces.send(promise).is_err()) {
            self.finish()?;
            return Err(anyhow!("it is closed").context(self.failure.clone()));
        }
        rayon::spawn_fifo(move || drop(ready.send(make())));
        Ok(())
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
