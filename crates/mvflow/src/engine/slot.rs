//! The buffers that one batch in flight needs, and its life: record, submit, wait, read.

use std::collections::HashMap;
use std::task::Poll;

use mvflow_core::{Error, Result};
use wgpu::BufferUsages as Usages;

use super::arena::Arena;
use super::batch::{Downloads, Preparation};
use super::mappings::{Mappings, Wait};
use super::queue::Queue;
use super::timer::{self, Timer};
use super::{Batch, Download, Readback};
use crate::device::{Commands, PassCounter, Recorder, Submissions, catch_errors, lock, lost};

/// After a failure that [`is_fatal`], drop it.
pub(super) struct Slot {
    pub(super) arena: Arena,
    /// The buffers of the [`StagingFrame`](super::StagingFrame)s that the batch reads.
    pub(super) staged: Vec<wgpu::Buffer>,
    /// Where those of them that a shader must convert are copied to, by their place in the batch.
    raw_frames: HashMap<usize, wgpu::Buffer>,
    counter: PassCounter,
    /// What the counter will hold once all that was submitted has run.
    count: u32,
    timer: Option<Timer>,
    readback: Option<wgpu::Buffer>,
    mappings: Mappings,
}

/// A batch that is ready to submit.
pub(super) struct Recorded {
    pub(super) submissions: Vec<wgpu::CommandBuffer>,
    /// The buffers that whole frames are downloaded to.
    frames: Vec<wgpu::Buffer>,
    ticket: Ticket,
}

/// What it takes to read a batch.
pub(super) struct Ticket {
    readback: wgpu::Buffer,
    bytes: u64,
    expected_count: u32,
    count: Download<u32>,
    timestamps: Option<Download<u64>>,
}

/// Whether `error` is the device's failure, after which nothing in flight can be trusted, and not
/// a refusal of input.
pub(super) fn is_fatal(error: &Error) -> bool {
    matches!(
        error,
        Error::OutOfMemory(_) | Error::DeviceLost(_) | Error::Device(_)
    )
}

impl Slot {
    pub(super) fn new(recorder: &Recorder) -> Result<Self> {
        Ok(Self {
            arena: Arena::default(),
            staged: Vec::new(),
            raw_frames: HashMap::new(),
            counter: PassCounter::new(recorder)?,
            count: 0,
            timer: None,
            readback: None,
            mappings: Mappings::default(),
        })
    }

    /// A storage buffer of at least `bytes` for the batch's frame number `index`.
    pub(super) fn raw_frame(
        &mut self,
        recorder: &Recorder,
        index: usize,
        bytes: u64,
    ) -> Result<wgpu::Buffer> {
        let kept = self
            .raw_frames
            .remove(&index)
            .filter(|buffer| buffer.size() >= bytes);
        let buffer = kept.map_or_else(|| recorder.buffer("frame", bytes), Ok)?;
        self.raw_frames.insert(index, buffer.clone());
        Ok(buffer)
    }

    /// Records `preparations` and whatever `record` does.
    pub(super) fn record<T>(
        &mut self,
        queue: &Queue,
        preparations: Vec<Preparation<'_>>,
        record: impl FnOnce(&mut Batch<'_>) -> Result<T>,
    ) -> Result<(T, Recorded)> {
        let (recorder, is_timed) = (&queue.recorder, queue.is_timing());
        if is_timed && self.timer.is_none() {
            self.timer = Some(Timer::new(recorder)?);
        }
        let timer = self.timer.as_ref().filter(|_| is_timed);
        let mut encoder = recorder
            .device()
            .create_command_encoder(&Default::default());
        let submissions = Submissions::new(
            recorder.device(),
            &self.counter,
            timer.map(|timer| &timer.queries),
        );
        // The uploads end by moving the counter on too, so that their loss shows as a pass's does.
        let after_uploads = self.count.wrapping_add(1);
        let mut batch = Batch {
            commands: Commands::for_submissions(&mut encoder, submissions),
            queue,
            arena: &mut self.arena,
            preparations,
            upload_mark: Some((&self.counter.buffer, after_uploads)),
            has_uploads: false,
            downloads: Downloads::default(),
        };
        let value = record(&mut batch)?;
        batch.commands()?;
        let first_count = batch.upload_mark.map_or(after_uploads, |_| self.count);
        let Batch {
            commands,
            mut downloads,
            ..
        } = batch;
        let Submissions {
            passes,
            earlier: mut submissions,
            ..
        } = commands.finish();

        let timestamps = timer.map(|timer| timer.download(&mut encoder, &mut downloads));
        let count = downloads.add(&self.counter.buffer, 0..4);
        let bytes = downloads.bytes as u64;
        let readback = match self.readback.take().filter(|buffer| buffer.size() >= bytes) {
            Some(buffer) => buffer,
            None => recorder.allocate(
                "readback",
                bytes,
                Usages::MAP_READ | Usages::COPY_DST,
                false,
            )?,
        };
        downloads.record(&mut encoder, &readback);
        submissions.push(encoder.finish());
        let ticket = Ticket {
            readback: self.readback.insert(readback).clone(),
            bytes,
            expected_count: first_count.wrapping_add(passes),
            count,
            timestamps,
        };
        Ok((
            value,
            Recorded {
                submissions,
                frames: downloads.frames,
                ticket,
            },
        ))
    }

    pub(super) fn submit(&mut self, queue: &Queue, recorded: Recorded) -> Ticket {
        let Recorded {
            submissions,
            frames,
            ticket,
        } = recorded;
        let staging = || self.arena.in_use().iter().chain(&self.staged);
        staging().for_each(wgpu::Buffer::unmap);
        for commands in submissions {
            self.mappings.submission = queue.recorder.queue().submit([commands]);
        }
        for buffer in staging() {
            self.mappings
                .request(buffer, wgpu::MapMode::Write, buffer.size());
        }
        for buffer in &frames {
            self.mappings
                .request(buffer, wgpu::MapMode::Read, buffer.size());
        }
        self.mappings
            .request(&ticket.readback, wgpu::MapMode::Read, ticket.bytes);
        self.count = ticket.expected_count;
        ticket
    }

    /// Whether the batch can be read.
    pub(super) fn wait(&self, queue: &Queue, wait: Wait<'_>) -> Poll<Result<()>> {
        self.mappings
            .wait(queue.recorder.device(), wait, queue.is_hardware)
    }

    pub(super) fn wait_and_read<T>(
        &mut self,
        queue: &Queue,
        ticket: Ticket,
        decode: impl FnOnce(&Readback<'_>) -> Result<T>,
    ) -> Result<T> {
        while self.wait(queue, Wait::Block)?.is_pending() {}
        self.read(queue, ticket, decode)
    }

    /// Hands the downloads of a finished batch to `decode`, and frees the slot.
    pub(super) fn read<T>(
        &mut self,
        queue: &Queue,
        ticket: Ticket,
        decode: impl FnOnce(&Readback<'_>) -> Result<T>,
    ) -> Result<T> {
        let view = ticket
            .readback
            .get_mapped_range(..ticket.bytes)
            .map_err(lost)?;
        let readback = Readback(&view);
        if readback.get(&ticket.count) != [ticket.expected_count] {
            queue.fail(lost("the GPU left submitted work undone"));
        }
        // A frame that this batch read may have been made by another that failed.
        queue.check_alive()?;
        if let Some(timestamps) = &ticket.timestamps {
            let ticks = readback.get(timestamps);
            let period = queue.recorder.queue().get_timestamp_period();
            *lock(&queue.last_time) = timer::elapsed([ticks[0], ticks[1]], period);
        }
        let decoded = decode(&readback);
        drop(view);
        catch_errors(queue.recorder.device(), || ticket.readback.unmap())?;
        self.staged
            .drain(..)
            .for_each(|buffer| queue.staging.put(buffer));
        decoded
    }
}
