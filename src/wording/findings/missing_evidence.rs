//! The words of the finding that says what would have to be recorded, and with which command.

use super::words::FindingWords;
use crate::analysis::GpuKind;
use crate::analysis::facts::MissingEvidence;
use crate::text::counted;

const RECORD_ALL: &str = "`gpulanes record -o run.gpulanes -- sh -c 'FIRST & SECOND; wait'`";
pub const TRACE_BOTH: &str = "`nsys profile --gpuctxsw=true sh -c 'FIRST & SECOND; wait'`";

pub fn missing_evidence(missing: &MissingEvidence, gpu_kind: GpuKind) -> FindingWords {
    let mut words = words_for_nvidia(missing);
    if gpu_kind == GpuKind::Amd {
        words.next_step = next_step_for_amd(missing).to_owned();
    }
    words
}

fn next_step_for_amd(missing: &MissingEvidence) -> &'static str {
    match missing {
        MissingEvidence::Verdict { .. } | MissingEvidence::Membership => {
            "Trace each process alone too. `gpulanes compare ALONE TOGETHER` then shows what \
             sharing cost its kernels."
        }
        MissingEvidence::Kernels { .. } | MissingEvidence::LaunchCalls { .. } => {
            "Trace each program with `rocprofv3 --kernel-trace --hip-runtime-trace -- PROGRAM`."
        }
    }
}

fn words_for_nvidia(missing: &MissingEvidence) -> FindingWords {
    match missing {
        MissingEvidence::Verdict { headline } => FindingWords::new(
            "Whether they ran together is not known",
            headline.to_string(),
            format!("Record them together: {RECORD_ALL}, or {TRACE_BOTH}."),
        ),
        MissingEvidence::Kernels { processes } => FindingWords::new(
            format!("There are no kernels for {}", title_or_count(processes)),
            "Samples and logs do not show whether kernels ran together, filled the GPU or waited \
             for the CPU.",
            format!("Start the programs through the recorder: {RECORD_ALL}."),
        ),
        MissingEvidence::Membership => FindingWords::new(
            "MPS membership is likely, but not recorded",
            "A process that cannot reach the daemon runs without MPS, and reports no error.",
            format!(
                "Open the logs in `/var/log/nvidia-mps` or `$CUDA_MPS_LOG_DIRECTORY` too, or record \
                 with {RECORD_ALL}."
            ),
        ),
        MissingEvidence::LaunchCalls { process } => FindingWords::new(
            format!("There are no launch calls for {process}"),
            "It is idle most of the time, and without its launch calls nothing says whether it \
             waits for its CPU.",
            format!("Record with launch calls: {RECORD_ALL}, without `--no-calls`."),
        ),
    }
}

fn title_or_count(processes: &[String]) -> String {
    match processes {
        [only] => only.clone(),
        _ => counted(processes.len(), "process"),
    }
}
