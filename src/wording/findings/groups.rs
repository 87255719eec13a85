//! The words of a group of like findings.

use std::collections::BTreeSet;

use crate::analysis::facts::{FindingFacts, MissingEvidence, SmLimit};
use crate::analysis::{Finding, FindingGroup};
use crate::harmonize::{Process, Timeline};
use crate::text::{count, counted, listed};
use crate::wording::hedges::{likely, likely_if};

const MOST_NAMED_CASES: usize = 6;

impl FindingGroup<'_> {
    /// What holds for them all, and for how many.
    pub fn title(&self, timeline: &Timeline) -> String {
        let case_count = self.all().count();
        let gpus = counted(case_count, "GPU");
        let of_processes = |one: &str, several: &str| self.of_processes(timeline, one, several);

        match &self.first.facts {
            FindingFacts::NotMpsClient(facts) => {
                let state = format!("{}not using MPS", likely(facts.evidence));
                of_processes(&format!("is {state}"), &format!("are {state}"))
            }
            FindingFacts::HeldByCap(facts) => {
                let held = format!("{}held back by", likely_if(facts.is_inferred));
                let limit = match facts.limit {
                    SmLimit::Cap => "cap",
                    SmLimit::Partition => "partition",
                };
                let of_one = format!("is {held} its {limit}");
                of_processes(&of_one, &format!("are {held} their {limit}s"))
            }
            FindingFacts::InputBound(_) => {
                of_processes("waits for its input", "wait for their input")
            }
            FindingFacts::CommunicationExposed(_) => of_processes(
                "stops computing to communicate",
                "stop computing to communicate",
            ),
            FindingFacts::CopyBound(_) => {
                of_processes("spends its time on copies", "spend their time on copies")
            }
            FindingFacts::SyncBound(_) => {
                of_processes("waits for the GPU often", "wait for the GPU often")
            }
            FindingFacts::LaunchBound(_) => {
                of_processes("waits for its own CPU", "wait for their own CPU")
            }

            FindingFacts::UntracedNeighbour(_) => {
                format!("Untraced processes took turns on {gpus}")
            }
            FindingFacts::FractionalTasks(_) => {
                format!("Tasks that asked for a fraction of a GPU took turns on {gpus}")
            }
            FindingFacts::DramContention(_) => {
                format!("On {gpus}, two processes each need most of DRAM's bandwidth")
            }
            FindingFacts::NoRoom(_) => format!("{gpus} have little room for another process"),
            FindingFacts::Straggler(_) => {
                let jobs = counted(case_count, "job");
                format!("In {jobs}, ranks wait for one another")
            }
            FindingFacts::MpsCouldHelp(_) => {
                format!("MPS could let small kernels run together on {gpus}")
            }
            FindingFacts::KernelBound(_) => {
                format!("On {gpus}, Nsight Compute shows what bounds a heavy kernel")
            }
            FindingFacts::Throttled(_) => format!("The clocks of {gpus} were held down"),
            FindingFacts::CapsOversubscribed(_) => {
                format!("The MPS caps total over 100 % on {gpus}")
            }
            FindingFacts::SingleProcess(_) => format!("On {gpus}, MPS has only one client"),
            FindingFacts::MissingEvidence(missing) => format!("On {gpus}, {}", lack_of(missing)),

            // Their rules speak once of the whole timeline, so each is alone in its group.
            FindingFacts::MpsFault(_)
            | FindingFacts::MpsClientWaiting(_)
            | FindingFacts::MpsLogsHealthy(_) => self.first.title(),
        }
    }

    /// Counts the processes, and goes on with what is said of one or of several.
    fn of_processes(&self, timeline: &Timeline, of_one: &str, of_several: &str) -> String {
        let processes = self.all().filter_map(|it| process_of(it, timeline));
        let keys: BTreeSet<_> = processes.map(|process| process.key).collect();

        let who = counted(keys.len(), "process");
        let what = if keys.len() == 1 { of_one } else { of_several };

        // One process may have the same trouble on each of its GPUs.
        if keys.len() < self.all().count() {
            let gpus: BTreeSet<_> = self.all().map(|finding| finding.gpu).collect();
            return format!("{who} {what}, on {}", counted(gpus.len(), "GPU"));
        }
        format!("{who} {what}")
    }

    /// The first case with its numbers.
    pub fn detail(&self) -> String {
        let lead_in = if self.has_worst_case() {
            "The worst case"
        } else {
            "For example"
        };
        format!("{lead_in}: {}. {}", self.first.title(), self.first.detail())
    }

    /// `w1, w2 and 29 more`
    pub fn names_of_others(&self, timeline: &Timeline) -> String {
        let mut names = Vec::new();
        for finding in self.others.iter().take(MOST_NAMED_CASES) {
            let process = process_of(finding, timeline).map(|process| &process.title);
            let gpu = finding.gpu.map(|gpu| &timeline.gpus[gpu].title);

            names.push(match (process, &finding.gpu_title) {
                (Some(process), Some(gpu)) => format!("{process} on {gpu}"),
                _ => process.or(gpu).cloned().unwrap_or_default(),
            });
        }
        if self.others.len() > names.len() {
            names.push(format!("{} more", count(self.others.len() - names.len())));
        }

        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        listed(&names)
    }
}

fn process_of<'a>(finding: &Finding, timeline: &'a Timeline) -> Option<&'a Process> {
    Some(&timeline.gpus[finding.gpu?].processes[finding.process?])
}

fn lack_of(missing: &MissingEvidence) -> &'static str {
    match missing {
        MissingEvidence::Verdict { .. } => "whether processes ran together is not known",
        MissingEvidence::Kernels { .. } => "some processes have no kernel data",
        MissingEvidence::Membership => "MPS membership is likely, but not recorded",
        MissingEvidence::LaunchCalls { .. } => "a process has no launch calls",
    }
}
