//! What the caller can tell a running recorder.

use std::sync::mpsc::Receiver;

// The numbers of SIGTERM and SIGKILL on the Linux host that runs the command.
pub const TERMINATE: i32 = 15;
pub const KILL: i32 = 9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    /// Ends the recording, and leaves a command running.
    Stop,
    /// Ends the recording, and then waits for the command, to which signals are still passed on.
    StopAndAwaitCommand,
    /// A signal to pass on to the running command.
    Signal {
        number: i32,
        /// Whether the command got it too, as from a shared terminal. It is then not sent again.
        has_reached_command: bool,
        /// Whether it is an interrupt or the like, which ends a recording that has no command.
        asks_to_end: bool,
    },
}

impl Control {
    pub(super) fn asks_to_end(self) -> bool {
        match self {
            Self::Stop | Self::StopAndAwaitCommand => true,
            Self::Signal { asks_to_end, .. } => asks_to_end,
        }
    }
}

/// Passes on each control from a thread, and a `Stop` once the caller has dropped its sender.
///
/// `deliver` returns whether the recorder still listens.
pub fn relay_controls(
    controls: Receiver<Control>,
    mut deliver: impl FnMut(Control) -> bool + Send + 'static,
) {
    std::thread::spawn(move || {
        for control in controls {
            if !deliver(control) {
                return;
            }
        }
        deliver(Control::Stop);
    });
}
