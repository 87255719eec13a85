//! `gpulanes summary`.

use std::sync::Arc;

use super::arguments::SummaryArguments;
use super::failure::CommandFailure;
use super::load::{Loaded, open, take_in};
use super::output::{print, print_json, report};
use super::progress::with_progress;
use crate::analysis::Results;
use crate::export::{LikeFindings, summary_text};
use crate::import::Progress;
use crate::summary::Summary;
use crate::text::rough_count;
use crate::workspace::LargeSources;

pub fn summary(arguments: SummaryArguments) -> Result<(), CommandFailure> {
    let paths = &arguments.inputs.paths;
    let options = arguments.inputs.reading.into_options()?;
    let opened = open(paths, &options, options.usual_limits());
    let mut loaded = take_in(opened, paths, options)?;

    let results = match loaded.large_sources() {
        Some(large) => results_of_large(&mut loaded, &large),
        None => Results::new(&loaded.analysis, loaded.range()),
    };

    if arguments.json {
        let summary = Summary::new(&loaded.analysis, &results);
        print_json(&serde_json::to_string_pretty(&summary).map_err(anyhow::Error::new)?)?;
    } else {
        let like_findings = if arguments.all_findings {
            LikeFindings::EachInFull
        } else {
            LikeFindings::Folded
        };
        print(summary_text(&loaded.analysis, &results, like_findings).as_bytes())?;
    }
    loaded.finish()
}

/// Leaves `loaded` with the analysis whose ids the results have.
fn results_of_large(loaded: &mut Loaded, large: &LargeSources) -> Results {
    let range = loaded.range();
    let record_count = large.record_count(range);
    if record_count <= large.most_records {
        loaded.read(large, large.detail_around(range));
        return Results::new(&loaded.analysis, range);
    }

    let note = format!(
        "about {} events and samples are read in pieces. The totals are exact, but launch waits, \
         starved time, slowdowns and kernel bounds are left out, and the findings are of one \
         piece. For those, choose a shorter range or raise --most-records",
        rough_count(record_count)
    );
    report("note", note);

    let progress = Progress::default();
    let summarise = || {
        loaded
            .workspace
            .summarise_in_pieces(large, range, &progress)
    };
    let (overview, results) = with_progress(&progress, summarise);

    loaded.analysis = Arc::new(overview);
    results
}
