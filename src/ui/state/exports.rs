//! The choices of the Export dialog, and the exports and copies that are under way.

use std::path::Path;

use anyhow::Result;

use super::notices::OutcomeNotice;
use crate::export::{FileKind, Viewer};
use crate::ui::background::{Background, Panicked, Task};
use crate::ui::export_plan::{ExportPlan, ExportRange, LessonChoice};
use crate::ui::jobs::{WriteJob, place_of};
use crate::ui::paths::suggested_beside;

#[derive(Default)]
pub struct Exports {
    pub plan: ExportPlan,
    /// Takes the place of the installed viewer in exported pages.
    pub own_viewer: Option<Viewer>,
    running: Vec<RunningExport>,
}

struct RunningExport {
    task: Task<Result<(), String>>,
    /// What to tell the user when it has succeeded.
    success: String,
}

impl Exports {
    /// Fills in what is likely meant: the lesson whose file is `lesson`, or else the selection,
    /// under a name like that of `beside`.
    pub fn suggest(&mut self, beside: &Path, has_selected_range: bool, lesson: Option<&Path>) {
        self.plan.missing_viewer = self.viewer().err().map(|error| error.to_string());
        self.plan.lesson = self.likely_choice(lesson.is_some());

        if self.plan.is_partial && !self.plan.kind.is_picture() {
            self.plan.kind = FileKind::Png;
        }

        let mut beside = beside;
        self.plan.range = ExportRange::Everything;

        if let (LessonChoice::Lesson, Some(lesson)) = (self.plan.lesson, lesson) {
            self.plan.kind = FileKind::Html;
            beside = lesson;
        } else if has_selected_range {
            self.plan.range = ExportRange::Selection;
        }

        let stem = suggested_beside(beside).with_extension("");
        let suffix = self.plan.range.suffix();
        let extension = self.plan.kind.extension();
        self.plan.path = format!("{}{suffix}.{extension}", stem.to_string_lossy());
    }

    /// Who has turned the lesson down once may want a figure of each step.
    fn likely_choice(&self, is_in_lesson: bool) -> LessonChoice {
        let was_turned_down = self.plan.lesson == LessonChoice::ShownTrace;

        if !is_in_lesson {
            LessonChoice::NoLesson
        } else if was_turned_down || self.plan.missing_viewer.is_some() {
            LessonChoice::ShownTrace
        } else {
            LessonChoice::Lesson
        }
    }

    pub fn viewer(&self) -> Result<Viewer> {
        match &self.own_viewer {
            Some(viewer) => Ok(viewer.clone()),
            None => Viewer::installed(),
        }
    }

    pub fn start_writing(&mut self, background: &Background, job: WriteJob) {
        self.running.push(RunningExport {
            success: format!("Exported to {}.", place_of(&job.path)),
            task: background.start_job(job),
        });
    }

    /// `what` is such as "The table".
    pub fn start_copying(
        &mut self,
        background: &Background,
        what: &str,
        work: impl FnOnce() -> Result<()> + Send + 'static,
    ) {
        let work = move || work().map_err(|error| format!("{error:#}"));

        self.running.push(RunningExport {
            success: format!("{what} is on the clipboard."),
            task: background.start("Exporting", work),
        });
    }

    pub fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    /// Forgets the exports that have ended, and says how the last of them went.
    pub fn poll(&mut self) -> Option<OutcomeNotice> {
        let mut last_outcome = None;
        self.running.retain_mut(|export| {
            let Some(outcome) = export.poll() else {
                return true;
            };
            last_outcome = Some(outcome);
            false
        });
        last_outcome
    }
}

impl RunningExport {
    fn poll(&mut self) -> Option<OutcomeNotice> {
        Some(match self.task.poll()? {
            Ok(Ok(())) => OutcomeNotice::success(self.success.clone()),
            Ok(Err(cause)) => OutcomeNotice::failure(format!("Not done: {cause}.")),
            Err(Panicked) => OutcomeNotice::failure("Not done: it stopped unexpectedly.".into()),
        })
    }
}
