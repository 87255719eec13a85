//! The words for the recorder's warnings and notices.

use std::fmt::{self, Display, Formatter};

use crate::record::{RecordNotice, RecordWarning};
use crate::text::duration;

impl Display for RecordWarning {
    // One arm for each cause, with no logic to split off.
    #[allow(clippy::too_many_lines)]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::GpuCannotBeOpened { index, error } => write!(
                f,
                "GPU {index} cannot be opened ({error}), and is not recorded"
            ),
            Self::GpuFellOffBus(device) => write!(
                f,
                "{device} has fallen off the bus or needs a reset, so its samples end. \
                 `dmesg` shows the Xid error"
            ),
            Self::GpuSilent { index, patience } => write!(
                f,
                "GPU {index} gave no answer for over {}, so its samples have a gap",
                duration(*patience)
            ),
            Self::QueryFailed {
                device,
                query,
                error,
            } => write!(
                f,
                "{device}, {query}: the query failed ({error}), which leaves a gap"
            ),
            Self::ImpossiblePid(device) => write!(
                f,
                "{device}: the driver lists a process with an impossible pid, which is left out"
            ),
            Self::DaemonUnreachable {
                pipe_directory,
                error,
            } => write!(
                f,
                "The MPS daemon in {} {error}, so servers' caps are not known",
                pipe_directory.display()
            ),

            Self::InjectionFailed(error) => write!(f, "There will be no kernels: {error}"),
            Self::AgentRefused { process, reason } => {
                write!(f, "{process} runs on without kernel lanes: {reason}")
            }
            Self::AgentNeverGreeted { pid } => write!(
                f,
                "Pid {pid} started CUDA, but its agent sent nothing, so it is not traced. \
                 It may have ended at once, or been unable to start a thread"
            ),
            Self::NoAgentConnected => f.write_str(
                "The command started no CUDA program that the agent reached. \
                 For a container or another node, run \
                 `gpulanes record -o run.gpulanes -- COMMAND` inside it",
            ),
            Self::DescendantStartedNoCuda { pid } => write!(
                f,
                "Pid {pid}, which the command left running, had not started CUDA in time and is \
                 not traced. End the script with `wait`"
            ),
            Self::CooperativeLaunchMayHang => f.write_str(
                "Under MPS on a GPU before Hopper, CUPTI can hang a program that makes \
                 cooperative launches. If it hangs, record with --no-kernels",
            ),

            Self::RecordsDropped(process) => write!(
                f,
                "Records of {process} were dropped, as they came faster than they could be \
                 taken. --no-calls halves their number"
            ),
            Self::RangesDropped(process) => write!(
                f,
                "NVTX ranges of {process} are left out: it made too many before it started CUDA, \
                 or made them faster than they could be taken"
            ),
            Self::CuptiTakenOver(process) => write!(
                f,
                "Another profiler in {process}, such as torch.profiler, took CUPTI, so kernels \
                 from then on may be missing here. Use one profiler at a time"
            ),
            Self::EndedWithoutFlush { process, missing } => write!(
                f,
                "{process} was killed, left without its exit handlers or lost CUPTI to another \
                 profiler, so kernels of its last {} may be missing",
                duration(*missing)
            ),
            Self::StillRunningAtEnd { process, missing } => write!(
                f,
                "{process} was still running, so kernels of its last {} may be missing",
                duration(*missing)
            ),
            Self::ClockWasSet => f.write_str(
                "The system clock was set during the recording. \
                 Kernels from that moment may be misplaced or left out",
            ),
            Self::EventsOnUnknownGpu => f.write_str(
                "CUPTI did not say which GPU some events ran on. \
                 Join that GPU to the right one in Sources",
            ),
            Self::UntimedRecords => f.write_str(
                "Records with no usable time are left out. \
                 CUPTI gives none to work that still runs when its program exits, and that \
                 of CUDA 13.0 is said to give none after millions of kernels in graphs",
            ),
            Self::RangesWithoutEnd => {
                f.write_str("Ranges that never ended are drawn as ticks at their start")
            }
            Self::RangesWithoutStart => {
                f.write_str("Ranges whose start was lost, or that were ended twice, are left out")
            }
            Self::RangesWithoutName => f.write_str(
                "Ranges show with no name, as their program registered more names than are kept",
            ),
            Self::UnpairedSwitches => f.write_str(
                "Context switches without a counterpart or a known context are left out",
            ),

            Self::UnreadableChunks => f.write_str(
                "Chunks from the server could not be read, so their time is lost. \
                 Use one version on both machines",
            ),
            Self::LinkLost { host, last_output } => {
                write!(f, "The link to {host} was lost")?;
                if !last_output.is_empty() {
                    write!(f, " ({last_output})")?;
                }
                f.write_str(". What had arrived is kept")
            }
        }
    }
}

impl Display for RecordNotice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::AwaitingCudaStart { pid, patience } => write!(
                f,
                "The command has ended. Its descendant {pid} gets {} s to start CUDA",
                patience.as_secs()
            ),
            Self::DescendantRunsOn { pid } => write!(
                f,
                "The command has ended, but its descendant {pid} runs on. \
                 Recording until that ends, or you stop it"
            ),
            Self::CommandRunsOn => f.write_str("The recording has ended. The command runs on"),
            Self::WaitingForRoom(error) => {
                write!(f, "{error}. The recording goes on when there is room again")
            }
            Self::ChunkLeftOut { host } => {
                write!(f, "A chunk from {host} cannot be read, and is left out")
            }
        }
    }
}
