//! The title, the detail and the next step of each finding.
//!
//! Each kind has one function here that gives all three, named like its rule in
//! `analysis/findings/`.

mod bottlenecks;
mod groups;
mod hyperqueue;
mod kernel_bounds;
mod kernels;
mod missing_evidence;
mod mps;
mod words;

use crate::analysis::facts::FindingFacts;
use crate::analysis::{Doubt, Finding};
use words::FindingWords;

impl Finding {
    pub fn title(&self) -> String {
        let mut title = self.words().title;
        if !self.doubts.is_empty() {
            title += " (in doubt)";
        }

        match &self.gpu_title {
            Some(gpu) => format!("{gpu}: {title}"),
            None => title,
        }
    }

    /// The numbers behind the title.
    pub fn detail(&self) -> String {
        let mut sentences = vec![self.words().detail];
        sentences.extend(self.doubts.iter().map(Doubt::text));
        sentences.join(" ")
    }

    pub fn next_step(&self) -> String {
        self.words().next_step
    }

    fn words(&self) -> FindingWords {
        let gpu_kind = self.gpu_kind;

        match &self.facts {
            FindingFacts::MpsFault(facts) => mps::mps_fault(facts),
            FindingFacts::MpsClientWaiting(facts) => mps::mps_client_waiting(facts),
            FindingFacts::NotMpsClient(facts) => mps::not_mps_client(facts),
            FindingFacts::UntracedNeighbour(facts) => kernels::untraced_neighbour(facts),
            FindingFacts::FractionalTasks(facts) => hyperqueue::fractional_tasks(facts, gpu_kind),
            FindingFacts::DramContention(facts) => kernel_bounds::dram_contention(facts),
            FindingFacts::KernelBound(facts) => kernel_bounds::kernel_bound(facts, gpu_kind),
            FindingFacts::HeldByCap(facts) => kernels::held_by_cap(facts),
            FindingFacts::NoRoom(facts) => kernels::no_room(facts, gpu_kind),
            FindingFacts::InputBound(facts) => bottlenecks::input_bound(facts),
            FindingFacts::Straggler(facts) => bottlenecks::straggler(facts),
            FindingFacts::CommunicationExposed(facts) => bottlenecks::communication_exposed(facts),
            FindingFacts::CopyBound(facts) => bottlenecks::copy_bound(facts),
            FindingFacts::SyncBound(facts) => bottlenecks::sync_bound(facts),
            FindingFacts::LaunchBound(facts) => {
                kernels::launch_bound(facts, gpu_kind, self.is_simulated)
            }
            FindingFacts::MpsCouldHelp(facts) => kernels::mps_could_help(facts),
            FindingFacts::Throttled(facts) => kernels::throttled(facts),
            FindingFacts::CapsOversubscribed(facts) => mps::caps_oversubscribed(facts),
            FindingFacts::SingleProcess(facts) => mps::single_process(facts),
            FindingFacts::MissingEvidence(facts) => {
                missing_evidence::missing_evidence(facts, gpu_kind)
            }
            FindingFacts::MpsLogsHealthy(facts) => mps::mps_logs_healthy(facts),
        }
    }
}

impl Doubt {
    fn text(&self) -> String {
        match self {
            Self::OverlongEvent { file } => format!(
                "A wrong time stamp may be behind this, since {file} has a kernel or copy that \
                 is likely far too long. Check that first."
            ),
            Self::UncheckedGpu(why) => why.text(),
        }
    }
}
