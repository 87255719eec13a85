//! The words of the findings about what holds kernels back: neighbours, caps, launches and clocks.

use super::kernel_bounds::need_of_dram;
use super::missing_evidence::TRACE_BOTH;
use super::words::FindingWords;
use crate::analysis::GpuKind;
use crate::analysis::facts::{
    Company, GapSize, HeldByCap, LaunchBound, MpsCouldHelp, NoRoom, SmLimit, Standstill, Throttled,
    TurnTaking, UntracedTurns,
};
use crate::text::{counted, duration, percent, quantity};
use crate::wording::hedges::{at_least_if, likely_if};

pub fn untraced_neighbour(facts: &UntracedTurns) -> FindingWords {
    let held = duration(facts.held);
    let share = percent(facts.held, facts.whole);
    let mut detail =
        format!("Context switches show that it held the GPU for {held}, {share} of the time.");

    if facts.held_during_kernels > 0 {
        let time = duration(facts.held_during_kernels);
        detail += &format!(
            " Traced kernels stood still for {time} of that, which their durations include."
        );
    } else if facts.has_traced_work {
        detail +=
            " Its turns fell between the traced kernels, which may have had to wait for them.";
    }

    if facts.other_neighbour_count > 0 {
        let others = counted(facts.other_neighbour_count, "other untraced process");
        detail += &format!(" {others} had turns too.");
    }

    FindingWords::new(
        format!(
            "{} took turns on the GPU, but was not traced",
            facts.process
        ),
        detail,
        format!(
            "To time the traced program, run it on a GPU of its own. To see what the other runs, \
             trace both at once: {TRACE_BOTH}."
        ),
    )
}

pub fn held_by_cap(facts: &HeldByCap) -> FindingWords {
    let likely = likely_if(facts.is_inferred);
    let limit = match facts.limit {
        SmLimit::Cap => "cap",
        SmLimit::Partition => "partition",
    };
    let title = format!("{} is {likely}held back by its {limit}", facts.process);

    let sms = facts.allowed_sms;
    let at_least = at_least_if(facts.may_be_more);
    let share = percent(facts.held, facts.busy);
    let detail = format!(
        "By an estimate from launch shapes, its kernels could fill more than its {sms} SMs for \
         {at_least}{share} of its busy time."
    );

    if let Some(user) = &facts.dram {
        return FindingWords::new(
            title,
            format!("{detail} {}", need_of_dram(user)),
            format!(
                "Measure before you enlarge its {limit}: more SMs help those kernels only until \
                 DRAM is full, and the bandwidth that they gain is taken from the others."
            ),
        );
    }

    FindingWords::new(title, detail, how_to_raise(facts.limit, facts.company))
}

fn how_to_raise(limit: SmLimit, company: Company) -> &'static str {
    match (limit, company) {
        (SmLimit::Cap, Company::Nobody) => {
            "Raise its `CUDA_MPS_ACTIVE_THREAD_PERCENTAGE`. No other process is known to use the \
             SMs that it leaves."
        }
        (SmLimit::Cap, Company::Others) => {
            "Raise its `CUDA_MPS_ACTIVE_THREAD_PERCENTAGE`, unless the cap is there to protect \
             the others."
        }
        (SmLimit::Cap, Company::Oversubscribed) => {
            "The caps total over 100 % already, so a higher `CUDA_MPS_ACTIVE_THREAD_PERCENTAGE` \
             gains only while the others leave SMs free, or at their cost."
        }
        (SmLimit::Partition, Company::Nobody) => {
            "Give it a larger partition. No other process is known to use the SMs that it leaves."
        }
        (SmLimit::Partition, _) => {
            "Give it a larger partition, if some SMs are in none or another process can spare them."
        }
    }
}

pub fn no_room(facts: &NoRoom, gpu_kind: GpuKind) -> FindingWords {
    let (device, for_latency) = match gpu_kind {
        GpuKind::WholeGpu => ("GPU", "cap the others under MPS"),
        GpuKind::MigInstance => ("MIG instance", "give it an instance of its own"),
        GpuKind::Amd => ("GPU", "give it a GPU of its own"),
    };
    let title = match &facts.processes[..] {
        [only] => format!("{only} already fills the {device}"),
        [a, b] => format!("{a} and {b} each fill the {device} alone"),
        several => format!("{} processes each fill the {device} alone", several.len()),
    };

    let sms = facts.sm_count;
    let share = percent(facts.full, facts.traced);
    let estimate = if facts.processes.len() == 1 {
        format!("its kernels can take all {sms} SMs for {share} of the time")
    } else {
        format!("for {share} of the time one or another of them can take all {sms} SMs")
    };

    FindingWords::new(
        title,
        format!(
            "By an estimate from launch shapes, {estimate}, so few SMs are left free for another \
             process."
        ),
        format!(
            "Measure before you rule out sharing: shapes do not show how busy those SMs are, and \
             kernels that wait for memory can still gain beside others. If a process needs low \
             latency, {for_latency}."
        ),
    )
}

pub fn launch_bound(facts: &LaunchBound, gpu_kind: GpuKind, is_simulated: bool) -> FindingWords {
    let process = &facts.process;
    let title = if facts.leaves_gpu_idle {
        format!("The GPU waits for the CPU of {process}")
    } else {
        format!("{process} waits for its own CPU, while others use the GPU")
    };

    let gaps = counted(facts.gap_count, "gap");
    let median = duration(facts.median_gap);
    let starved = duration(facts.starved);
    let working = duration(facts.working);
    let detail = format!(
        "In {gaps} of typically {median} it had launched nothing to run. That is {starved} in \
         all, against {working} of work on the GPU."
    );

    let graph = match gpu_kind {
        GpuKind::WholeGpu | GpuKind::MigInstance => "CUDA graph",
        GpuKind::Amd => "HIP graph",
    };
    let mut next_step = match facts.gap_size {
        GapSize::Launch => {
            format!("Launch less often: fuse kernels, raise the batch size or use {graph}s.")
        }
        GapSize::HostCode => format!(
            "Gaps of this size are the host's code between launches. Give each launch more work, or \
             replay them as a {graph}."
        ),
        GapSize::Long => {
            "If it waits there for requests, nothing is amiss. Otherwise look at what its CPU does in \
             the longest gaps. Ranges around that code would name it."
                .to_owned()
        }
    };
    if facts.gap_size != GapSize::Long && !is_simulated {
        next_step += " Tracing itself widens such gaps.";
    }
    FindingWords::new(title, detail, next_step)
}

pub fn mps_could_help(facts: &MpsCouldHelp) -> FindingWords {
    let [a, b] = &facts.processes;
    let how_much = match facts.turn_taking {
        TurnTaking::Overlap(time) => format!("for {}", duration(time)),
        TurnTaking::TurnCount(count) => counted(count, "time"),
    };

    let mut detail = format!(
        "{a} and {b} take turns {how_much}, though by an estimate their kernels mostly need at \
         most half of the SMs."
    );
    if facts.other_count > 0 {
        let others = counted(facts.other_count, "other process");
        detail += &format!(" So do those of {others}.");
    }
    detail += &cost_of_turns(facts.standstill.as_ref());

    if facts.both_need_dram {
        return FindingWords::new(
            "MPS could let small kernels run together, but may gain little",
            format!(
                "{detail} By Nsight Compute, both need over half of DRAM's bandwidth for much of that work."
            ),
            "Measure before you adopt it: run `nvidia-cuda-mps-control -d`, start the processes \
             again as the same user, and compare the two runs.",
        );
    }

    FindingWords::new(
        "MPS could let small kernels run together",
        detail,
        "Run `nvidia-cuda-mps-control -d`, start the processes again as the same user, and \
         compare the two runs.",
    )
}

fn cost_of_turns(standstill: Option<&Standstill>) -> String {
    let Some(standstill) = standstill else {
        return " The cost is that each waits while another holds the GPU.".to_owned();
    };

    let process = &standstill.process;
    let share = percent(standstill.switched_out, standstill.busy);
    format!(
        " The cost is waiting: {process} is switched out for {share} of its busy time, and waits \
         between its kernels come on top."
    )
}

pub fn throttled(facts: &Throttled) -> FindingWords {
    let share = quantity(facts.percent_of_samples, "%");
    let samples = counted(facts.sample_count, "sample");
    let reasons = facts.reasons.join("; ");

    FindingWords::new(
        "The GPU's clocks were held down",
        format!("It was throttled in {share} of {samples} ({reasons})."),
        "A kernel that is slow then may be so from clocks and not from sharing. \
         `nvidia-smi -q -d PERFORMANCE,POWER,TEMPERATURE` shows the limits.",
    )
}
