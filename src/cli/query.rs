//! `gpulanes query`.

use anyhow::anyhow;

use super::arguments::QueryArguments;
use super::failure::CommandFailure;
use super::load::load;
use super::output::{print, print_json};
use crate::export;
use crate::query::run_query;
use crate::wording::commands::command_on;

/// The result is held in memory, so a query that never ends must be stopped.
const MOST_ROWS: usize = 10_000_000;

pub fn query(arguments: QueryArguments) -> Result<(), CommandFailure> {
    let export_all = command_on("export -o all.parquet", &arguments.inputs.paths);
    let loaded = load(arguments.inputs)?;

    // Ctrl-C ends the program, so nothing else has to cancel it.
    let analysis = loaded.analysis.clone();
    let result = run_query(analysis, loaded.range(), &arguments.sql, MOST_ROWS, || {
        false
    })
    .map_err(|error| anyhow!("{error}. `gpulanes query --help` lists the tables"))?;

    if result.is_cut_short {
        let remedy = format!("Add a LIMIT, or write everything with {export_all}");
        return Err(anyhow!("the result has over 10,000,000 rows. {remedy}").into());
    }

    if arguments.json {
        print_json(&export::query_json(&result))?;
    } else if arguments.csv {
        print(&export::query_csv(&result)?)?;
    } else {
        print(export::query_text(&result).as_bytes())?;
    }
    loaded.finish()
}
