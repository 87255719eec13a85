//! What the user says that the columns of a table hold.
//!
//! The user gives a column a new title, and that is read like any other. So nvidia-smi's fields,
//! `gpu1_util` and `power_mw` all work, and an unknown one names a counter.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::LogColumn;
use crate::platform::real_path;

/// A table, with what each of its columns is read as unless the user says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableColumns {
    pub path: PathBuf,
    pub columns: Vec<LogColumn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnAssignment {
    /// A title for each column. An empty one leaves its column as it is.
    All(Vec<String>),
    /// Pairs of a column, by its title or its number from 1, and its new title.
    Some(Vec<(String, String)>),
}

/// The columns of the named file or folder, or with no name of every table that they fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileColumns {
    pub file: Option<PathBuf>,
    pub assignment: ColumnAssignment,
}

impl FileColumns {
    /// Whether it names this file: by its path, by the end of that, or by a folder above it.
    pub fn names(&self, path: &Path) -> bool {
        let Some(file) = &self.file else {
            return false;
        };

        let lies_under = match (real_path(path), real_path(file)) {
            (Some(path), Some(file)) => path.starts_with(file),
            _ => false,
        };
        lies_under || path.ends_with(file)
    }
}

impl ColumnAssignment {
    /// Reads `time,gpu_util,skip`, or `load:gpu_util,3:power_mw`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let usage = "give a title for each column, such as time,gpu_util,skip, or COLUMN:TITLE \
                     for some, such as 3:power_mw";
        let items: Vec<_> = text.split(',').map(str::trim).collect();
        if items.iter().all(|item| item.is_empty()) {
            return Err(usage.into());
        }
        if !text.contains(':') {
            return Ok(Self::All(items.into_iter().map(str::to_owned).collect()));
        }

        let mut pairs = Vec::new();
        for item in items {
            let (column, title) = item.rsplit_once(':').ok_or(usage)?;
            if column.is_empty() || title.is_empty() {
                return Err(usage.into());
            }
            pairs.push((column.trim().to_owned(), title.trim().to_owned()));
        }
        Ok(Self::Some(pairs))
    }
}
