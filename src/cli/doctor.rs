//! `gpulanes doctor`.

use std::path::Path;

use super::failure::CommandFailure;
use super::output::print;
use crate::record::{self, Health};
use crate::text::printable;

/// Fails if recording cannot start.
pub fn doctor(cupti: Option<&Path>) -> Result<(), CommandFailure> {
    let checks = record::examine(cupti);

    let mut text = String::new();
    for check in &checks {
        text += &line(check.health.label(), check.subject, &check.finding);
        if !check.remedy.is_empty() {
            text += &line("", "", &check.remedy);
        }
    }
    print(text.as_bytes())?;

    if checks.iter().any(|check| check.health == Health::Broken) {
        return Err(CommandFailure::Reported);
    }
    Ok(())
}

fn line(health: &str, subject: &str, words: &str) -> String {
    format!("{health:8} {subject:12} {}\n", printable(words))
}
