//! A lesson or a scenario with all that it names, as plain data that has yet to be checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::import::{Opened, Opener};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gathered {
    /// The file that it came from, which may be a page.
    pub path: PathBuf,
    /// The TOML, as it was written.
    pub text: String,
    /// By the names that steps `show`. Samples and missing files are not among them.
    pub shown: BTreeMap<String, ShownFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ShownFile {
    /// With its TOML.
    Scenario(String),
    /// With the cause, which checking reports at the line that names the file.
    UnreadableScenario(String),
    Trace(LessonTrace),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LessonTrace {
    /// A file or a folder.
    At(PathBuf),
    Carried(CarriedTrace),
}

/// A trace that came in a lesson's page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CarriedTrace {
    pub page: PathBuf,
    /// A `.gpulanes` file.
    pub bytes: Arc<Vec<u8>>,
}

impl Gathered {
    /// Whether it is a lesson, and not a scenario.
    pub fn has_steps(&self) -> bool {
        let mut lines = self.text.lines();
        lines.any(|line| line.replace(' ', "").starts_with("[[step]]"))
    }
}

impl LessonTrace {
    /// The file or folder that holds it.
    pub fn path(&self) -> &Path {
        match self {
            Self::At(path) => path,
            Self::Carried(carried) => &carried.page,
        }
    }
}

impl CarriedTrace {
    pub fn open(&self, opener: &Opener) -> Opened {
        let file = (self.page.clone(), self.bytes.to_vec());
        opener.open_bytes(BTreeMap::from([file]))
    }
}
