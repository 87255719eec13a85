//! `gpulanes` with no command, which opens the window.

use super::arguments::Arguments;
use super::failure::CommandFailure;

#[cfg(feature = "gui")]
pub fn open(arguments: Arguments) -> Result<(), CommandFailure> {
    use crate::ui::{LiveStart, open_window};

    let options = arguments.reading.into_options()?;
    let remote = arguments.remote.into_remote();

    let mut live = None;
    if arguments.live || remote.is_some() {
        let writes_file = !arguments.live;
        live = Some(LiveStart {
            remote,
            writes_file,
        });
    }

    open_window(arguments.paths, options, live)?;
    Ok(())
}

#[cfg(not(feature = "gui"))]
pub fn open(arguments: Arguments) -> Result<(), CommandFailure> {
    arguments.reading.into_options()?;

    Err(CommandFailure::Other(anyhow::anyhow!(
        "this build has no window. Use `gpulanes summary PATH` or \
         `gpulanes render PATH -o timeline.png`, or build with the `gui` feature"
    )))
}
