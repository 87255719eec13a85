//! `gpulanes summary`.

use super::arguments::SummaryArguments;
use super::failure::CommandFailure;
use super::load::load;
use super::output::{print, print_json};
use crate::export::summary_text;
use crate::summary::Summary;

pub fn summary(arguments: SummaryArguments) -> Result<(), CommandFailure> {
    let loaded = load(arguments.inputs)?;

    if arguments.json {
        let summary = Summary::new(&loaded.analysis, loaded.range());
        print_json(&serde_json::to_string_pretty(&summary).map_err(anyhow::Error::new)?)?;
    } else {
        print(summary_text(&loaded.analysis, loaded.range()).as_bytes())?;
    }
    loaded.finish()
}
