//! Staging buffers, and the life of the batch that is using them: submit, wait, read.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use mvflow_core::{Backend, Error, Result};
use wgpu::BufferUsages as Usages;

use super::{Batch, GpuEngine, lock};
use crate::device::{Commands, Timestamps, catch_errors, lost};

/// Two for each compute pass of a batch.
const MAX_TIMESTAMPS: u32 = 32;

/// Downloads start on multiples of this, which suits any type that is read from them.
const DOWNLOAD_ALIGNMENT: u64 = 16;

/// How long a wait keeps asking before it sleeps. Waking takes some 50 us, as long as a small job;
/// raising this burns more of a core on large ones.
const SPIN_TIME: Duration = Duration::from_millis(1);

/// The mappings that a batch still waits for.
#[derive(Default)]
struct Mappings {
    pending: usize,
    failed: Option<wgpu::BufferAsyncError>,
    waker: Option<Waker>,
}

/// What one batch in flight needs. After a failure that [`is_fatal`], drop it.
#[derive(Default)]
pub(crate) struct Slot {
    staging: Vec<wgpu::Buffer>,
    readback: Option<wgpu::Buffer>,
    /// Where each download lies in `readback`.
    downloads: Vec<Range<u64>>,
    /// The queries, and the buffer that they resolve to.
    timer: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    /// Whether the last download is the batch's timestamps.
    timed: bool,
    submission: Option<wgpu::SubmissionIndex>,
    mappings: Arc<Mutex<Mappings>>,
}

/// Whether `error` is the device's failure, after which nothing in flight can be trusted, and not
/// a refusal of input.
pub(crate) fn is_fatal(error: &Error) -> bool {
    matches!(
        error,
        Error::OutOfMemory(_) | Error::DeviceLost(_) | Error::Device(_)
    )
}

impl Slot {
    /// Submits what `record` records. If that fails, nothing is submitted.
    pub(crate) fn submit<T>(
        &mut self,
        engine: &GpuEngine,
        record: impl FnOnce(&mut Batch<'_>) -> Result<T>,
    ) -> Result<T> {
        catch_errors(engine.recorder.device(), || {
            self.submit_unguarded(engine, record)
        })?
    }

    fn submit_unguarded<T>(
        &mut self,
        engine: &GpuEngine,
        record: impl FnOnce(&mut Batch<'_>) -> Result<T>,
    ) -> Result<T> {
        let recorder = &engine.recorder;
        let timing = engine.timing.load(Ordering::Relaxed);
        if timing && self.timer.is_none() {
            self.timer = Some(create_timer(engine)?);
        }
        let timer = self.timer.as_ref().filter(|_| timing);
        let mut encoder = recorder
            .device()
            .create_command_encoder(&Default::default());
        let mut written = 0;
        let timestamps = timer.map(|(queries, _)| Timestamps {
            queries,
            written: &mut written,
        });
        let mut batch = Batch {
            commands: Commands::timed(&mut encoder, timestamps),
            recorder,
            staging: &mut self.staging,
            uploads: 0,
            downloads: Vec::new(),
        };
        let value = record(&mut batch)?;
        let Batch {
            commands,
            uploads,
            mut downloads,
            ..
        } = batch;
        drop(commands);

        self.timed = written > 0;
        if let Some((queries, resolved)) = timer.filter(|_| self.timed) {
            encoder.resolve_query_set(queries, 0..written, resolved, 0);
            downloads.push((resolved.clone(), 0..u64::from(written * wgpu::QUERY_SIZE)));
        }
        let readback = self.copy_downloads(engine, &mut encoder, &downloads)?;
        self.staging[..uploads].iter().for_each(wgpu::Buffer::unmap);
        self.submission = engine.recorder.queue().submit([encoder.finish()]);
        for staging in &self.staging[..uploads] {
            self.map(staging, wgpu::MapMode::Write, staging.size());
        }
        self.map(&readback, wgpu::MapMode::Read, self.downloaded_bytes());
        Ok(value)
    }

    /// Gathers the downloads in one buffer, and returns it.
    fn copy_downloads(
        &mut self,
        engine: &GpuEngine,
        encoder: &mut wgpu::CommandEncoder,
        downloads: &[(wgpu::Buffer, Range<u64>)],
    ) -> Result<wgpu::Buffer> {
        self.downloads.clear();
        let mut end: u64 = 0;
        for (_, range) in downloads {
            let start = end.next_multiple_of(DOWNLOAD_ALIGNMENT);
            end = start + (range.end - range.start);
            self.downloads.push(start..end);
        }
        let bytes = self.downloaded_bytes();
        let readback = match self.readback.take().filter(|buffer| buffer.size() >= bytes) {
            Some(buffer) => buffer,
            None => engine.recorder.allocate(
                "readback",
                bytes,
                Usages::MAP_READ | Usages::COPY_DST,
                false,
            )?,
        };
        for ((source, from), to) in downloads
            .iter()
            .zip(&self.downloads)
            .filter(|(_, to)| !to.is_empty())
        {
            encoder.copy_buffer_to_buffer(
                source,
                from.start,
                &readback,
                to.start,
                to.end - to.start,
            );
        }
        Ok(self.readback.insert(readback).clone())
    }

    /// Never zero: mapping the readback buffer is also how a lost device shows.
    fn downloaded_bytes(&self) -> u64 {
        self.downloads
            .last()
            .map_or(0, |last| last.end)
            .max(DOWNLOAD_ALIGNMENT)
    }

    fn map(&self, buffer: &wgpu::Buffer, mode: wgpu::MapMode, bytes: u64) {
        lock(&self.mappings).pending += 1;
        let mappings = Arc::clone(&self.mappings);
        buffer.map_async(mode, ..bytes, move |outcome| {
            let mut mappings = lock(&mappings);
            mappings.pending -= 1;
            if let Err(error) = outcome {
                mappings.failed = Some(error);
            }
            let waker = mappings.waker.take();
            drop(mappings);
            waker.inspect(|waker| waker.wake_by_ref());
        });
    }

    /// Blocks until the batch can be read.
    pub(crate) fn wait(&self, engine: &GpuEngine) -> Result<()> {
        if cfg!(target_family = "wasm") {
            return Err(cannot_block());
        }
        let start = Instant::now();
        // This loops even after a sleep: another thread's poll may have taken our callbacks and
        // not yet run them.
        loop {
            if let Poll::Ready(outcome) = self.state(None) {
                return outcome;
            }
            let how = if engine.is_hardware && start.elapsed() < SPIN_TIME {
                wgpu::PollType::Poll
            } else {
                let submission_index = self.submission.clone();
                wgpu::PollType::Wait {
                    submission_index,
                    timeout: None,
                }
            };
            poll_device(engine, how)?;
        }
    }

    /// Whether the batch can be read, without blocking.
    pub(crate) fn poll(&self, engine: &GpuEngine, waker: &Waker) -> Poll<Result<()>> {
        poll_device(engine, wgpu::PollType::Poll)?;
        let state = self.state(Some(waker));
        // Outside a browser, callbacks run only when someone polls, and we start no thread to do so.
        if state.is_pending() && !cfg!(target_family = "wasm") {
            waker.wake_by_ref();
        }
        state
    }

    fn state(&self, waker: Option<&Waker>) -> Poll<Result<()>> {
        let mut mappings = lock(&self.mappings);
        if let Some(error) = &mappings.failed {
            return Poll::Ready(Err(lost(error)));
        }
        if mappings.pending == 0 {
            return Poll::Ready(Ok(()));
        }
        mappings.waker = waker.cloned();
        Poll::Pending
    }

    /// Hands the downloads of a finished batch to `decode`, and frees the slot.
    pub(crate) fn read<T>(
        &mut self,
        engine: &GpuEngine,
        decode: impl FnOnce(&mut Downloads<'_>) -> Result<T>,
    ) -> Result<T> {
        let readback = self
            .readback
            .as_ref()
            .expect("a batch is submitted before it is read");
        let view = readback
            .get_mapped_range(..self.downloaded_bytes())
            .map_err(lost)?;
        if self.timed {
            let last = &self.downloads[self.downloads.len() - 1..];
            let ticks: &[u64] = Downloads {
                bytes: &view,
                ranges: last.iter(),
            }
            .next();
            let elapsed = ticks[ticks.len() - 1].saturating_sub(ticks[0]);
            let nanoseconds =
                elapsed as f64 * f64::from(engine.recorder.queue().get_timestamp_period());
            *lock(&engine.last_time) = Some(Duration::from_nanos(nanoseconds as u64));
        }
        let decoded = decode(&mut Downloads {
            bytes: &view,
            ranges: self.downloads.iter(),
        });
        drop(view);
        catch_errors(engine.recorder.device(), || readback.unmap())?;
        decoded
    }
}

fn create_timer(engine: &GpuEngine) -> Result<(wgpu::QuerySet, wgpu::Buffer)> {
    let queries = engine
        .recorder
        .device()
        .create_query_set(&wgpu::QuerySetDescriptor {
            label: Some("mvflow"),
            ty: wgpu::QueryType::Timestamp,
            count: MAX_TIMESTAMPS,
        });
    let bytes = u64::from(MAX_TIMESTAMPS * wgpu::QUERY_SIZE);
    let usage = Usages::QUERY_RESOLVE | Usages::COPY_SRC;
    Ok((
        queries,
        engine
            .recorder
            .allocate("timestamps", bytes, usage, false)?,
    ))
}

fn poll_device(engine: &GpuEngine, how: wgpu::PollType) -> Result<()> {
    // wgpu panics when the driver reports a loss during a poll.
    match catch_unwind(AssertUnwindSafe(|| engine.recorder.device().poll(how))) {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(error)) => Err(lost(error)),
        Err(_) => Err(lost("the driver failed while it was waited for")),
    }
}

pub(crate) fn cannot_block() -> Error {
    let what = "blocking in a browser; use a stream, and await `receive_async`".to_owned();
    Error::Unsupported {
        backend: Backend::Wgpu,
        what,
    }
}

/// What a batch read back.
pub(crate) struct Downloads<'a> {
    bytes: &'a [u8],
    ranges: std::slice::Iter<'a, Range<u64>>,
}

impl<'a> Downloads<'a> {
    /// The next download, in the order that they were asked for.
    pub(crate) fn next<T: bytemuck::Pod>(&mut self) -> &'a [T] {
        let range = self
            .ranges
            .next()
            .expect("a job decodes only what it downloaded");
        bytemuck::cast_slice(&self.bytes[range.start as usize..range.end as usize])
    }
}
