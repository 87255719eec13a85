//! A command that runs on after its recording was stopped.

use super::live_recording::LiveRecording;
use super::notices::OutcomeNotice;

pub struct LeftCommand {
    /// Its recorder only waits for the command, and passes signals on to it.
    pub recording: LiveRecording,
    /// How it ended, or why the window has lost sight of it.
    pub outcome: Option<OutcomeNotice>,
}
