//! `mvflow blocks` on a video.

use std::sync::Arc;

use anyhow::Result;
use mvflow::{BlockField, BlockStreamSettings, Context, Direction, FrameBlocks, SearchSettings};

use super::{Blocks, columns, scale_remark, usual_video_scale, write_rows};
use crate::args::refuse;
use crate::draw::{FieldStyle, draw_field};
use crate::input::{Consumer, PredictorFile, SourceFrame, Video};
use crate::output::{Format, NpyStack, Outputs, Overlay, Rows};
use crate::report;
use crate::workload::Workload;

impl Blocks {
    pub(super) fn search_video(
        &self,
        search: SearchSettings,
        outputs: &Outputs,
    ) -> Result<(String, Context)> {
        let mut settings = BlockStreamSettings::new(search);
        settings.direction = self.direction.unwrap_or_default();
        settings.temporal = self.temporal;
        settings.validate()?;
        let npy = outputs.get(Format::Npy);
        let both_in_npy = npy.is_some() && settings.direction == Direction::Both;
        refuse(
            &[("--direction both", both_in_npy)],
            "does not fit in one .npy file",
        )?;

        let mut video = self.frames.open_video()?;
        let size = video.format().size;
        let work = Workload::of_search(size, &settings.search).times(video.expected_frames());
        let context = self.device.open_for(work)?;
        let predictors = (self.predictors.as_ref())
            .map(|path| PredictorFile::open(path, size, &settings.search))
            .transpose()?;
        let source = match predictors {
            Some(predictors) => Source::Guided(Box::new(predictors)),
            None => Source::Stream(context.block_stream(size, &settings)?),
        };
        let mut writer = FieldWriter {
            npy: npy
                .map(|file| NpyStack::of_fields(file, size))
                .transpose()?,
            overlay: outputs.overlay(video.format())?,
            rows: outputs.rows(columns(&settings.search))?,
            wheel: self.wheel,
            full_scale: self.full_scale.unwrap_or_else(|| usual_video_scale(size)),
        };
        match source {
            Source::Stream(stream) => video.feed(&context, stream, &mut writer)?,
            Source::Guided(mut predictors) => {
                search_guided(
                    &mut video,
                    &mut predictors,
                    &context,
                    &settings,
                    &mut writer,
                )?;
            }
        }

        let mut found = format!("{} of {size}", report::count(video.frames_read(), "frame"));
        if let Some(npy) = writer.npy {
            npy.finish()?;
        }
        if let Some(overlay) = writer.overlay {
            overlay.finish()?;
            found += &scale_remark(writer.full_scale);
        }
        Ok((found, context))
    }
}

/// Where a video's fields come from.
enum Source {
    Stream(mvflow::Stream<FrameBlocks>),
    /// A stream takes no predictors, so these searches are blocking calls.
    Guided(Box<PredictorFile>),
}

fn search_guided(
    video: &mut Video,
    predictors: &mut PredictorFile,
    context: &Context,
    settings: &BlockStreamSettings,
    writer: &mut FieldWriter<'_>,
) -> Result<()> {
    let mut previous = None;
    for number in 0.. {
        let Some((grey, time)) = video.next_frame()? else {
            break;
        };
        let current = (number, context.pyramid(&grey)?);
        let mut search = |(frame, source): &(u64, mvflow::Pyramid),
                          (reference, target): &(u64, mvflow::Pyramid)| {
            let vectors = predictors.field_of(*frame, *reference)?;
            anyhow::Ok(context.search_blocks_guided(source, target, &vectors, &settings.search)?)
        };
        let unless = |direction| {
            previous
                .as_ref()
                .filter(|_| settings.direction != direction)
        };
        let forward = unless(Direction::Backward)
            .map(|before| search(before, &current))
            .transpose()?;
        let backward = unless(Direction::Forward)
            .map(|before| search(&current, before))
            .transpose()?;
        let grey = Some(grey);
        writer.write(number, forward, backward, SourceFrame { time, grey })?;
        previous = Some(current);
    }
    Ok(())
}

struct FieldWriter<'a> {
    rows: Option<Rows>,
    npy: Option<NpyStack<'a>>,
    overlay: Option<Overlay>,
    wheel: bool,
    full_scale: f32,
}

impl FieldWriter<'_> {
    /// Writes the fields between `frame` and the one before.
    fn write(
        &mut self,
        frame: u64,
        forward: Option<BlockField>,
        backward: Option<BlockField>,
        picture: SourceFrame,
    ) -> Result<()> {
        let (forward, backward) = (forward.map(Arc::new), backward.map(Arc::new));
        // Forward first, which keeps the rows in order of frame, then of reference.
        let before = frame.saturating_sub(1);
        for (source, reference, field) in [(before, frame, &forward), (frame, before, &backward)] {
            let Some(field) = field else { continue };
            if let Some(rows) = &mut self.rows {
                write_rows(rows, source, reference, field)?;
            }
            if let Some(npy) = &mut self.npy {
                npy.push(Arc::clone(field))?;
            }
        }
        let style = FieldStyle {
            wheel: self.wheel,
            full_scale: self.full_scale,
            backward: backward.is_some(),
        };
        self.overlay.as_mut().map_or(Ok(()), |overlay| {
            overlay.push(picture, move |canvas| {
                if let Some(field) = backward.or(forward) {
                    draw_field(canvas, &field, style);
                }
            })
        })
    }
}

impl Consumer<FrameBlocks> for FieldWriter<'_> {
    fn needs_pixels(&self) -> bool {
        self.overlay.is_some()
    }

    fn result(&mut self, blocks: FrameBlocks, frame: SourceFrame) -> Result<()> {
        self.write(blocks.frame, blocks.forward, blocks.backward, frame)
    }
}
