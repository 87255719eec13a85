//! Takes host names, user names, paths and command lines out of an export.
//!
//! `kept` says what stays of a source, and `scrubber` cleans the free text that does, with the
//! help of `paths`, `addresses` and `known_names`.

mod addresses;
mod arguments;
mod kept;
mod known_names;
mod numbering;
mod paths;
mod profiled_kernels;
mod programs;
mod scrubber;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::extract::Export;
use crate::harmonize::mps_log_family;
use crate::model::{Comparison, Declarations, LaneSettings, Note, Source};
use kept::anonymous_source;
use numbering::Numbering;
use scrubber::Scrubber;

impl Export {
    pub fn anonymize(&mut self) {
        let Self {
            sources,
            declarations,
            lanes,
            view: _,
        } = self;

        let mut scrubber = Scrubber::new(sources.values().map(Arc::as_ref));
        let mut paths = AnonymousPaths::default();
        let mut user_ids = Numbering::default();

        for shared in sources.values_mut() {
            let source = Arc::unwrap_or_clone(std::mem::take(shared));
            let path = paths.next_path(&source);
            *shared = Arc::new(anonymous_source(source, path, &mut scrubber, &mut user_ids));
        }

        anonymize_declarations(declarations, &scrubber);
        anonymize_lane_settings(lanes, &scrubber);
    }
}

/// Makes up the sources' paths. Folders and the names of MPS logs say which logs belong together,
/// so those that were equal stay equal.
#[derive(Default)]
struct AnonymousPaths {
    source_count: usize,
    named_ranks: BTreeSet<u32>,
    folders: Numbering<Option<PathBuf>>,
    log_families: Numbering<PathBuf>,
}

impl AnonymousPaths {
    fn next_path(&mut self, source: &Source) -> PathBuf {
        self.source_count += 1;
        let number = self.source_count;

        // Sources count from 1 and ranks from 0, so `source-5` would be taken for the wrong rank.
        let name = if let Some(rank) = only_rank(source)
            && self.named_ranks.insert(rank)
        {
            format!("rank-{rank}")
        } else if source.mps_records.is_empty() {
            format!("source-{number}")
        } else {
            let family = self.log_families.number_of(mps_log_family(source));
            format!("mps-{family}.log.{number}")
        };

        let folder = self
            .folders
            .number_of(source.path.parent().map(PathBuf::from));
        PathBuf::from(format!("folder-{folder}")).join(name)
    }
}

fn only_rank(source: &Source) -> Option<u32> {
    let ranks: BTreeSet<u32> = source.processes.iter().filter_map(|it| it.rank).collect();
    if ranks.len() > 1 {
        return None;
    }
    ranks.first().copied()
}

/// It names every field, so that a new one does not compile until its fate is decided here.
fn anonymize_declarations(declarations: &mut Declarations, scrubber: &Scrubber) {
    let Declarations {
        runs,
        comparison,
        step_name,
        stream_names,

        // It is not saved.
        categories: _,

        // These hold only numbers, and are kept.
        shifts: _,
        zones: _,
        default_zone: _,
        same_gpus: _,
        separate_gpus: _,
        mps: _,
        timings: _,
        clock_fits: _,
    } = declarations;

    let mut run_names = Numbering::default();
    for name in runs.values_mut() {
        *name = format!("run-{}", run_names.number_of(name.clone()));
    }

    if let Some(Comparison {
        marker: Some(marker),
    }) = comparison
    {
        *marker = scrubber.text(marker);
    }

    for name in step_name.iter_mut().chain(stream_names.values_mut()) {
        *name = scrubber.text(name);
    }
}

/// It names every field, so that a new one does not compile until its fate is decided here.
fn anonymize_lane_settings(lanes: &mut LaneSettings, scrubber: &Scrubber) {
    let LaneSettings {
        notes,
        // These hold only numbers, and are kept.
        collapsed: _,
        all_collapsed: _,
        hidden: _,
        pinned: _,
        heights: _,
        color_slots: _,
        color_by: _,
    } = lanes;

    for Note {
        text,
        source: _,
        span: _,
    } in notes
    {
        *text = scrubber.text(text);
    }
}
