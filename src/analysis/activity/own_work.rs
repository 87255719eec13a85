//! Divides the work of one process on one GPU into compute, communication and copies.
//!
//! Communication is *hidden* while the process runs another kernel too, and *exposed* otherwise. A
//! copy is hidden while any of its kernels runs.
//!
//! ```text
//! compute          ==========      ====
//! communication          ========
//! copies                       =====
//! exposed                    CCCCcc
//! ```

use std::sync::{Arc, OnceLock};

use super::tracks::{time_covered, work_tracks};
use crate::analysis::meanings::{Meanings, Role};
use crate::harmonize::{Process, Timeline};
use crate::model::{Intervals, TrackKind, TrackRef};

#[derive(Default)]
pub struct OwnWork {
    /// When a whole graph, or a kernel that is no communication, was in flight.
    pub compute: Arc<Intervals>,
    pub communication: Intervals,
    pub exposed_communication: Intervals,
    /// When a copy or memset was in flight.
    pub copies: Intervals,
    /// The part of `copies` with no kernel or graph in flight.
    pub exposed_copies: Intervals,
    /// When kernels of two or more streams were in flight. It is made on first use.
    pub stream_overlap: OnceLock<Intervals>,
}

impl OwnWork {
    /// `busy` is when the process had any kernel or graph in flight.
    pub fn new(
        timeline: &Timeline,
        meanings: &Meanings,
        process: &Process,
        busy: &Arc<Intervals>,
    ) -> Self {
        let has_copies =
            |&track: &TrackRef| matches!(timeline.track(track).key.kind, TrackKind::Transfers(_));
        let copies = time_covered(timeline, process.tracks.iter().copied().filter(has_copies));

        let exposed_copies = copies.without(busy);

        let roles = meanings.roles(process.source());
        if !roles.contains(&Role::COMMUNICATION) {
            return Self {
                compute: busy.clone(),
                copies,
                exposed_copies,
                ..Self::default()
            };
        }

        let mut compute_rows = Vec::new();
        let mut communication_rows = Vec::new();
        for track in work_tracks(timeline, process) {
            let offset = timeline.offset(track.source);

            for row in timeline.track(track).rows() {
                let mut compute = Intervals::default();
                let mut communication = Intervals::default();
                for event in row.events() {
                    if roles[event.type_id] == Role::COMMUNICATION {
                        communication.push(event.span.shifted(offset));
                    } else {
                        compute.push(event.span.shifted(offset));
                    }
                }
                compute_rows.push(compute);
                communication_rows.push(communication);
            }
        }

        let compute = Intervals::any_of(&compute_rows);
        let communication = Intervals::any_of(&communication_rows);
        Self {
            exposed_communication: communication.without(&compute),
            compute: Arc::new(compute),
            communication,
            copies,
            exposed_copies,
            stream_overlap: OnceLock::new(),
        }
    }
}
