//! The columns of a monitor's CSV log, as they are shown to a user who may assign them anew.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogColumn {
    /// As in the header, or `Column 3` in a table without one.
    pub title: String,
    /// Its first few different cells.
    pub examples: Vec<String>,
    pub read_as: ColumnUse,
    /// Whether the file leaves it open that this is right.
    pub is_in_doubt: bool,
    /// The title that the user gave it in place of its own.
    pub assigned_title: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnUse {
    Time,
    /// With the unit of its numbers.
    ElapsedTime(String),
    Date,
    Gpu,
    Host,
    Pid,
    ProcessName,
    Counter {
        name: String,
        /// The unit of its cells, which may not be the one that is shown.
        unit: String,
        /// In a log with a column for each GPU.
        gpu: Option<u32>,
        /// False for one that is taken for no known measure, and only drawn under its title.
        is_known: bool,
    },
    Nothing,
}
