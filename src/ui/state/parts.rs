//! Keeps in memory the parts of large files that the view needs.
//!
//! One read runs at a time. While the view moves on, the parts on show stay, and what they lack is
//! hatched.

use std::sync::Arc;

use super::document::{Document, Revision};
use crate::analysis::Analysis;
use crate::harmonize::Sources;
use crate::model::Span;
use crate::ui::background::{Background, Computation, Task, take_finished};
use crate::workspace::{LargeSources, Reading};

const ACTIVITY: &str = "Reading a part of the file";

#[derive(Default)]
pub struct Parts {
    /// The read that is running, or that ran last.
    requested: Option<PartRequest>,
    task: Option<Task<Sources>>,
    /// An overview of all the time, for the strip above the ruler.
    whole: Computation<Revision, Arc<Analysis>>,
}

#[derive(Clone, Copy, PartialEq)]
struct PartRequest {
    /// The parts fit only the sources and offsets of this revision.
    arrangement: Revision,
    reading: Reading,
}

impl Parts {
    pub fn whole(&self) -> Option<&Analysis> {
        self.whole.value().map(Arc::as_ref)
    }

    pub fn is_reading(&self) -> bool {
        self.task.is_some() || self.whole.is_running()
    }

    /// Gives the document the parts that have been read.
    pub fn receive(&mut self, document: &mut Document) {
        let Some(Ok(sources)) = take_finished(&mut self.task) else {
            return;
        };

        let arrangement = self.requested.map(|request| request.arrangement);
        if arrangement == Some(document.arranged_at()) {
            document.put_parts(sources);
        }
    }

    pub fn follow(&mut self, background: &Background, document: &Document, view: Span) {
        let large = document.timeline().and_then(LargeSources::of);
        let (Some(timeline), Some(large)) = (document.timeline(), large) else {
            *self = Self::default();
            return;
        };
        if !document.is_up_to_date() {
            return;
        }

        let arrangement = document.arranged_at();
        self.whole.follow(background, ACTIVITY, arrangement, |_| {
            let workspace = document.workspace().clone();
            let large = large.clone();
            move || {
                Arc::new(
                    workspace
                        .with_parts(&large, large.overview_of_all())
                        .analyse(),
                )
            }
        });

        let Some(reading) = large.reading_for_window(timeline, view) else {
            return;
        };
        let request = Some(PartRequest {
            arrangement,
            reading,
        });
        if self.task.is_none() && self.requested != request {
            self.requested = request;
            self.task = Some(background.start(ACTIVITY, move || large.read(reading)));
        }
    }
}
