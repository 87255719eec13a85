//! What holds for a whole source, in the form in which every chunk repeats it.
//!
//! This file alone turns a source's facts into stored ones and back. Both directions name every
//! field, so a field that is added to either type does not compile until it is handled here.

use std::path::{Component, Path};

use serde::{Deserialize, Deserializer, Serialize};

use super::warning::StoreWarning;
use crate::model::{Coverage, Extract, Loss, Source, SourceMetadata, Span, WarningKind, Warnings};

/// The fields mean what they do in [`Source`] and its [`Coverage`]. The latest facts count.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The parts of the path of a source that came from another file. Empty for a recording.
    pub name: Vec<String>,
    #[serde(flatten, deserialize_with = "read_metadata")]
    pub metadata: SourceMetadata,

    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extract: Option<Extract>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub losses: Vec<Loss>,

    pub warnings: Warnings,
    /// The warnings of kinds that the first release lacks. It would refuse a chunk that had them
    /// in `warnings`.
    #[serde(skip_serializing_if = "Warnings::is_empty")]
    pub newer_warnings: Warnings,
}

impl Facts {
    pub(super) fn of(source: &Source, name: Vec<String>) -> Self {
        let Source {
            metadata,
            coverage,
            warnings,
            // `name` stands for these.
            path: _,
            saved_in: _,
            // The rest of the chunk holds these.
            bounds: _,
            processes: _,
            names: _,
            event_types: _,
            tracks: _,
            counters: _,
            mps_records: _,
            // They have become notes of the arrangement.
            exported_notes: _,
            // Saving reads the other parts too.
            part: _,
        } = source;
        let Coverage {
            kept,
            extract,
            losses,
            // These are of a live view, which is not saved while it is one.
            is_live: _,
            forgotten_before: _,
        } = coverage;

        Self {
            name,
            metadata: metadata.clone(),
            kept: *kept,
            extract: extract.clone(),
            losses: losses.clone(),
            warnings: warnings.of_kinds(|kind| !kind.is_after_first_release()),
            newer_warnings: warnings.of_kinds(WarningKind::is_after_first_release),
        }
    }

    /// Replaces what earlier chunks said about `source`.
    pub(super) fn apply_to(mut self, source: &mut Source) {
        self.keep_notice_of_newer_release(&source.warnings);
        let Self {
            name,
            metadata,
            kept,
            extract,
            losses,
            warnings,
            newer_warnings,
        } = self;

        if !name.is_empty() && source.saved_in.is_none() {
            name_below_its_file(source, &name);
        }

        source.metadata.update(metadata);
        source.coverage.kept = kept;
        source.coverage.extract = extract;
        source.coverage.losses = losses;
        source.warnings = warnings;
        source.warnings.append(newer_warnings);
    }

    /// Takes in the facts of the next chunk, when the two chunks are merged.
    pub(super) fn update(&mut self, mut later: Self) {
        later.keep_notice_of_newer_release(&self.newer_warnings);

        let mut metadata = std::mem::take(&mut self.metadata);
        metadata.update(later.metadata);
        *self = Self { metadata, ..later };
    }

    /// A writer repeats its warnings in every chunk. This one comes from the reader, and only
    /// with the chunks that had unknown values, so it has to be passed on.
    fn keep_notice_of_newer_release(&mut self, earlier: &Warnings) {
        let kind = WarningKind::NewerRelease;
        if earlier.has(kind) && !self.newer_warnings.has(kind) {
            self.newer_warnings.warn(StoreWarning::ValuesOfNewerRelease);
        }
    }
}

fn name_below_its_file(source: &mut Source, name: &[String]) {
    source.saved_in = Some(source.path.clone());

    // A root or a `..` would lead the path away from the file.
    for component in name.iter().flat_map(|part| Path::new(part).components()) {
        if let Component::Normal(part) = component {
            source.path.push(part);
        }
    }
}

/// Under `flatten`, serde cannot read the keys of an object as numbers. A JSON value can.
fn read_metadata<'de, D: Deserializer<'de>>(fields: D) -> Result<SourceMetadata, D::Error> {
    let json = serde_json::Value::deserialize(fields)?;
    SourceMetadata::deserialize(json).map_err(serde::de::Error::custom)
}
