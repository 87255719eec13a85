//! Recognises an exported journal, and takes it line by line.

use std::sync::LazyLock;

use regex::Regex;

use super::event::JournalLine;
use super::replay::JournalReplay;
use super::warning::JournalWarning;
use crate::import::error::Cause;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::parse::lines::for_each_line;
use crate::model::{Clock, MILLISECOND, SourceBuilder, WarningKind, pattern};

pub const FORMAT: TextFormat = TextFormat {
    key: "hq-journal",
    recognise,
    read,
};

static EVENT_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r#""event"\s*:\s*\{"#));
static EVENT_TYPE: LazyLock<Regex> = LazyLock::new(|| {
    let types = "server-start|worker-connected|worker-overview|job-created|task-started";
    pattern(&format!(r#""type"\s*:\s*"(?:{types})""#))
});
/// A Chrome trace may hold anything in its arguments.
static CHROME_PHASE: LazyLock<Regex> = LazyLock::new(|| pattern(r#""ph"\s*:"#));

const NOT_ONE_EVENT_A_LINE: Cause = Cause::Unsupported {
    what: "like a HyperQueue journal, but none of its lines is one whole event with its time",
    remedy: "Open it as `hq journal export JOURNAL` wrote it",
};
const NO_WORKERS: Cause = Cause::Unsupported {
    what: "a HyperQueue journal without any worker or started task",
    remedy: "Export it again once tasks have run, after `hq journal flush`",
};

fn recognise(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    EVENT_KEY.is_match(&head) && EVENT_TYPE.is_match(&head) && !CHROME_PHASE.is_match(&head)
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    builder.source.metadata.clock = Clock::Utc { anchor: 0 };
    builder.source.metadata.resolution = MILLISECOND;

    let mut replay = JournalReplay::default();
    for_each_line(input, builder, |line, builder| {
        match JournalLine::parse(line.text) {
            Some(parsed) => replay.add(parsed, line.number, builder),
            None if !line.text.starts_with('{') => line.skip(builder),
            None if !line.is_terminated => line.skip_as_cut(builder),
            None => builder.warn(JournalWarning::InvalidEvent { line: line.number }),
        }
        Ok(())
    })?;

    if !replay.has_events() {
        return Err(NOT_ONE_EVENT_A_LINE);
    }
    // Lines that could not be read are the better explanation, and the final checks give it.
    let has_invalid_lines = builder.source.warnings.has(WarningKind::Malformed);
    if builder.source.processes.is_empty() && !has_invalid_lines {
        return Err(NO_WORKERS);
    }
    replay.finish(builder);
    Ok(())
}
