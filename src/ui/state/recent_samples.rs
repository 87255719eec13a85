//! Keeps the last samples of a running recording, from which the present is read.
//!
//! These are apart from the live view, which stands still while it is paused, and which holds only
//! seconds where kernels are many.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use crate::analysis::{Present, SamplingPace};
use crate::model::Ns;
use crate::record::ProcessDetails;
use crate::store::{Chunk, LiveSource};

pub struct RecentSamples {
    source: LiveSource,
    pace: SamplingPace,
    /// By pid.
    details: BTreeMap<u32, ProcessDetails>,
    /// The pids whose details have come since the last forgetting. Their processes may yet come.
    newly_described: BTreeSet<u32>,
    forgotten_at: Ns,
    present: Option<Arc<Present>>,
}

/// What the present needs of a chunk.
pub fn without_events(chunk: &Chunk) -> Chunk {
    Chunk {
        facts: chunk.facts.clone(),
        span: chunk.span,
        processes: chunk.processes.clone(),
        counters: chunk.counters.clone(),
        ..Chunk::default()
    }
}

impl RecentSamples {
    pub fn new(pace: SamplingPace) -> Self {
        Self {
            source: LiveSource::new(Path::new("")),
            pace,
            details: BTreeMap::new(),
            newly_described: BTreeSet::new(),
            forgotten_at: 0,
            present: None,
        }
    }

    pub fn add(&mut self, chunk: Chunk) {
        let now = chunk.span.end;
        self.source.add(chunk);

        let kept_length = self.pace.history_length();
        if now - self.forgotten_at > kept_length / 4 && now > kept_length {
            self.forgotten_at = now;
            self.forget_before(now - kept_length);
        }
    }

    pub fn describe(&mut self, details: ProcessDetails) {
        self.newly_described.insert(details.pid);
        self.details.insert(details.pid, details);
    }

    /// There is none before the first chunk.
    pub fn present(&mut self) -> Option<Arc<Present>> {
        let snapshot = self.source.snapshot()?;
        let present = Present::new(snapshot, &self.details, self.pace, self.present.as_deref());

        self.present = Some(Arc::new(present));
        self.present.clone()
    }

    fn forget_before(&mut self, time: Ns) {
        self.source.forget_before(time);

        let mut wanted = std::mem::take(&mut self.newly_described);
        wanted.extend(self.source.pids());
        self.details.retain(|pid, _| wanted.contains(pid));
    }
}
