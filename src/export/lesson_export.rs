//! All that it takes to make a web page of a lesson or a scenario, as plain data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use super::destination::Destination;
use super::extract::Export;
use super::output_file::{refuse_input, refuse_input_file};
use super::page::{check_size, trace_for_page, write_page};
use super::viewer::Viewer;
use crate::files::IfExists;
use crate::import::Opener;
use crate::lesson::{CarriedTrace, Gathered, LessonTrace, ShownFile, pack};
use crate::model::LaneSettings;
use crate::workspace::{Options, Workspace};

const REMEDY_FOR_LESSON: &str = "Export a range of each trace, and have the lesson show those";

#[derive(Serialize, Deserialize)]
pub struct LessonExport {
    /// It has been checked.
    pub lesson: Gathered,
    /// This is for its traces. The texts go as they were written.
    pub anonymizes: bool,
    pub viewer: Viewer,
    /// The `nsys` that the user chose.
    pub nsys: Option<PathBuf>,
}

impl LessonExport {
    pub fn write(self, path: &Path, if_exists: IfExists) -> Result<()> {
        refuse_input_file(path, &self.lesson.path)?;
        self.send_to(Destination::File(path, if_exists))
    }

    /// Gives what [`Self::write`] would put in the file.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.send_to(Destination::Memory(&mut bytes))?;
        Ok(bytes)
    }

    fn send_to(mut self, destination: Destination) -> Result<()> {
        let page = self.viewer.read()?;
        let opener = Opener::with_nsys(self.nsys);

        // A profiler's own file may hold an environment, so only what was read from it is sent.
        for (name, shown) in &mut self.lesson.shown {
            let ShownFile::Trace(trace) = shown else {
                continue;
            };

            let mut export = open_whole(trace, &opener)?;
            if let Destination::File(path, _) = destination {
                refuse_input(path, &export.sources)?;
            }
            if self.anonymizes {
                export.anonymize();
            }

            let bytes = trace_for_page(&export, REMEDY_FOR_LESSON)
                .map_err(|error| anyhow!("{name}: {error:#}"))?;
            *trace = LessonTrace::Carried(CarriedTrace {
                page: PathBuf::new(),
                bytes: Arc::new(bytes),
            });
        }

        let contents = pack(&self.lesson)?;
        check_size(contents.len(), REMEDY_FOR_LESSON)?;
        write_page(&page, &contents, destination)
    }
}

/// The trace as a step shows it. A part that does not open would be missed only in class.
fn open_whole(trace: &LessonTrace, opener: &Opener) -> Result<Export> {
    let opened = match trace {
        LessonTrace::At(path) => opener.open(std::slice::from_ref(path)),
        LessonTrace::Carried(carried) => carried.open(opener),
    };
    if let Some(failure) = opened.failures.first() {
        bail!("{}", failure.to_string().trim_end_matches('.'));
    }

    let mut workspace = Workspace::default();
    let mut lanes = LaneSettings::default();
    let paths = [trace.path().to_owned()];
    let added = workspace.add(opened, &paths, &Options::default(), &mut lanes);

    Ok(Export {
        sources: workspace.sources().clone(),
        declarations: workspace.declarations,
        lanes,
        view: added.saved_view,
    })
}
