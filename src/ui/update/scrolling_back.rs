//! Shows a running recording from its file, once the paused view goes back past the latest part.

use crate::import::Opened;
use crate::model::SourceId;
use crate::ui::state::WindowState;

impl WindowState {
    pub(super) fn read_recording_if_scrolled_back(&mut self) {
        let (Some(recording), Some(timeline)) = (&mut self.recording, self.document.timeline())
        else {
            return;
        };
        if recording.is_following {
            recording.is_read_from_file = false;
            return;
        }

        let Some(placed) = timeline.sources.get(&recording.source) else {
            return;
        };
        let view_start = self.view.viewport().span().start - placed.alignment.offset;
        let forgotten_before = placed.source.coverage.forgotten_before;

        let shows_forgotten_time = forgotten_before.is_some_and(|time| view_start < time);
        if !shows_forgotten_time || recording.is_read_from_file {
            return;
        }

        if let Some(request) = recording.request_to_read_from_disk() {
            recording.is_read_from_file = true;
            self.loader.load(request);
        }
    }

    pub(super) fn show_recording_so_far(&mut self, id: SourceId, opened: Opened) {
        // The view may have gone back to the present meanwhile, or the recording have ended.
        let recording = self.recording.as_ref();
        if !recording.is_some_and(|it| it.source == id && it.is_read_from_file) {
            return;
        }

        let failures = opened.failures.iter().map(ToString::to_string);
        self.document.problems.extend(failures);
        if let Some(source) = opened.sources.into_iter().next() {
            self.document.put_recording_so_far(id, source);
        }
    }
}
