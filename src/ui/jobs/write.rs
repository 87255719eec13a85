//! Saving and exporting: to the disk, or in a browser as a download.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use crate::export::{FileExport, LessonExport};
use crate::files::IfExists;
use crate::import::BrowserLimit;
use crate::platform::{self, IS_BROWSER, Job, Page};

#[derive(Serialize, Deserialize)]
pub struct WriteJob {
    pub path: PathBuf,
    pub contents: FileContents,
    /// It only saves analysing the contents again, which a worker has to do in any case.
    #[serde(skip)]
    pub analysis: Option<Arc<Analysis>>,
}

#[derive(Serialize, Deserialize)]
pub enum FileContents {
    Trace(Box<FileExport>),
    Lesson(LessonExport),
}

impl Job for WriteJob {
    const ACTIVITY: &'static str = "Writing a file";

    /// The error is the cause, without a full stop.
    type Output = Result<(), String>;

    fn run(self) -> Self::Output {
        let written = match platform::page_of_worker() {
            Some(page) => self.download(page),
            None => self.write(),
        };
        written.map_err(|error| format!("{error:#}"))
    }

    fn refusal_for_lack_of_memory(&self) -> Self::Output {
        let limit = BrowserLimit::Memory;
        let remedy = "Export a shorter range, or use the gpulanes desktop app";
        Err(format!("the file {limit}. {remedy}"))
    }
}

impl WriteJob {
    fn write(self) -> Result<()> {
        let analysis = self.analysis.as_deref();

        match self.contents {
            FileContents::Trace(export) => export.write(&self.path, IfExists::Replace, analysis),
            FileContents::Lesson(export) => export.write(&self.path, IfExists::Replace),
        }
    }

    fn download(self, page: &dyn Page) -> Result<()> {
        let bytes = match self.contents {
            FileContents::Trace(export) => export.bytes()?,
            FileContents::Lesson(export) => export.bytes()?,
        };

        page.download(&file_name(&self.path), &bytes);
        Ok(())
    }
}

/// Where a written file went, as the end of "Saved to".
pub fn place_of(path: &Path) -> String {
    if IS_BROWSER {
        format!("the browser's downloads, as {}", file_name(path))
    } else {
        path.display().to_string()
    }
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
