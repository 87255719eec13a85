//! A process that nobody traced took a notable share of the GPU.

use super::{Finding, Subject};
use crate::text::{counted, duration, percent};

/// At most one for a GPU, about the neighbour whose turns count most.
pub(super) fn untraced_neighbour(subject: &Subject) -> Vec<Finding> {
    let untraced = &subject.statistics.sharing.untraced;
    let [first, others @ ..] = &untraced.neighbours[..] else {
        return Vec::new();
    };
    if !untraced.is_notable {
        return Vec::new();
    }

    let process = &subject.gpu.processes[first.process];
    let title = format!(
        "{} took turns on the GPU, but was not traced",
        process.title
    );

    let whole = subject.statistics.whole;
    let mut detail = format!(
        "Context switches show that it held the GPU for {}, {} of the time.",
        duration(first.held),
        percent(first.held, whole.duration())
    );
    if first.held_during_kernels > 0 {
        detail += &format!(
            " Traced kernels stood still for {} of that, which their durations include.",
            duration(first.held_during_kernels)
        );
    } else if subject.statistics.busy > 0 {
        detail +=
            " Its turns fell between the traced kernels, which may have had to wait for them.";
    }
    if !others.is_empty() {
        detail += &format!(
            " {} had turns too.",
            counted(others.len(), "other untraced process")
        );
    }

    let next_step = "To time the traced program, run it on a GPU of its own. To see what the other runs, trace both at once: `nsys profile --gpuctxsw=true ./both.sh`.";
    let longest_turn = subject.activity.resident[first.process]
        .longest(whole)
        .unwrap_or(whole);
    vec![subject.finding(
        "untraced-neighbour",
        Some(first.process),
        longest_turn,
        [title, detail, next_step.into()],
    )]
}
