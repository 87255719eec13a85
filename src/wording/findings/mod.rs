//! The title, the detail and the next step of each finding.
//!
//! Each kind has one function here that gives all three, named like its rule in
//! `analysis/findings/`.

mod kernels;
mod missing_evidence;
mod mps;
mod words;

use crate::analysis::Finding;
use crate::analysis::facts::Facts;
use words::FindingWords;

impl Finding {
    pub fn title(&self) -> String {
        let title = self.words().title;
        match &self.gpu_title {
            Some(gpu) => format!("{gpu}: {title}"),
            None => title,
        }
    }

    /// The numbers behind the title.
    pub fn detail(&self) -> String {
        self.words().detail
    }

    pub fn next_step(&self) -> String {
        self.words().next_step
    }

    fn words(&self) -> FindingWords {
        match &self.facts {
            Facts::MpsFault(facts) => mps::mps_fault(facts),
            Facts::MpsClientWaiting(facts) => mps::mps_client_waiting(facts),
            Facts::NotMpsClient(facts) => mps::not_mps_client(facts),
            Facts::UntracedNeighbour(facts) => kernels::untraced_neighbour(facts),
            Facts::HeldByCap(facts) => kernels::held_by_cap(facts),
            Facts::NoRoom(facts) => kernels::no_room(facts),
            Facts::LaunchBound(facts) => kernels::launch_bound(facts),
            Facts::MpsCouldHelp(facts) => kernels::mps_could_help(facts),
            Facts::Throttled(facts) => kernels::throttled(facts),
            Facts::CapsOversubscribed(facts) => mps::caps_oversubscribed(facts),
            Facts::SingleProcess(facts) => mps::single_process(facts),
            Facts::MissingEvidence(facts) => missing_evidence::missing_evidence(facts),
            Facts::MpsLogsHealthy(facts) => mps::mps_logs_healthy(facts),
        }
    }
}
