//! Reads a lesson, a scenario or a page with one, and finds the files that its steps name.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;

use super::files::LessonFiles;
use super::gathered::{Gathered, LessonTrace, ShownFile};
use super::packing::unpack;
use crate::import::{ByteSource, page_contents};
use crate::simulate::{parse, sample, text_from, unreadable};

/// As much of a lesson as gathering needs. Checking finds what is wrong with the rest.
#[derive(Default, Deserialize)]
struct LessonOutline {
    step: Vec<StepOutline>,
}

#[derive(Deserialize)]
struct StepOutline {
    show: Option<String>,
}

/// The error names the file.
pub fn gather(path: &Path, files: &impl LessonFiles) -> Result<Gathered, String> {
    try_gather(path, files).map_err(|cause| format!("{}: {cause}", path.display()))
}

fn try_gather(path: &Path, files: &impl LessonFiles) -> Result<Gathered, String> {
    let file = files.file(path)?;

    // A page has all that it needs, and never reaches the files of those who open it.
    if let Some(contents) = page_contents(file.clone())? {
        return unpack(path, &contents);
    }

    let mut gathered = Gathered {
        path: path.to_owned(),
        text: text_of(&file)?,
        ..Gathered::default()
    };

    let folder = path.parent().unwrap_or(path);
    for name in shown_names(&gathered.text) {
        let shown_path = folder.join(&name);
        if sample(&name).is_some() || !files.exists(&shown_path) {
            continue;
        }

        let shown = if name.ends_with(".toml") {
            scenario_at(&shown_path, files)
        } else {
            ShownFile::Trace(LessonTrace::At(shown_path))
        };
        gathered.shown.insert(name, shown);
    }
    Ok(gathered)
}

fn shown_names(text: &str) -> BTreeSet<String> {
    let outline: LessonOutline = parse(text).unwrap_or_default();
    let steps = outline.step.into_iter();
    steps.filter_map(|step| step.show).collect()
}

fn scenario_at(path: &Path, files: &impl LessonFiles) -> ShownFile {
    match files.file(path).and_then(|file| text_of(&file)) {
        Ok(text) => ShownFile::Scenario(text),
        Err(cause) => ShownFile::UnreadableScenario(cause),
    }
}

fn text_of(file: &ByteSource) -> Result<String, String> {
    text_from(file.reader().map_err(unreadable)?)
}
