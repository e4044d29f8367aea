//! `mvflow flow` on a video.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use mvflow::{Context, Direction, Flow, FrameFlow, Size};

use super::DenseFlow;
use super::layer::{Layer, Wheel};
use crate::commands::blocks::{scale_remark, usual_video_scale};
use crate::input::{Consumer, SourceFrame};
use crate::output::{Format, NpyStack, Outputs, Overlay};
use crate::report;

impl DenseFlow {
    pub(super) fn run_video(&self, files: &[Outputs; 3]) -> Result<(String, Context)> {
        let mut video = self.frames.open_video()?;
        let size = video.format().size;
        let context = (self.device).open_for(self.workload(size).times(video.expected_frames()))?;
        let stream = context.flow_stream(size, &self.settings(), self.direction)?;
        let full_scale = self.full_scale.unwrap_or_else(|| usual_video_scale(size));
        let mut writer = FlowWriter {
            arrays: Vec::new(),
            videos: Vec::new(),
            size,
            wheel: Wheel {
                full_scale,
                direction: self.direction,
            },
            last_time: None,
        };
        for (layer, files) in Layer::ALL.into_iter().zip(files) {
            if let Some(file) = files.get(Format::Npy) {
                let stack = NpyStack::new(file, layer.array(size, self.direction))?;
                writer.arrays.push((layer, stack));
            }
            let overlay = files.overlay(video.format())?;
            writer
                .videos
                .extend(overlay.map(|overlay| (layer, overlay)));
        }
        video.feed(&context, stream, &mut writer)?;
        writer.finish()?;

        let mut found = format!("{} of {size}", report::count(video.frames_read(), "frame"));
        if files[0].get(Format::Overlay).is_some() {
            found += &scale_remark(full_scale);
        }
        Ok((found, context))
    }
}

/// An array gets an entry for each pair of frames. A video gets a picture for each frame, of the flow
/// that starts there, so that it keeps in step with its source.
struct FlowWriter<'a> {
    arrays: Vec<(Layer, NpyStack<'a>)>,
    videos: Vec<(Layer, Overlay)>,
    size: Size,
    wheel: Wheel,
    /// When the frame of the last result is shown.
    last_time: Option<Duration>,
}

impl FlowWriter<'_> {
    /// Shows the first of `flows` at `time`, or a blank if there is none.
    fn show(&mut self, time: Duration, flows: &Arc<[Flow]>) -> Result<()> {
        for (layer, video) in &mut self.videos {
            let (layer, flows, size, wheel) = (*layer, Arc::clone(flows), self.size, self.wheel);
            video.push_picture(time, move || match flows.first() {
                Some(flow) => layer.picture(flow, wheel).into_rgb8(),
                None => layer.blank(size).into_rgb8(),
            })?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        if let (Some(time), Direction::Forward) = (self.last_time, self.wheel.direction) {
            self.show(time, &Arc::default())?;
        }
        (self.arrays.into_iter()).try_for_each(|(_, array)| array.finish())?;
        (self.videos.into_iter()).try_for_each(|(_, video)| video.finish())
    }
}

impl Consumer<FrameFlow> for FlowWriter<'_> {
    fn result(&mut self, found: FrameFlow, frame: SourceFrame) -> Result<()> {
        let flows: Arc<[Flow]> = found.forward.into_iter().chain(found.backward).collect();
        if !flows.is_empty() {
            for (layer, array) in &mut self.arrays {
                let (layer, flows) = (*layer, Arc::clone(&flows));
                array.push_with(move || layer.bytes(&flows))?;
            }
        }
        match (self.last_time.replace(frame.time), self.wheel.direction) {
            (Some(before), Direction::Forward) => self.show(before, &flows),
            (None, Direction::Forward) => Ok(()),
            _ => self.show(frame.time, &flows),
        }
    }
}
