//! No table records MPS. What hints at it is the process list and one variable in the command or its environment.

use std::sync::LazyLock;

use regex::Regex;

use crate::import::Cause;
use crate::import::sqlite::Database;
use crate::import::stamp::pattern;
use crate::model::MpsClues;

static CAP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\bCUDA_MPS_ACTIVE_THREAD_PERCENTAGE=["']?([0-9]+(?:\.[0-9]+)?)?"#));

pub fn read(db: &Database) -> Result<MpsClues, Cause> {
    let mut clues = MpsClues::default();
    db.scan("PROCESSES", ["name"], |[name]| {
        clues.mps_processes += usize::from(name.text().is_some_and(|name| name.starts_with("nvidia-cuda-mps")));
    })?;
    // Environments in StringIds belong to other processes on the machine, so they are not searched.
    let mut values: Vec<Option<f64>> = Vec::new();
    for table in ["META_DATA_CAPTURE", "TARGET_INFO_SYSTEM_ENV"] {
        db.scan(table, ["value"], |[value]| {
            let text = value.text().unwrap_or_default();
            values.extend(CAP.captures_iter(&text).map(|found| found.get(1)?.as_str().parse().ok()));
        })?;
    }
    // One value that a script computes makes the others no guide.
    clues.cap_values = values.into_iter().collect::<Option<_>>().unwrap_or_default();
    clues.cap_values.retain(|&cap| cap > 0.0 && cap <= 100.0);
    clues.cap_values.sort_by(f64::total_cmp);
    clues.cap_values.dedup();
    Ok(clues)
}
