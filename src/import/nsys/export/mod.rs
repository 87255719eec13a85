//! Takes the records out of a SQLite export of Nsight Systems.
//!
//! The version number predicts neither the tables nor the columns, so everything is asked for, and
//! what is missing reads as empty.

mod events;
mod processes;
mod setup;

use super::capture::Capture;
use super::records::StringTable;
use crate::import::error::Cause;
use crate::import::sqlite::{Database, Schema};
use crate::model::SourceBuilder;

const STRINGS: &str = "StringIds";

pub const EXPORT_SCHEMA: Schema = Schema {
    key: "nsys-sqlite",
    recognise: |database| database.has_table(STRINGS),
    read,
};

pub fn read(database: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let strings = StringTable::new(database.texts_by_id(STRINGS, ["id", "value"])?);
    let setup = setup::read(database)?;

    let mut capture = Capture::new(builder, &strings, &setup);
    events::read(database, &mut capture)?;
    processes::read(database, &mut capture)?;
    capture.finish();
    Ok(())
}
