//! The frames that a stream keeps, and which step they are ready for.

use std::collections::VecDeque;

use super::job::{Job, Needs, Step};

pub(super) struct History<F> {
    needs: Needs,
    steps_after_end: u64,
    /// From the first frame that the next step reads to the last one pushed.
    pub(super) frames: VecDeque<F>,
    pushed: u64,
    next_step: u64,
    is_closed: bool,
}

impl<F> History<F> {
    pub(super) fn new(job: &impl Job) -> Self {
        Self {
            needs: job.needs(),
            steps_after_end: job.steps_after_end() as u64,
            frames: VecDeque::new(),
            pushed: 0,
            next_step: 0,
            is_closed: false,
        }
    }

    /// The step that can run once the next frame is in, or now if no more will come.
    pub(super) fn due(&self) -> Option<Step> {
        let is_due = self.is_closed || self.pushed >= self.next_step + self.needs.ahead as u64;
        is_due.then(|| Step {
            number: self.next_step,
            index: self.next_step.min(self.needs.behind as u64) as usize,
        })
    }

    /// Takes in a push's frame, if there was one, once the step that was [due](Self::due) has started.
    pub(super) fn advance(&mut self, frame: Option<F>) {
        let has_stepped = self.due().is_some();
        self.pushed += u64::from(frame.is_some());
        self.frames.extend(frame);
        if has_stepped {
            self.next_step += 1;
            if self.next_step > self.needs.behind as u64 {
                self.frames.pop_front();
            }
            if self.is_closed && self.next_step >= self.pushed {
                self.frames.clear();
            }
        }
    }

    pub(super) fn close(&mut self) {
        self.is_closed = true;
        if self.next_step == self.pushed {
            self.frames.clear();
        }
    }

    /// Steps that wait for no further frame, and have not started.
    pub(super) fn steps_left(&self) -> usize {
        usize::from(self.is_closed) * (self.pushed + self.steps_after_end - self.next_step) as usize
    }
}
