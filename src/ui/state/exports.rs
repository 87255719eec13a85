//! The choices of the Export dialog, and the exports and copies that are under way.

use std::path::Path;

use anyhow::Result;

use super::notices::OutcomeNotice;
use crate::export::Viewer;
use crate::ui::background::{Background, Panicked, Task};
use crate::ui::export_plan::{ExportPlan, ExportRange};

#[derive(Default)]
pub struct Exports {
    pub plan: ExportPlan,
    /// Takes the place of the installed viewer in exported pages.
    pub own_viewer: Option<Viewer>,
    /// Each gives what to tell the user when it has succeeded.
    running: Vec<Task<Result<String>>>,
}

impl Exports {
    /// Fills in what is likely meant: the selection, under a name like that of `beside`.
    pub fn suggest(&mut self, beside: &Path, has_selected_range: bool) {
        let (suffix, range) = if has_selected_range {
            ("extract", ExportRange::Selection)
        } else {
            ("export", ExportRange::Everything)
        };

        let stem = beside.with_extension("");
        let extension = self.plan.kind.extension();
        self.plan.path = format!("{}-{suffix}.{extension}", stem.to_string_lossy());
        self.plan.range = range;
        self.plan.missing_viewer = self.viewer().err().map(|error| error.to_string());
    }

    pub fn viewer(&self) -> Result<Viewer> {
        match &self.own_viewer {
            Some(viewer) => Ok(viewer.clone()),
            None => Viewer::installed(),
        }
    }

    pub fn start(
        &mut self,
        background: &Background,
        work: impl FnOnce() -> Result<String> + Send + 'static,
    ) {
        self.running.push(background.start("Exporting", work));
    }

    pub fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    /// Forgets the exports that have ended, and says how the last of them went.
    pub fn poll(&mut self) -> Option<OutcomeNotice> {
        let mut last_result = None;
        self.running.retain_mut(|task| {
            let Some(result) = task.poll() else {
                return true;
            };
            last_result = Some(result);
            false
        });

        Some(match last_result? {
            Ok(Ok(text)) => OutcomeNotice::success(text),
            Ok(Err(error)) => OutcomeNotice::failure(format!("Not done: {error:#}.")),
            Err(Panicked) => OutcomeNotice::failure("Not done: it stopped unexpectedly.".into()),
        })
    }
}
