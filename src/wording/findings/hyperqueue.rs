//! The words for the findings about HyperQueue's tasks.

use super::words::FindingWords;
use crate::analysis::GpuKind;
use crate::analysis::facts::FractionalTasks;
use crate::text::{count, duration, with_capital};

pub fn fractional_tasks(facts: &FractionalTasks, gpu_kind: GpuKind) -> FindingWords {
    let title = format!(
        "{} tasks that asked for a fraction of the GPU took turns on all of it",
        count(facts.task_count)
    );

    let [a, b] = facts.examples;
    let [amount_of_a, amount_of_b] = [a, b].map(|task| task.requested_gpus.unwrap_or_default());
    let detail = format!(
        "{} asked for {amount_of_a} and {b} for {amount_of_b}. They were time-sliced for {} in \
         which both had kernels in flight. HyperQueue uses a fraction to place tasks, and it \
         neither caps nor reserves anything.",
        with_capital(&a.to_string()),
        duration(facts.overlap)
    );

    let next_step = match gpu_kind {
        GpuKind::WholeGpu => {
            "To let their kernels run together, run `nvidia-cuda-mps-control -d` on the host \
             before the worker starts. To cap a task at a half as well, submit it with `--env \
             CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50`."
        }
        GpuKind::MigInstance | GpuKind::Amd => {
            "To keep them from taking turns, let each task ask for a whole device."
        }
    };
    FindingWords::new(title, detail, next_step)
}
