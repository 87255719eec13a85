//! The tables of an export that tell of processes: their names, their ranks, and how they started.

use crate::import::error::Cause;
use crate::import::nsys::capture::Capture;
use crate::import::nsys::records::{GlobalId, ListedProcess};
use crate::import::sqlite::Database;

/// These hold the traced command and its environment, among much else.
const LAUNCH_TABLES: [&str; 2] = ["META_DATA_CAPTURE", "TARGET_INFO_SYSTEM_ENV"];

pub fn read(database: &Database, capture: &mut Capture) -> Result<(), Cause> {
    database.scan("ThreadNames", ["globalTid", "nameId"], |[thread, name]| {
        if let (Some(thread), Some(name)) = (thread.as_i64(), name.as_i64()) {
            capture.add_thread_name(GlobalId(thread), name);
        }
    })?;

    database.scan("PROCESSES", ["globalPid", "name"], |[id, name]| {
        capture.add_listed_process(&ListedProcess {
            id: id.as_i64().map(GlobalId),
            name: name.text(),
            environment: None,
        });
    })?;

    database.scan("MPI_RANKS", ["globalTid", "rank"], |[thread, rank]| {
        if let (Some(thread), Some(rank)) = (thread.as_i64(), rank.as_u32()) {
            capture.add_rank(GlobalId(thread), rank);
        }
    })?;

    for table in LAUNCH_TABLES {
        database.scan(table, ["value"], |[value]| {
            if let Some(text) = value.text() {
                capture.add_launch_text(&text);
            }
        })?;
    }
    Ok(())
}
