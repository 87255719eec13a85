//! Tells how the command of a recording ended.

use std::io;
use std::path::Path;

use crate::files::end_of_log;
use crate::record::CommandExit;
use crate::ui::state::{LiveRecording, OutcomeNotice, log_beside};

// How much of a failed command's output is shown.
const MOST_OUTPUT_BYTES: u64 = 1_000;
const MOST_OUTPUT_LINES: usize = 4;

pub fn describe_exit(recording: &LiveRecording, exit: CommandExit) -> OutcomeNotice {
    let code = match exit {
        CommandExit::Code(0) => return OutcomeNotice::success("The command has ended.".into()),
        CommandExit::Signal(number) => {
            return OutcomeNotice::success(format!("The command was ended by signal {number}."));
        }
        CommandExit::Code(code) => code,
    };

    let mut notice = OutcomeNotice::failure(format!("The command failed with status {code}."));
    if let Some(log) = recording.path.as_deref().map(log_beside) {
        match last_lines(&log) {
            Ok(lines) => notice.output = lines,
            Err(error) => log::debug!("cannot read {}: {error}", log.display()),
        }
    }
    notice
}

fn last_lines(log: &Path) -> io::Result<String> {
    let text = end_of_log(log, MOST_OUTPUT_BYTES)?;

    let lines: Vec<&str> = text.lines().collect();
    let first_shown = lines.len().saturating_sub(MOST_OUTPUT_LINES);
    Ok(lines[first_shown..].join("\n"))
}
