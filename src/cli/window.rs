//! `gpulanes` with no command, which opens the window.

use std::path::PathBuf;

use super::arguments::RemoteArguments;
use super::failure::CommandFailure;
use super::reading::ReadingArguments;
#[cfg(feature = "gui")]
use crate::ui::open_window;

pub fn open(
    paths: Vec<PathBuf>,
    reading: ReadingArguments,
    remote: RemoteArguments,
) -> Result<(), CommandFailure> {
    let options = reading.into_options()?;

    open_window(paths, options, remote.into_remote())?;
    Ok(())
}

#[cfg(not(feature = "gui"))]
fn open_window(
    _paths: Vec<PathBuf>,
    _options: crate::workspace::Options,
    _remote: Option<crate::record::Remote>,
) -> anyhow::Result<()> {
    anyhow::bail!(
        "this build has no window. Use `gpulanes summary PATH` or \
         `gpulanes render PATH -o timeline.png`, or build with the `gui` feature"
    )
}
