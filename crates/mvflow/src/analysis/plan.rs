//! Cuts and camera motion at the recording level.

use mvflow_core::analysis::{Analysis, AnalysisSettings, Measurements, SampleGrid};
use mvflow_core::{Plane, Result, Size};
use mvflow_shaders::track::TrackRecord;

use crate::device::{Commands, Pyramid, Recorder, level_layout};
use crate::motion::MotionPlan;
use crate::track::{TrackPlan, decode_tracks};

/// Measures what an [`Analysis`] of two [`Pyramid`]s needs.
///
/// The last step, a fit to some hundreds of tracks, is the host's: read [`results`](Self::results)
/// back, some 20 kB, and hand them to [`decode`](Self::decode). Their layout is private.
#[derive(Debug)]
pub struct AnalysisPlan {
    grid: SampleGrid,
    tracker: TrackPlan,
    points: wgpu::Buffer,
    /// The two thumbnails, then the tracks.
    results: wgpu::Buffer,
}

impl AnalysisPlan {
    /// A plan for frames of `size`.
    pub fn new(recorder: &Recorder, size: Size, settings: &AnalysisSettings) -> Result<Self> {
        let grid = SampleGrid::new(size, settings)?;
        let tracker = TrackPlan::new(recorder, size, grid.points.len(), &grid.tracking)?;
        let points = recorder.filled(
            "points",
            bytemuck::cast_slice(&grid.points),
            wgpu::BufferUsages::STORAGE,
        )?;
        let results =
            recorder.buffer("analysis", 2 * thumbnail_bytes(&grid) + track_bytes(&grid))?;
        Ok(Self {
            grid,
            tracker,
            points,
            results,
        })
    }

    /// The reductions that both pyramids must have.
    pub fn reductions(&self) -> u32 {
        self.tracker.reductions().max(self.grid.thumbnail_level)
    }

    /// The measurements, for use as the source of a copy.
    pub fn results(&self) -> &wgpu::Buffer {
        &self.results
    }

    /// Records the measurement of the change from `first` to `second`.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        first: &Pyramid,
        second: &Pyramid,
    ) -> Result<()> {
        self.encode(&mut Commands::new(encoder), first, second)
    }

    /// The answer, from a copy of the whole of [`results`](Self::results).
    pub fn decode(&self, results: &[u8]) -> Result<Analysis> {
        Ok(self.grid.analyze(&self.measurements(results)?))
    }

    /// Holds the true motion of the pair last encoded. Once that is done, it is free for other pairs.
    pub(crate) fn motion(&self) -> &MotionPlan {
        (self.tracker.seed_search()).expect("an analysis tracks with the robust method")
    }

    pub(super) fn measurements(&self, results: &[u8]) -> Result<Measurements> {
        mvflow_core::check_length(
            "the copy of the results",
            results.len(),
            self.results.size() as usize,
        )?;
        let SampleGrid {
            size,
            thumbnail_level,
            ..
        } = self.grid;
        let (first, rest) = results.split_at(thumbnail_bytes(&self.grid) as usize);
        let (second, records) = rest.split_at(first.len());
        let stride = 4 * level_layout(size, thumbnail_level).stride as usize;
        let thumbnail = |pixels| Plane::with_stride(pixels, size.at_level(thumbnail_level), stride);
        let records = records
            .chunks_exact(size_of::<TrackRecord>())
            .map(bytemuck::pod_read_unaligned);
        let tracks = decode_tracks(records)?;
        Ok(Measurements::new(
            tracks,
            [thumbnail(first)?, thumbnail(second)?],
        ))
    }

    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        first: &Pyramid,
        second: &Pyramid,
    ) -> Result<()> {
        let grid = &self.grid;
        first.check("the first pyramid", grid.size, self.reductions())?;
        second.check("the second pyramid", grid.size, self.reductions())?;
        self.tracker
            .encode(commands, first, second, &self.points, grid.points.len())?;
        let start = 4 * u64::from(level_layout(grid.size, grid.thumbnail_level).offset);
        let (encoder, bytes) = (commands.encoder(), thumbnail_bytes(grid));
        encoder.copy_buffer_to_buffer(first.buffer(), start, &self.results, 0, bytes);
        encoder.copy_buffer_to_buffer(second.buffer(), start, &self.results, bytes, bytes);
        encoder.copy_buffer_to_buffer(
            self.tracker.results(),
            0,
            &self.results,
            2 * bytes,
            track_bytes(grid),
        );
        Ok(())
    }
}

fn thumbnail_bytes(grid: &SampleGrid) -> u64 {
    let level = level_layout(grid.size, grid.thumbnail_level);
    4 * u64::from(level.stride * level.height)
}

fn track_bytes(grid: &SampleGrid) -> u64 {
    (grid.points.len() * size_of::<TrackRecord>()) as u64
}
