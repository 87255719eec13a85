//! The words of a group of like findings.

use std::collections::BTreeSet;

use crate::analysis::facts::{FindingFacts, MissingEvidence, SmLimit};
use crate::analysis::{Finding, FindingGroup};
use crate::harmonize::{Process, Timeline};
use crate::text::{count, counted, listed};
use crate::wording::hedges::likely_if;

const MOST_NAMED_CASES: usize = 6;

/// What is said of one process, and of several.
type Predicate = [&'static str; 2];

impl FindingGroup<'_> {
    /// What holds for them all, and for how many.
    pub fn title(&self, timeline: &Timeline) -> String {
        let facts = &self.first.facts;
        let case_count = self.all().count();

        let Some([of_one, of_several]) = predicate(facts) else {
            return title_of_gpus(facts, case_count);
        };

        // One process may have the same trouble on each of its GPUs.
        let processes = self.all().filter_map(|it| process_of(it, timeline));
        let keys: BTreeSet<_> = processes.map(|process| process.key).collect();
        let gpus: BTreeSet<_> = self.all().map(|finding| finding.gpu).collect();

        let who = counted(keys.len(), "process");
        let what = if keys.len() == 1 { of_one } else { of_several };
        let likely = likely_if(self.first.likeness().is_inferred);
        let title = match what.split_once(' ') {
            Some((verb @ ("is" | "are"), rest)) => format!("{who} {verb} {likely}{rest}"),
            _ => format!("{who} {likely}{what}"),
        };

        if keys.len() < case_count {
            return format!("{title}, on {}", counted(gpus.len(), "GPU"));
        }
        title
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

/// Absent for the kinds that are not about one process each.
fn predicate(facts: &FindingFacts) -> Option<Predicate> {
    Some(match facts {
        FindingFacts::NotMpsClient(_) => ["is not using MPS", "are not using MPS"],
        FindingFacts::HeldByCap(held) => match held.limit {
            SmLimit::Cap => ["is held back by its cap", "are held back by their caps"],
            SmLimit::Partition => [
                "is held back by its partition",
                "are held back by their partitions",
            ],
        },
        FindingFacts::InputBound(_) => ["waits for its input", "wait for their input"],
        FindingFacts::CommunicationExposed(_) => [
            "stops computing to communicate",
            "stop computing to communicate",
        ],
        FindingFacts::CopyBound(_) => ["spends its time on copies", "spend their time on copies"],
        FindingFacts::SyncBound(_) => ["waits for the GPU often", "wait for the GPU often"],
        FindingFacts::LaunchBound(_) => ["waits for its own CPU", "wait for their own CPU"],
        _ => return None,
    })
}

fn title_of_gpus(facts: &FindingFacts, case_count: usize) -> String {
    let gpus = counted(case_count, "GPU");

    match facts {
        FindingFacts::UntracedNeighbour(_) => format!("Untraced processes took turns on {gpus}"),
        FindingFacts::FractionalTasks(_) => {
            format!("Tasks that asked for a fraction of a GPU took turns on {gpus}")
        }
        FindingFacts::DramContention(_) => {
            format!("On {gpus}, two processes each need most of DRAM's bandwidth")
        }
        FindingFacts::NoRoom(_) => format!("{gpus} have little room for another process"),
        FindingFacts::Straggler(_) => {
            format!(
                "In {}, ranks wait for one another",
                counted(case_count, "job")
            )
        }
        FindingFacts::MpsCouldHelp(_) => {
            format!("MPS could let small kernels run together on {gpus}")
        }
        FindingFacts::KernelBound(_) => {
            format!("On {gpus}, Nsight Compute shows what bounds a heavy kernel")
        }
        FindingFacts::Throttled(_) => format!("The clocks of {gpus} were held down"),
        FindingFacts::CapsOversubscribed(_) => format!("The MPS caps total over 100 % on {gpus}"),
        FindingFacts::SingleProcess(_) => format!("On {gpus}, MPS has only one client"),
        FindingFacts::MissingEvidence(missing) => match missing {
            MissingEvidence::Verdict { .. } => {
                format!("On {gpus}, whether processes ran together is not known")
            }
            MissingEvidence::Kernels { .. } => {
                format!("On {gpus}, some processes have no kernel data")
            }
            MissingEvidence::Membership => {
                format!("On {gpus}, MPS membership is likely, but not recorded")
            }
            MissingEvidence::LaunchCalls { .. } => {
                format!("On {gpus}, a process has no launch calls")
            }
        },
        _ => counted(case_count, "like finding"),
    }
}
