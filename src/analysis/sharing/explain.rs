//! Picks the headline and the remarks for each case that `judge_gpu` tells apart.
//!
//! The headline speaks of all the GPU's processes, and the remarks give the evidence.

use super::conclusion::Conclusion;
use super::headline::{Headline, MixedSharing, Participants, TimeTogether};
use super::pair::{Pair, pairs_with};
use super::reason::Remark;
use super::situation::Situation;
use super::together::concurrent_groups;
use super::untraced::total_time;
use super::verdict::Verdict;
use crate::analysis::gpu_kind::GpuKind;
use crate::harmonize::ProcessId;
use crate::model::{Evidence, Intervals, Span};

/// No process has kernels in the range.
pub fn no_work(situation: &Situation) -> Conclusion {
    let Situation { gpu, range, .. } = *situation;
    let mut processes = gpu.processes.iter();
    let is_traced =
        processes.any(|process| process.gpu_bounds.is_some() || !process.lost.is_empty());
    let is_range_known = gpu.lost.covered(range) == 0 && gpu.traced.covered(range) > 0;

    let conclusion = |headline| Conclusion::new(Verdict::None, Evidence::None, headline);
    if is_traced && !is_range_known {
        conclusion(Headline::NoKernelKnown)
    } else if !situation.untraced.neighbours.is_empty() {
        conclusion(Headline::NoTracedKernel)
    } else if is_traced && range != Span::ALL {
        conclusion(Headline::NoKernelInRange)
    } else if GpuKind::of(situation.timeline, gpu) == GpuKind::Amd {
        conclusion(Headline::NoKernelData).with(Remark::NeedsAmdKernelTrace)
    } else {
        conclusion(Headline::NoKernelData).with(Remark::NeedsKernelTrace)
    }
}

/// Several processes have kernels, which never overlap.
pub fn sequential(situation: &Situation) -> Conclusion {
    let process_count = situation.working.len();
    let headline = Headline::NeverOverlapped { process_count };
    Conclusion::new(Verdict::Sequential, Evidence::Recorded, headline)
}

/// One process has kernels.
pub fn single(situation: &Situation, only: ProcessId) -> Conclusion {
    let process = situation.title(only);
    let conclusion = |headline| Conclusion::new(Verdict::Single, Evidence::Recorded, headline);

    if situation.untraced.neighbours.is_empty() {
        conclusion(Headline::OnlyProcess {
            process,
            streams: None,
        })
        .with(what_switches_say(situation, only))
    } else {
        conclusion(Headline::OnlyTracedProcess {
            process,
            streams: None,
        })
    }
}

/// For the only process with kernels, while no untraced one is known to have held the GPU.
fn what_switches_say(situation: &Situation, only: ProcessId) -> Remark {
    let Situation { gpu, activity, .. } = *situation;

    // A recorder sees the switches of its traced processes only, and an MPS server's turns hide its
    // other clients.
    let process = &gpu.processes[only];
    let source = situation.timeline.source(process.source());
    if source.is_recording() || process.membership.client().is_some() {
        return Remark::UntracedProcessesDoNotShow;
    }

    let work = activity.span_in(situation.range).unwrap_or_default();
    let own_time = activity.turns[only].covered(work);
    if own_time == 0 || activity.all_turns.covered(work) > own_time {
        return Remark::UntracedProcessesDoNotShow;
    }

    let first_to_last_turn = Intervals::covering(activity.all_turns.bounds());
    let watched = first_to_last_turn.without(&gpu.lost_turns_or_sources);
    if watched.covered(work) == work.duration() {
        Remark::SwitchesShowNoOther
    } else {
        Remark::PartialSwitchesShowNoOther
    }
}

/// No kernels overlap, but untraced processes held the GPU for a notable time.
pub fn turns_with_untraced(situation: &Situation) -> Conclusion {
    // One pid that the switches and the trace agree on shows that the other pids are not the traced
    // process's own.
    let is_matched_by_pid =
        |&id: &ProcessId| situation.gpu.processes[id].turns.evidence == Evidence::Recorded;
    let evidence = if situation.working.iter().any(is_matched_by_pid) {
        Evidence::Recorded
    } else {
        Evidence::Inferred
    };

    let neighbours = situation.untraced.main_neighbours();
    let headline = Headline::TurnsWithUntraced {
        traced: situation.titles(&situation.working),
        neighbours: situation.neighbour_titles(neighbours),
        held: total_time(neighbours, |neighbour| neighbour.held),
        evidence,
    };

    let during_kernels = total_time(neighbours, |neighbour| neighbour.held_during_kernels);
    let mut conclusion = Conclusion::new(Verdict::TimeSliced, evidence, headline)
        .with(Remark::SwitchesShowUntracedTurns { during_kernels });
    if evidence == Evidence::Inferred {
        conclusion.remarks.push(Remark::TurnsMatchedByTiming);
    }
    conclusion
}

/// Kernels overlap, and `most` is the pair with the most overlap.
pub fn overlapping(situation: &Situation, most: &Pair) -> Conclusion {
    let mut conclusion = if situation.is_mixed() {
        mixed(situation, most)
    } else {
        alike(situation, most)
    };

    let is_known = most.verdict != Verdict::Unknown;
    let has_clients = situation.has_pair(Verdict::Concurrent);

    if is_known && is_one_moved_against_the_other(situation, most) {
        conclusion.remarks.push(Remark::RestsOnOffset);
    }
    if has_clients && !situation.gpu.turn_tracks.is_empty() {
        conclusion.remarks.push(Remark::SwitchedOutIsNotTogether);
    }
    if is_known && let Some(process) = unexplained_process(situation, most.verdict) {
        conclusion.remarks.push(Remark::UnexplainedOverlap {
            process: situation.title(process),
            is_beside_clients: has_clients,
        });
    }
    conclusion
}

/// Speaks of all the pairs that have the verdict of `most`.
fn alike(situation: &Situation, most: &Pair) -> Conclusion {
    let participants = Participants {
        titles: situation.titles(&situation.processes_with(most.verdict)),
        working_count: situation.working.len(),
    };

    let mut remarks = Vec::new();
    let mut overlap = most.overlap.total;
    if !participants.is_pair() {
        let pair = situation.titles(&most.overlap.pair);
        remarks.push(Remark::MostOverlap { pair, overlap });
        overlap = situation.times.overlap;
    }
    remarks.push(Remark::ReasonOfPair(most.reason.clone()));

    let evidence = situation.weakest_evidence(most.verdict);
    let headline = match most.verdict {
        Verdict::Concurrent => Headline::RanTogether {
            participants,
            time: time_together_in_range(situation),
            evidence,
        },
        Verdict::TimeSliced => Headline::TookTurns {
            participants,
            overlap,
            evidence,
        },
        _ => Headline::OverlapUnexplained {
            participants,
            overlap,
        },
    };

    Conclusion {
        remarks,
        ..Conclusion::new(most.verdict, most.evidence, headline)
    }
}

/// Names the groups that ran together and those who took turns, with one pair's reason for each.
fn mixed(situation: &Situation, most: &Pair) -> Conclusion {
    let groups = concurrent_groups(&situation.pairs);

    let mut outsiders = situation.processes_with(Verdict::TimeSliced);
    outsiders.retain(|process| groups.iter().all(|group| !group.contains(process)));
    if situation.untraced.is_notable {
        for neighbour in situation.untraced.main_neighbours() {
            outsiders.push(neighbour.process);
        }
    }

    let headline = Headline::Mixed(MixedSharing {
        groups: groups.iter().map(|group| situation.titles(group)).collect(),
        time: time_together_in_range(situation),
        evidence_of_together: situation.weakest_evidence(Verdict::Concurrent),
        outsiders: situation.titles(&outsiders),
        evidence_of_turns: situation.weakest_evidence(Verdict::TimeSliced),
    });

    let mut conclusion = Conclusion::new(most.verdict, most.evidence, headline);
    for verdict in [Verdict::Concurrent, Verdict::TimeSliced] {
        if let Some(pair) = pairs_with(&situation.pairs, verdict).next() {
            conclusion.remarks.push(Remark::ReasonOfNamedPair {
                pair: situation.titles(&pair.overlap.pair),
                reason: pair.reason.clone(),
            });
        }
    }
    conclusion
}

fn time_together_in_range(situation: &Situation) -> TimeTogether {
    let range = situation.range;
    let mut processes = situation.gpu.processes.iter();

    TimeTogether {
        time: situation.times.together,
        may_be_less: situation.times.disputed > 0,
        may_be_more: processes.any(|process| process.lost.covered(range) > 0),
    }
}

fn is_one_moved_against_the_other(situation: &Situation, pair: &Pair) -> bool {
    let [shift, other_shift] = pair.overlap.pair.map(|process| {
        let source = situation.gpu.processes[process].source();
        situation.timeline.sources[&source].alignment.shift
    });
    shift != other_shift
}

/// A process that overlaps in a way that is not known, and is in no pair with `verdict`.
fn unexplained_process(situation: &Situation, verdict: Verdict) -> Option<ProcessId> {
    let explained = situation.processes_with(verdict);
    let mut doubtful = situation.processes_with(Verdict::Unknown).into_iter();
    doubtful.find(|process| !explained.contains(process))
}
