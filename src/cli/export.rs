//! `gpulanes export`.

use std::io::ErrorKind;
use std::path::Path;

use super::arguments::ExportArguments;
use super::failure::CommandFailure;
use super::load::load;
use crate::export::{Export, ExportFormat, FileExport, FileKind, Viewer, refuse_input, unwritable};
use crate::files::IfExists;

pub fn export(arguments: ExportArguments) -> Result<(), CommandFailure> {
    let path = &arguments.output;

    // The write checks again, since another export may take the name meanwhile.
    if path.symlink_metadata().is_ok() && !arguments.force {
        return Err(unwritable(path, &ErrorKind::AlreadyExists.into()).into());
    }

    let format = format_of(path)?;
    let loaded = load(arguments.inputs)?;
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
    };

    let if_exists = IfExists::replace_if(arguments.force);
    export.write(path, if_exists, Some(&loaded.analysis))?;
    loaded.finish()
}

/// A page without a sound viewer fails here, before a long load.
fn format_of(path: &Path) -> anyhow::Result<ExportFormat> {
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
