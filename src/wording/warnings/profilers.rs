//! The words for the warnings about files of Nsight Systems, nvprof and AMD's profilers.

use std::fmt::{self, Display, Formatter};

use crate::import::{NsysVersion, ProfilerWarning};
use crate::text::duration;

const COMPARE_WITH_EXPORT: &str =
    "If a figure matters, compare it with the result of `nsys export --type sqlite REPORT`";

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
            Self::CudaEventsDropped => f.write_str(
                "nsys says that it dropped CUDA events, so totals may be too low and gaps may not \
                 be idle",
            ),
            Self::CudaEventsMayBeMissing { pid } => write!(
                f,
                "nsys says that CUDA events of pid {pid} may be missing, most likely its last. Let \
                 the program end by itself, or record with `--cuda-flush-interval=100`"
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
                 `nsys export --type sqlite REPORT` has them",
            ),
            Self::SampleOfUndescribedType => {
                f.write_str("Samples of a type that the report does not describe are left out")
            }
            Self::ExportedDespiteFault(fault) => write!(
                f,
                "It {fault}, so it is likely damaged. Your nsys exported it, but its figures may \
                 be wrong. Copy it again"
            ),

            // Nsight Systems, in CSV.
            Self::LaunchedKernelsOnly => f.write_str(
                "This CSV has only the kernels whose launch was traced, and neither their \
                 streams nor any copies. The report itself has everything",
            ),
            Self::DevicesNumberedByProcess => f.write_str(
                "Each process numbers its GPUs by itself, so processes with different values of \
                 CUDA_VISIBLE_DEVICES may only seem to share one. The report itself tells",
            ),

            // Any profiler's CSV.
            Self::TimesCutBySpreadsheet { step } => write!(
                f,
                "Its times have only 15 digits, as a spreadsheet saves them, so each may be off by \
                 {}. Open the file as the profiler wrote it",
                duration(step)
            ),
            Self::CellWithoutNumber { line, text } => write!(
                f,
                "Line {line} has \"{text:.40}\" where a number belongs, so that value is unknown"
            ),

            // nvprof.
            Self::TimesRoundedInText { step } => write!(
                f,
                "nvprof's text rounds starts to as much as {}, so shorter gaps and overlaps may \
                 not be real. `nvprof -o run.nvvp PROGRAM` keeps them exact",
                duration(step)
            ),
            Self::GpusToldApartByContext => f.write_str(
                "The text cuts off the numbers of its GPUs, so each context is taken for a GPU. \
                 `nvprof -o run.nvvp PROGRAM` keeps them",
            ),
            Self::ProcessesWithOwnZeros => f.write_str(
                "nvprof counts each process's times from its own start, so what seems to overlap \
                 may not have. `nvprof -o run.%p.nvvp PROGRAM` keeps one clock",
            ),
            Self::PageFault => f.write_str("Page faults of unified memory are not drawn"),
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
            Self::RecordOfOtherKind => f.write_str(
                "Records that are no kernels, GPU copies, calls or markers are not drawn",
            ),
            Self::KernelOfCounterRun => f.write_str(
                "The hardware counters of its kernels are not drawn. While it counts, rocprofv3 \
                 runs kernels one at a time, so record with `--kernel-trace` alone to see overlap",
            ),
            Self::NameWithBadBytes => {
                f.write_str("Names with bytes that are not UTF-8 are kept as well as can be")
            }
            Self::JsonCutOff => f.write_str("It is cut off, and its whole records are kept"),
            Self::JsonInvalid { line, column } => write!(
                f,
                "It is not as rocprofv3 writes it at column {column} of line {line}, and all from \
                 there on is left out"
            ),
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
