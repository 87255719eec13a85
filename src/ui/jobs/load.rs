//! Reading files into sources, or into a lesson.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::import::{BrowserLimit, ByteSource, FileColumns, Opened, Opener, Progress};
use crate::lesson::{CarriedTrace, Gathered, gather, lesson_among};
use crate::model::Source;
use crate::platform::{IS_BROWSER, Job};
use crate::store::PartLimits;
use crate::store::web_page::MOST_RECORDS;

#[derive(Serialize, Deserialize)]
pub struct LoadJob {
    pub paths: Vec<PathBuf>,
    /// It is read in place of the paths.
    pub carried: Option<CarriedTrace>,
    /// The temporary file of a live view, which is also read in their place. No browser has one.
    #[serde(skip)]
    pub watched: Option<ByteSource>,
    pub columns: Vec<FileColumns>,
    pub nsys: Option<PathBuf>,
    pub part_limits: Option<PartLimits>,
    /// How many events and samples stay open beside the new ones.
    pub kept_record_count: usize,
    #[serde(skip)]
    pub progress: Progress,
}

#[derive(Serialize, Deserialize)]
pub enum Loaded {
    Sources(Opened),
    /// A lesson or a scenario that has yet to be checked, or why it cannot be read.
    Material(Result<Gathered, String>),
}

impl Job for LoadJob {
    const ACTIVITY: &'static str = "Loading";

    type Output = Loaded;

    fn run(self) -> Loaded {
        let mut opener = Opener::with_nsys(self.nsys.clone()).with_columns(&self.columns);
        opener.progress = self.progress.clone();
        opener.part_limits = self.part_limits;

        if let Some(trace) = &self.carried {
            return self.within_limit(trace.open(&opener));
        }

        if let Some(file) = &self.watched {
            return Loaded::Sources(opener.open_file(file.clone()));
        }

        // A browser cannot look beside a lesson, so the files that it shows have to come with it.
        if IS_BROWSER && let Some(lesson) = lesson_among(&self.paths) {
            return Loaded::Material(Ok(lesson));
        }

        let opened = opener.open(&self.paths);
        match opened.teaching_material(&self.paths) {
            Some(path) => Loaded::Material(gather(&path)),
            None => self.within_limit(opened),
        }
    }

    fn refusal_for_lack_of_memory(&self) -> Loaded {
        self.refusal(BrowserLimit::Memory)
    }

    fn note_progress(&self, fraction: f32) {
        self.progress.set_fraction(fraction);
    }
}

impl LoadJob {
    fn within_limit(&self, opened: Opened) -> Loaded {
        let new_record_count: usize = opened.sources.iter().map(Source::record_count).sum();
        let found = self.kept_record_count + new_record_count;

        if IS_BROWSER && found > MOST_RECORDS {
            let most = MOST_RECORDS;
            return self.refusal(BrowserLimit::Records { found, most });
        }
        Loaded::Sources(opened)
    }

    fn refusal(&self, limit: BrowserLimit) -> Loaded {
        Loaded::Sources(Opened::refused(&self.paths, limit))
    }
}
