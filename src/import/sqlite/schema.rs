//! What a reader of databases must offer to be listed in `databases.rs`.

use super::database::Database;
use crate::import::error::Cause;
use crate::model::SourceBuilder;

/// The tables that one profiler writes.
pub struct Schema {
    /// The name in `summary --json`.
    pub key: &'static str,
    pub recognise: fn(&Database) -> bool,
    pub read: fn(&Database, &mut SourceBuilder) -> Result<(), Cause>,
}
