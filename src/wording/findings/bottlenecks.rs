//! The words of the findings about what keeps one program from computing.

use super::words::FindingWords;
use crate::analysis::facts::{CommunicationExposed, CopyBound, InputBound, Straggler, SyncBound};
use crate::text::{capitalized, count, counted, duration, percent};

pub fn input_bound(facts: &InputBound) -> FindingWords {
    let idle = duration(facts.idle);
    let share = percent(facts.idle, facts.whole);
    let times = counted(facts.fetch_count, "time");

    FindingWords::new(
        format!("The GPU waits for the input of {}", facts.process),
        format!(
            "It fetched input {times}, and the GPU stood idle for {idle} of that, which is {share} \
             of the time."
        ),
        "Prepare the next batch while the GPU works: give the data loader more workers \
         (`num_workers`), and let it prefetch into pinned memory.",
    )
}

pub fn communication_exposed(facts: &CommunicationExposed) -> FindingWords {
    let exposed = duration(facts.exposed);
    let communication = duration(facts.communication);
    let share = percent(facts.exposed, facts.whole);
    let mut detail = format!(
        "For {exposed} of its {communication} of communication it ran no other kernel, which is \
         {share} of the time."
    );

    let next_step = match facts.waiting {
        None => {
            "Open the other ranks' traces too, since a collective's time includes the wait for \
             them. If it is transfer, overlap it with compute, or send less."
        }
        Some(waiting) => {
            if waiting > 0 {
                let waited = duration(waiting);
                detail += &format!(" Of that, at least {waited} was a wait for another open rank.");
            }
            if 2 * waiting >= facts.exposed {
                "Even out the ranks' work first, since a faster network would not shorten a wait."
            } else {
                "Overlap it with compute by starting collectives earlier, or send less."
            }
        }
    };

    let title = format!("{} stops computing to communicate", facts.process);
    FindingWords::new(title, detail, next_step)
}

pub fn copy_bound(facts: &CopyBound) -> FindingWords {
    let mut detail = format!(
        "Copies and memsets take {} of the {} from its first kernel or copy to its last, and kernels \
         {}. Kernels hide {} of the copying. “{}” takes the most, at {}.",
        duration(facts.copying),
        duration(facts.whole),
        duration(facts.busy),
        percent(facts.hidden, facts.copying),
        facts.main_copy,
        duration(facts.main_copy_time),
    );

    let next_step = if facts.is_mostly_pageable {
        detail += " Most of the time goes to pageable host memory.";
        "Keep data on the GPU where you can. For the rest use pinned memory, which copies faster \
         and lets a copy run beside kernels."
    } else if facts.is_mostly_with_host {
        "Move less between host and GPU: keep data on the GPU, or send it in a smaller type. \
         Overlapping copies with kernels \
         could save no more than the kernels' time."
    } else {
        "Move less data, for example by working in place. Overlapping copies with kernels \
         could save no more than the kernels' time."
    };

    let title = format!("{} spends its time on copies", facts.process);
    FindingWords::new(title, detail, next_step)
}

pub fn sync_bound(facts: &SyncBound) -> FindingWords {
    let synchronizations = counted(facts.synchronization_count, "synchronization");
    let launches = counted(facts.launch_count, "launch");
    let idle = duration(facts.idle);
    let share = percent(facts.idle, facts.whole);

    let how_often = if facts.is_frequent {
        "after most launches"
    } else {
        "often"
    };

    FindingWords::new(
        format!("{} waits for the GPU {how_often}", facts.process),
        format!(
            "It made {synchronizations} for {launches}, so the CPU cannot queue work ahead. The \
             gaps at those waits leave the GPU idle for {idle}, or {share} of the time."
        ),
        "Synchronize only where the CPU needs a result. That would save about those gaps, and let \
         streams overlap.",
    )
}

pub fn straggler(facts: &Straggler) -> FindingWords {
    let rank = capitalized(&facts.rank);
    let others = if facts.open_rank_count == 2 {
        "the other"
    } else {
        "the others"
    };
    let is_mutual = 2 * facts.caused_by_others >= facts.caused;

    let title = if is_mutual {
        format!(
            "The ranks wait for each other, and longest for {}",
            facts.rank
        )
    } else {
        format!("{rank} keeps {others} waiting")
    };

    let mut detail = format!(
        "It joined {} of {} last, and kept {others} waiting for {}. Waits for {others} come to \
         {}.",
        count(facts.late_count),
        counted(facts.collective_count, "collective"),
        duration(facts.caused),
        duration(facts.caused_by_others),
    );
    if facts.step_count > 1 {
        let steps = counted(facts.step_count, "step");
        detail += &format!(
            " It is the late rank in {} of {steps}.",
            facts.late_step_count
        );
    }
    if facts.absent_rank_count > 0 {
        let absent = counted(facts.absent_rank_count, "more rank");
        detail += &format!(" The job has {absent}, which may be later still.");
    }

    FindingWords::new(
        title,
        detail,
        "Look at what it does just before those collectives, and compare its steps with the other \
         ranks'. Uneven work, slow input and a throttled GPU are common causes.",
    )
}
