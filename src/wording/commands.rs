//! The commands that are suggested to the user. Each has to run as it is shown.
//!
//! Words in capitals stand for what only the user knows.

use std::path::Path;

use crate::harmonize::Timeline;

/// More would make a command too long to read.
const MOST_PATHS: usize = 8;

/// Records one program with its kernels.
pub const RECORD_ONE: &str = "`gpulanes record -o run.gpulanes -- COMMAND`";

/// `gpulanes SUBCOMMAND` with the user's files, quoted for a shell and between backticks.
pub fn command_on(subcommand: &str, paths: &[impl AsRef<Path>]) -> String {
    let words: Option<Vec<String>> = paths.iter().map(|path| word_for(path.as_ref())).collect();

    let operands = match words {
        Some(words) if (1..=MOST_PATHS).contains(&words.len()) => words.join(" "),
        _ => "PATH".to_owned(),
    };
    format!("`gpulanes {subcommand} {operands}`")
}

impl Timeline {
    pub fn command_on_ncu_reports(&self, subcommand: &str) -> String {
        let reports = self.ncu_reports.values();
        let paths: Vec<_> = reports.map(|report| report.source.file()).collect();
        command_on(subcommand, &paths)
    }
}

/// Absent for standard input, which cannot be read again, and for a name that cannot be shown as
/// code.
fn word_for(path: &Path) -> Option<String> {
    let text = path.to_str()?;
    if text == "-" || text.contains(|letter: char| letter == '`' || letter.is_control()) {
        return None;
    }

    // It would be taken for a flag.
    let prefix = if text.starts_with('-') { "./" } else { "" };
    Some(shell_words::quote(&format!("{prefix}{text}")).into_owned())
}
