//! `gpulanes export`.

use std::io::ErrorKind;

use super::arguments::ExportArguments;
use super::failure::CommandFailure;
use super::load::load;
use crate::export::{Export, ExportFormat, FileExport, FileKind, refuse_input, unwritable};
use crate::files::IfExists;

pub fn export(arguments: ExportArguments) -> Result<(), CommandFailure> {
    let path = &arguments.output;

    // The write checks again, since another export may take the name meanwhile.
    if path.symlink_metadata().is_ok() && !arguments.force {
        return Err(unwritable(path, &ErrorKind::AlreadyExists.into()).into());
    }

    let loaded = load(arguments.inputs)?;
    refuse_input(path, loaded.workspace.sources())?;

    let format = match FileKind::of(path) {
        Some(FileKind::Json) => ExportFormat::Json,
        Some(FileKind::Csv) => ExportFormat::Csv,
        Some(FileKind::Parquet) => ExportFormat::Parquet,
        _ => ExportFormat::Gpulanes,
    };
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
