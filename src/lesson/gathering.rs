//! Reads a lesson, a scenario or a page with one, and finds the files that its steps name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::gathered::{Gathered, LessonTrace, ShownFile};
use super::packing::unpack;
use crate::import::{ByteSource, page_contents};
use crate::platform;
use crate::simulate::{parse, require_plain_file, sample, text_from, unreadable};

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
pub fn gather(path: &Path) -> Result<Gathered, String> {
    try_gather(path).map_err(|cause| format!("{}: {cause}", path.display()))
}

/// The one lesson among these files, or in these folders, that shows files of its own.
pub fn lesson_among(paths: &[PathBuf]) -> Option<Gathered> {
    let mut files = Vec::new();
    for path in paths {
        if platform::is_folder(path) {
            files.extend(platform::files_under(path, |_| false).flatten());
        } else {
            files.push(path.clone());
        }
    }
    files.retain(|file| file.extension().is_some_and(|ending| ending == "toml"));

    let mut lessons: Vec<Gathered> = files.iter().flat_map(|file| gather(file)).collect();
    lessons.retain(|lesson| !lesson.shown.is_empty());

    if lessons.len() == 1 {
        lessons.pop()
    } else {
        None
    }
}

fn try_gather(path: &Path) -> Result<Gathered, String> {
    let file = plain_file(path)?;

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
        if sample(&name).is_some() || platform::real_path(&shown_path).is_none() {
            continue;
        }

        let shown = if name.ends_with(".toml") {
            scenario_at(&shown_path)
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

fn scenario_at(path: &Path) -> ShownFile {
    match plain_file(path).and_then(|file| text_of(&file)) {
        Ok(text) => ShownFile::Scenario(text),
        Err(cause) => ShownFile::UnreadableScenario(cause),
    }
}

fn plain_file(path: &Path) -> Result<ByteSource, String> {
    require_plain_file(path)?;
    Ok(ByteSource::on_disk(path))
}

fn text_of(file: &ByteSource) -> Result<String, String> {
    text_from(file.reader().map_err(unreadable)?)
}
