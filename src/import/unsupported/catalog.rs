//! The kinds of file that cannot be opened: what each is, and what to send instead.
//!
//! Each remedy must lead to a file that opens.

use crate::import::error::Cause;

/// A kind of file that cannot be opened.
#[derive(Clone, Copy)]
pub struct UnsupportedFile {
    /// Completes "The file is ...".
    what: &'static str,
    remedy: &'static str,
}

impl From<UnsupportedFile> for Cause {
    fn from(UnsupportedFile { what, remedy }: UnsupportedFile) -> Self {
        Self::Unsupported { what, remedy }
    }
}

/// The kind that goes with the first sign that is present.
pub fn first_match<Sign>(
    table: &[(Sign, UnsupportedFile)],
    is_present: impl Fn(&Sign) -> bool,
) -> Option<UnsupportedFile> {
    let (_, file) = table.iter().find(|(sign, _)| is_present(sign))?;
    Some(*file)
}

// Not the file itself.

pub const GIT_LFS_POINTER: UnsupportedFile = UnsupportedFile {
    what: "a Git LFS pointer, not the file itself",
    remedy: "Fetch the file with `git lfs pull`",
};
pub const WEB_PAGE: UnsupportedFile = UnsupportedFile {
    what: "a web page, not the file that it offers",
    remedy: "Download the raw file",
};
pub const COMPRESSED_TWICE: UnsupportedFile = UnsupportedFile {
    what: "compressed twice",
    remedy: "Unpack it with `gunzip FILE` or `zstd -d FILE`",
};
pub const XZ: UnsupportedFile = UnsupportedFile {
    what: "compressed with xz",
    remedy: "Unpack it with `unxz`",
};
pub const BZIP2: UnsupportedFile = UnsupportedFile {
    what: "compressed with bzip2",
    remedy: "Unpack it with `bunzip2`",
};
pub const SEVEN_ZIP: UnsupportedFile = UnsupportedFile {
    what: "a 7-Zip archive",
    remedy: "Unpack it and open the folder",
};
pub const WORKBOOK: UnsupportedFile = UnsupportedFile {
    what: "a spreadsheet's workbook",
    remedy: "Open the file that it was made from, or save its sheet as CSV",
};
pub const EMPTY_NSYS_REPORT: UnsupportedFile = UnsupportedFile {
    what: "empty, as `nsys stats` leaves it when a capture has nothing for that report",
    remedy: "Open the .nsys-rep itself",
};

// Made from a trace.

const OPEN_ORIGINAL: &str = "Open the trace that it was made from, or export that to .gpulanes \
    or .json";

pub const OWN_TABLE: UnsupportedFile = UnsupportedFile {
    what: "a table that gpulanes exported",
    remedy: OPEN_ORIGINAL,
};
pub const OWN_SUMMARY: UnsupportedFile = UnsupportedFile {
    what: "a summary that gpulanes printed",
    remedy: OPEN_ORIGINAL,
};
pub const PARQUET: UnsupportedFile = UnsupportedFile {
    what: "a Parquet table",
    remedy: "Open the trace that it was made from",
};
pub const HYPERQUEUE_JOURNAL: UnsupportedFile = UnsupportedFile {
    what: "a binary journal of HyperQueue",
    remedy: "Open the result of `hq journal export FILE > journal.jsonl`",
};
pub const HDF: UnsupportedFile = UnsupportedFile {
    what: "an HDF5 file",
    remedy: "If `nsys export` wrote it, open the .nsys-rep that it was made from",
};
pub const OTHER_DATABASE: UnsupportedFile = UnsupportedFile {
    what: "a SQLite database of no known profiler",
    remedy: "Record with `nsys profile --export sqlite PROGRAM`",
};

// Nsight Systems and Nsight Compute.

const OPEN_NSYS_REPORT: &str = "Open the .nsys-rep that it was made from, or the result of `nsys \
    export --type sqlite REPORT`";

const ASK_FOR_GPU_TRACE: &str = "Open the .nsys-rep that it was made from, or the result of \
    `nsys stats --report cuda_gpu_trace --format csv --output . REPORT`";

pub const NSYS_JSON: UnsupportedFile = UnsupportedFile {
    what: "the JSON export of Nsight Systems",
    remedy: OPEN_NSYS_REPORT,
};
pub const NSYS_JSON_LINES: UnsupportedFile = UnsupportedFile {
    what: "the JSON Lines export of Nsight Systems",
    remedy: OPEN_NSYS_REPORT,
};
pub const NSYS_TEXT: UnsupportedFile = UnsupportedFile {
    what: "the text export of Nsight Systems",
    remedy: OPEN_NSYS_REPORT,
};
pub const NSYS_HDF: UnsupportedFile = UnsupportedFile {
    what: "the HDF5 export of Nsight Systems",
    remedy: OPEN_NSYS_REPORT,
};
pub const NSYS_ARROW: UnsupportedFile = UnsupportedFile {
    what: "from the Arrow export of Nsight Systems",
    remedy: OPEN_NSYS_REPORT,
};
pub const NSYS_PARQUET: UnsupportedFile = UnsupportedFile {
    what: "from the Parquet export of Nsight Systems",
    remedy: OPEN_NSYS_REPORT,
};
pub const NSYS_INFO: UnsupportedFile = UnsupportedFile {
    what: "the description of a machine by `nsys export --type info`",
    remedy: OPEN_NSYS_REPORT,
};
pub const NSYS_SUMMARY: UnsupportedFile = UnsupportedFile {
    what: "a summary of `nsys stats`, which has no timeline",
    remedy: ASK_FOR_GPU_TRACE,
};
pub const NSYS_RANGE_TRACE: UnsupportedFile = UnsupportedFile {
    what: "a list of NVTX ranges by `nsys stats`, which has no kernels",
    remedy: ASK_FOR_GPU_TRACE,
};
pub const NSYS_OTHER_TRACE: UnsupportedFile = UnsupportedFile {
    what: "a list of MPI, Vulkan or network events by `nsys stats`, which has no kernels",
    remedy: ASK_FOR_GPU_TRACE,
};
pub const NSYS_OTHER_REPORT: UnsupportedFile = UnsupportedFile {
    what: "a report of `nsys stats` as text",
    remedy: ASK_FOR_GPU_TRACE,
};
pub const NSYS_TRACE_NOT_IN_CSV: UnsupportedFile = UnsupportedFile {
    what: "a trace of `nsys stats` in another format than CSV",
    remedy: ASK_FOR_GPU_TRACE,
};
pub const UNFINISHED_NSYS_CAPTURE: UnsupportedFile = UnsupportedFile {
    what: "an unfinished Nsight Systems capture",
    remedy: "Make a report of it with `QdstrmImporter`, of the version that recorded it",
};
pub const DAMAGED_NCU_REPORT: UnsupportedFile = UnsupportedFile {
    what: "named as an Nsight Compute report, but does not begin as one",
    remedy: "Copy it again",
};
pub const NCU_TEXT: UnsupportedFile = UnsupportedFile {
    what: "the plain text of Nsight Compute",
    remedy: "Run ncu again with `--csv --page raw`, or open the report that `ncu -o NAME PROGRAM` makes",
};
pub const NCU_LOG: UnsupportedFile = UnsupportedFile {
    what: "a log of Nsight Compute with no table of results in its first MiB",
    remedy: "Mend any error that it reports. Then open the report that `ncu -o NAME PROGRAM` makes, or \
             the file that `ncu --csv --page raw --log-file NAME PROGRAM` does",
};

// nvprof.

const RECORD_WITH_NVPROF: &str = "Record with `nvprof -o run.nvvp PROGRAM`, or with `nvprof \
    --print-gpu-trace --csv --log-file run.csv PROGRAM`";

pub const NVPROF_SUMMARY: UnsupportedFile = UnsupportedFile {
    what: "a summary of nvprof, which has no timeline",
    remedy: RECORD_WITH_NVPROF,
};
pub const NVPROF_METRICS: UnsupportedFile = UnsupportedFile {
    what: "a table of metrics or events of nvprof, which has no timeline",
    remedy: RECORD_WITH_NVPROF,
};
pub const NVPROF_API_TRACE: UnsupportedFile = UnsupportedFile {
    what: "the API trace of nvprof, which has no kernels",
    remedy: RECORD_WITH_NVPROF,
};
pub const NVPROF_OTHER_TEXT: UnsupportedFile = UnsupportedFile {
    what: "text of nvprof without a GPU trace in its columns",
    remedy: RECORD_WITH_NVPROF,
};

// PyTorch, TensorFlow and JAX.

const RECORD_WITH_PYTORCH: &str = "Record with `torch.profiler`, and open the file that its \
    `export_chrome_trace` writes";

pub const EXECUTION_TRACE: UnsupportedFile = UnsupportedFile {
    what: "a PyTorch execution trace, which has operators but no times",
    remedy: RECORD_WITH_PYTORCH,
};
pub const MEMORY_TIMELINE: UnsupportedFile = UnsupportedFile {
    what: "a PyTorch memory timeline, which has no kernels",
    remedy: RECORD_WITH_PYTORCH,
};
pub const MEMORY_SNAPSHOT: UnsupportedFile = UnsupportedFile {
    what: "a PyTorch memory snapshot, which has no kernels",
    remedy: RECORD_WITH_PYTORCH,
};
pub const MEMORY_SUMMARY: UnsupportedFile = UnsupportedFile {
    what: "a PyTorch memory summary, which has no timeline",
    remedy: RECORD_WITH_PYTORCH,
};
pub const KEY_AVERAGES: UnsupportedFile = UnsupportedFile {
    what: "the `key_averages` table of PyTorch's profiler, which has no timeline",
    remedy: RECORD_WITH_PYTORCH,
};
pub const TENSORBOARD_EVENTS: UnsupportedFile = UnsupportedFile {
    what: "a TensorBoard event file, which has no kernels",
    remedy: "Open the trace that the profiler writes into the same log folder: a .pt.trace.json, \
        or the xplane.pb under plugins/profile",
};
pub const OTHER_PROTOBUF: UnsupportedFile = UnsupportedFile {
    what: "a protobuf, but neither XPlane nor a Perfetto trace with a whole first packet",
    remedy: "Open the xplane.pb or the .pftrace of the run, and check that the copy is whole",
};

// AMD's profilers.

pub const ROCPROF_SUMMARY: UnsupportedFile = UnsupportedFile {
    what: "a summary of rocprof, which has no timeline",
    remedy: "Open the results.csv or kernel_trace.csv beside it, or record with `rocprofv3 \
        --kernel-trace -- PROGRAM`",
};
pub const ROCPROF_DATABASE: UnsupportedFile = UnsupportedFile {
    what: "a database of the first rocprof",
    remedy: "Open the CSV of the same name beside it, such as results.csv",
};
pub const ROCPROFV3_COUNTERS: UnsupportedFile = UnsupportedFile {
    what: "a list of hardware counters by rocprofv3, which has no times",
    remedy: "Open the kernel_trace.csv of `rocprofv3 --kernel-trace --output-format csv -- \
        PROGRAM`",
};
pub const ROCPROFV3_OTHER_TRACE: UnsupportedFile = UnsupportedFile {
    what: "a list of allocations or samples by rocprofv3, which has no kernels",
    remedy: "Open the kernel_trace.csv of `rocprofv3 --kernel-trace --output-format csv -- \
        PROGRAM`",
};
pub const RPD_DATABASE: UnsupportedFile = UnsupportedFile {
    what: "an rpd database of AMD's rocmProfileData",
    remedy: "Record with `rocprofv3 --kernel-trace -- PROGRAM` instead",
};

// Monitors.

const LOG_WITH_NVIDIA_SMI: &str = "Log with `nvidia-smi \
    --query-gpu=timestamp,uuid,utilization.gpu,memory.used --format=csv -l 1`";

const TRACE_AMD_GPU: &str = "Of monitors, only NVIDIA's are read. Record the kernels with \
    `rocprofv3 --kernel-trace -- PROGRAM`";

pub const NVIDIA_SMI_DUMP: UnsupportedFile = UnsupportedFile {
    what: "the output of `nvidia-smi -q`",
    remedy: LOG_WITH_NVIDIA_SMI,
};
pub const DCGM_EXPORTER: UnsupportedFile = UnsupportedFile {
    what: "what the DCGM exporter gives Prometheus",
    remedy: "Log with `dcgmi dmon -e 203,252,1002`",
};
pub const GPUSTAT: UnsupportedFile = UnsupportedFile {
    what: "the output of gpustat",
    remedy: LOG_WITH_NVIDIA_SMI,
};
pub const WANDB_RUN: UnsupportedFile = UnsupportedFile {
    what: "a file of a wandb run",
    remedy: LOG_WITH_NVIDIA_SMI,
};
pub const WANDB_METRICS: UnsupportedFile = UnsupportedFile {
    what: "an export of system metrics from wandb",
    remedy: LOG_WITH_NVIDIA_SMI,
};
pub const ROCM_SMI_LOG: UnsupportedFile = UnsupportedFile {
    what: "a log of AMD's rocm-smi",
    remedy: TRACE_AMD_GPU,
};
pub const AMD_SMI_LOG: UnsupportedFile = UnsupportedFile {
    what: "a log of AMD's amd-smi",
    remedy: TRACE_AMD_GPU,
};
pub const XPU_SMI_LOG: UnsupportedFile = UnsupportedFile {
    what: "a log of Intel's xpu-smi",
    remedy: "Of monitors, only NVIDIA's are read. Record the kernels with `torch.profiler`",
};
