//! The words for the warnings about files of Nsight Systems, nvprof and AMD's profilers.

use std::fmt::{self, Display, Formatter};

use crate::import::{NsysVersion, ProfilerWarning};

const COMPARE_WITH_EXPORT: &str =
    "If a figure matters, compare it with the result of `nsys export --type sqlite`";

impl Display for ProfilerWarning<'_> {
    #[expect(
        clippy::too_many_lines,
        reason = "a table, with one arm for each cause"
    )]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            // Nsight Systems, in a report or an export.
            Self::GpusNotDescribed => f.write_str(
                "It does not describe its GPUs, so they are told apart by device number alone",
            ),
            Self::GraphsTracedWhole => f.write_str(
                "CUDA graphs are traced as wholes. Record with `--cuda-graph-trace=node` to see \
                 their kernels",
            ),
            Self::CudaBacktrace => {
                f.write_str("CUDA backtraces, which repeat their calls, are not drawn")
            }
            Self::RangeNeverEnded => {
                f.write_str("Ranges that never ended are drawn as ticks at their start")
            }
            Self::ImpossibleClockSample => {
                f.write_str("Clock samples with an impossible value are left as gaps")
            }
            Self::OverflowedClockSample => {
                f.write_str("Clock samples that overflowed 32 bits are restored")
            }
            Self::UnpairedContextSwitch => f.write_str(
                "Context switches whose counterpart lies outside the capture are left out",
            ),

            // Nsight Systems, in an export.
            Self::MetricSampleWithoutNameOrTime => {
                f.write_str("Metric samples without a name or a time are left out")
            }
            Self::GenericEventsNotRead => f.write_str(
                "Its generic events are not read. If they are GPU metrics, open the report itself",
            ),

            // Nsight Systems, in a report.
            Self::StrayBytesBeforeReport => {
                f.write_str("Stray bytes before the report's first line are left out")
            }
            Self::UnverifiedVersion(version) => write_unverified_version(f, version),
            Self::ReportOfSeveralMachines => write!(
                f,
                "Reports of several machines are unverified, and their GPUs may be mixed up. \
                 {COMPARE_WITH_EXPORT}"
            ),
            Self::ProcessWithoutStatedCount => f.write_str(
                "It lacks the profiler's own count of a process's CUDA events, so it is \
                 unverified that all were read",
            ),
            Self::UnknownGpuActivity => f.write_str(
                "GPU activity of an unknown kind is left out. If it is work, the time busy is too \
                 low",
            ),
            Self::MetricOfUnknownNumberType => f.write_str(
                "GPU metrics whose numbers are of an unknown type are left out. The result of \
                 `nsys export --type sqlite` has them",
            ),
            Self::SampleOfUndescribedType => {
                f.write_str("Samples of a type that the report does not describe are left out")
            }
            Self::ExportedDespiteFault(fault) => write!(
                f,
                "It {fault}, so it is likely damaged. Your nsys exported it, but its figures may \
                 be wrong. Copy it again"
            ),

            // nvprof.
            Self::MarkerNeverEnded => {
                f.write_str("NVTX ranges that never ended are drawn as marks")
            }

            // AMD's profilers.
            Self::RowWithoutGpu => {
                f.write_str("Rows that name no GPU, such as totals, are skipped")
            }
            Self::RowOfOtherKind => {
                f.write_str("Rows that are no kernels, GPU copies, calls or markers are not drawn")
            }
            Self::RecordOfUnlistedOwner => {
                f.write_str("Records of no listed process or GPU are not drawn")
            }
            Self::UnreadableCompanion { name, cause } => {
                // A cause ends with a full stop, and a warning does not.
                let cause = cause.to_string();
                write!(f, "The {name} beside it {}", cause.trim_end_matches('.'))
            }
        }
    }
}

fn write_unverified_version(f: &mut Formatter<'_>, version: Option<NsysVersion>) -> fmt::Result {
    let version = match version {
        Some(version) => version.to_string(),
        None => "of an unknown version".to_owned(),
    };

    write!(
        f,
        "It passes every self-check, but Nsight Systems {version} is unverified: reading is known \
         to be exact from {} to {}. {COMPARE_WITH_EXPORT}",
        NsysVersion::OLDEST_VERIFIED.release(),
        NsysVersion::NEWEST_VERIFIED
    )
}
