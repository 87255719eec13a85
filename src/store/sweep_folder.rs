//! The folder of a sweep: where its files lie, and its list of runs.
//!
//! ```text
//! sweep.json                  the plan and the runs that have ended, rewritten after each
//! 1-mps-70-30/a.gpulanes      a folder for each run, with a recording for each command
//! logs/1-mps-70-30.a.txt      what that command printed
//! ```
//!
//! Names are made from numbers alone, so no list of runs can point outside the folder.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use super::format::EXTENSION;
use crate::files::{IfExists, write_atomically_with};
use crate::model::{RunKey, Setting, Sweep, command_letter, joined_caps};
use crate::platform;

const LIST_NAME: &str = "sweep.json";
const LOGS_NAME: &str = "logs";
const LIST_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepFolder(PathBuf);

#[derive(Serialize)]
struct StoredList<'a> {
    gpulanes_sweep: u32,
    #[serde(flatten)]
    sweep: &'a Sweep,
}

#[derive(Deserialize)]
struct ListVersion {
    gpulanes_sweep: u32,
}

impl SweepFolder {
    /// The sweep that a path names, by its folder or by its list of runs.
    pub fn at(path: &Path) -> Option<Self> {
        let folder = if path.ends_with(LIST_NAME) {
            path.parent()?
        } else {
            path
        };

        // Other programs also call a file `sweep.json`.
        let has_list = platform::is_file(&folder.join(LIST_NAME));
        let has_logs = platform::is_folder(&folder.join(LOGS_NAME));
        (has_list && has_logs).then(|| Self(folder.to_owned()))
    }

    /// Fails unless a new sweep may go there.
    pub fn check_vacant(path: &Path) -> Result<()> {
        let name = path.display();
        match fs::read_dir(path).map(|mut entries| entries.next()) {
            Ok(None) => Ok(()),
            Ok(Some(_)) => {
                bail!("{name} is not empty, and a sweep replaces nothing. Name a new folder")
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => bail!(
                "{name} cannot hold a sweep: {}. Name a new folder",
                error.kind()
            ),
        }
    }

    pub fn create(path: &Path) -> Result<Self> {
        Self::check_vacant(path)?;

        // Of two sweeps that start at once, only one can make the folder of logs.
        let made = fs::create_dir_all(path).and_then(|()| fs::create_dir(path.join(LOGS_NAME)));
        made.map_err(|error| unwritable(path, &error))?;
        Ok(Self(path.to_owned()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn run_folder(&self, key: &RunKey) -> PathBuf {
        self.0.join(run_name(key))
    }

    pub fn recording(&self, key: &RunKey, command: usize) -> PathBuf {
        let letter = command_letter(command);
        self.run_folder(key).join(format!("{letter}.{EXTENSION}"))
    }

    /// What a command printed, or with none the MPS daemon.
    pub fn log(&self, key: &RunKey, command: Option<usize>) -> PathBuf {
        self.0.join(log_name(key, command))
    }

    pub fn write(&self, sweep: &Sweep) -> Result<()> {
        let path = self.0.join(LIST_NAME);
        let list = StoredList {
            gpulanes_sweep: LIST_VERSION,
            sweep,
        };
        let json = serde_json::to_string_pretty(&list)? + "\n";

        replace_file(&path, json.as_bytes()).map_err(|error| unwritable(&path, &error))
    }

    pub fn read(&self) -> Result<Sweep> {
        let path = self.0.join(LIST_NAME);
        let name = path.display();
        let damaged = |cause: String| {
            anyhow!("{name} is damaged ({cause}). The folder of each run still opens by itself")
        };

        let json = read_whole(&path).with_context(|| format!("{name} cannot be read"))?;
        let version: ListVersion =
            serde_json::from_slice(&json).map_err(|error| damaged(error.to_string()))?;
        if version.gpulanes_sweep > LIST_VERSION {
            bail!("{name} is from a newer gpulanes. Install that version");
        }

        let sweep: Sweep =
            serde_json::from_slice(&json).map_err(|error| damaged(error.to_string()))?;
        if !sweep.is_consistent() {
            return Err(damaged("its runs do not fit its plan".into()));
        }
        Ok(sweep)
    }
}

/// The name of a run's folder, such as `1-mps-70-30`.
pub fn run_name(key: &RunKey) -> String {
    let setting = match &key.setting {
        Setting::Alone(command) => format!("alone-{}", command_letter(*command)),
        Setting::TimeSliced => "time-sliced".into(),
        Setting::Mps => "mps".into(),
        Setting::Capped(caps) => format!("mps-{}", joined_caps(caps, "-")),
    };
    format!("{}-{setting}", key.repeat)
}

/// The path of a log within the sweep's folder.
pub fn log_name(key: &RunKey, command: Option<usize>) -> String {
    let writer = match command {
        Some(command) => command_letter(command).to_string(),
        None => "daemon".into(),
    };
    format!("{LOGS_NAME}/{}.{writer}.txt", run_name(key))
}

fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    platform::open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_atomically_with(path, IfExists::Replace, |out| out.write_all(bytes))
}

fn unwritable(path: &Path, error: &io::Error) -> anyhow::Error {
    anyhow!(
        "{} cannot be written: {}. Name a folder that you may write to, on a disk with room",
        path.display(),
        error.kind()
    )
}
