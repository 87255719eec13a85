//! `gpulanes export`.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::arguments::ExportArguments;
use super::failure::CommandFailure;
use super::load::{open, take_in};
use super::output::report;
use super::progress::with_progress;
use crate::export::{
    Export, ExportFormat, FileExport, FileKind, LessonExport, Viewer, refuse_input, unwritable,
};
use crate::files::IfExists;
use crate::import::Progress;
use crate::lesson::{Gathered, check, gather};

const NO_OPTIONS_FOR_LESSONS: &str = "a lesson or scenario is exported as it is, with no reading \
    options but --nsys. Export a trace with those as .gpulanes, and have the lesson show that";

pub fn export(arguments: ExportArguments) -> Result<(), CommandFailure> {
    let path = &arguments.output;
    let if_exists = IfExists::replace_if(arguments.force);

    // The write checks again, since another export may take the name meanwhile.
    if path.symlink_metadata().is_ok() && !arguments.force {
        return Err(unwritable(path, &ErrorKind::AlreadyExists.into()).into());
    }

    let format = format_of(path)?;
    let inputs = arguments.inputs;
    let has_reading_options = inputs.reading.changes_what_is_shown();
    let options = inputs.reading.into_options()?;
    let opened = open(&inputs.paths, &options, options.usual_limits());

    if let ExportFormat::Html(viewer) = &format
        && let Some(lesson_path) = opened.teaching_material(&inputs.paths)
    {
        if has_reading_options {
            return Err(CommandFailure::Usage(NO_OPTIONS_FOR_LESSONS.into()));
        }

        let export = LessonExport {
            lesson: read_sound_lesson(&lesson_path)?,
            anonymizes: arguments.anonymize,
            viewer: viewer.clone(),
            nsys: options.nsys,
        };
        export.write(path, if_exists)?;

        if arguments.anonymize {
            report(
                "note",
                "only traces are made anonymous: the TOML is sent as written",
            );
        }
        return Ok(());
    }

    let loaded = take_in(opened, &inputs.paths, options)?;
    refuse_input(path, loaded.workspace.sources())?;

    let export = FileExport {
        contents: Export {
            sources: loaded.workspace.sources().clone(),
            declarations: loaded.workspace.declarations.clone(),
            lanes: loaded.lanes.clone(),
            view: loaded.saved_view,
        },
        format,
        range: loaded.options.has_range().then(|| loaded.range()),
        anonymizes: arguments.anonymize,
        progress: Progress::default(),
    };

    let progress = export.progress.clone();
    let write = || export.write(path, if_exists, Some(&loaded.analysis));
    if loaded.large_sources().is_some() {
        with_progress(&progress, write)?;
    } else {
        write()?;
    }
    loaded.finish()
}

/// A page without a sound viewer fails here, before a long load.
fn format_of(path: &Path) -> Result<ExportFormat> {
    Ok(match FileKind::of(path) {
        Some(FileKind::Html) => {
            let viewer = Viewer::installed()?;
            viewer.check()?;
            ExportFormat::Html(viewer)
        }
        Some(FileKind::Json) => ExportFormat::Json,
        Some(FileKind::Csv) => ExportFormat::Csv,
        Some(FileKind::Parquet) => ExportFormat::Parquet,
        _ => ExportFormat::Gpulanes,
    })
}

fn read_sound_lesson(path: &Path) -> Result<Gathered> {
    let gathered = gather(path).map_err(|complaint| anyhow!(complaint))?;
    check(&gathered).map_err(|complaint| anyhow!(complaint))?;
    Ok(gathered)
}
