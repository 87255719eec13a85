//! Identifies files that people take for readable ones, so that the error can say what each is and
//! what to do about it.

use std::path::Path;

use memchr::memmem;

use super::error::Cause;
use super::parse::csv_table::has_header;

/// A kind of file that cannot be opened.
#[derive(Clone, Copy)]
struct UnsupportedFile {
    /// Completes "The file is ...".
    what: &'static str,
    remedy: &'static str,
}

impl From<UnsupportedFile> for Cause {
    fn from(UnsupportedFile { what, remedy }: UnsupportedFile) -> Self {
        Self::Unsupported { what, remedy }
    }
}

const BY_FIRST_BYTES: [(&[u8], UnsupportedFile); 9] = [
    (b"version https://git-lfs", GIT_LFS_POINTER),
    (b"NVR\0", NSIGHT_COMPUTE_REPORT),
    // A file is unpacked once before it gets here, so gzip or zstd is a second layer.
    (b"\x1f\x8b", COMPRESSED_TWICE),
    (b"\x28\xb5\x2f\xfd", COMPRESSED_TWICE),
    (b"\xfd7zXZ", XZ),
    (b"BZh", BZIP2),
    (b"7z\xbc\xaf", SEVEN_ZIP),
    (b"PAR1", PARQUET),
    (b"<!DOCTYPE", WEB_PAGE),
];

const BY_NAME_ENDING: [(&str, UnsupportedFile); 2] = [
    (".qdstrm", UNFINISHED_NSYS_CAPTURE),
    (".ncu-rep", NSIGHT_COMPUTE_REPORT),
];

const BY_TEXT_WITHIN: [(&str, UnsupportedFile); 5] = [
    ("\"rocprofiler-sdk-tool\"", ROCPROFV3_JSON),
    ("ROCm System Management Interface", AMD_MONITOR_LOG),
    ("AMD-SMI", AMD_MONITOR_LOG),
    ("==============NVSMI LOG", NVIDIA_SMI_DUMP),
    ("<nvidia_smi_log>", NVIDIA_SMI_DUMP),
];

const BY_COLUMNS: [(&[&str], UnsupportedFile); 7] = [
    (&["timestamp", "deviceid"], XPU_SMI_LOG),
    (&["device", "gpuuse"], ROCM_SMI_LOG),
    (&["gpu", "xcp"], AMD_SMI_LOG),
    (&["totaltime", "name"], NSYS_SUMMARY),
    (&["type", "calls", "avg", "name"], NVPROF_SUMMARY),
    (&["calls", "totaldurationns"], ROCPROF_SUMMARY),
    (&["kind", "lane", "startns"], OWN_TABLE),
];

/// A table's header is looked for in this many bytes.
const HEADER_BYTES: usize = 4_096;

/// A protobuf has a byte that is no text within this many.
const PROTOBUF_BYTES: usize = 64;

/// Identifies the tables that a reader might otherwise take for its own.
pub fn identify_table(head: &[u8]) -> Option<Cause> {
    let top = &head[..head.len().min(HEADER_BYTES)];
    let file = first_match(&BY_COLUMNS, |columns| has_header(top, columns))?;
    Some(file.into())
}

/// Says why a file that no reader recognises cannot be opened.
pub fn identify_file(path: &Path, head: &[u8]) -> Cause {
    if let Some(file) = first_match(&BY_FIRST_BYTES, |bytes| head.starts_with(bytes)) {
        return file.into();
    }
    if head.trim_ascii().is_empty() {
        return Cause::Empty;
    }
    if is_scenario_or_lesson(head) {
        return Cause::Teaching;
    }

    let name = path.to_string_lossy();
    if let Some(file) = first_match(&BY_NAME_ENDING, |ending| name.ends_with(ending)) {
        return file.into();
    }

    let has = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    if is_protobuf(head) {
        let is_xplane = has("/device:") || has("/host:") || name.contains(".xplane.");
        let file = if is_xplane { XPLANE } else { OTHER_PROTOBUF };
        return file.into();
    }
    first_match(&BY_TEXT_WITHIN, has).map_or(Cause::Unrecognised, Cause::from)
}

fn first_match<Sign: Copy>(
    table: &[(Sign, UnsupportedFile)],
    is_present: impl Fn(Sign) -> bool,
) -> Option<UnsupportedFile> {
    let (_, file) = table.iter().find(|(sign, _)| is_present(*sign))?;
    Some(*file)
}

fn is_scenario_or_lesson(head: &[u8]) -> bool {
    head.split(|&byte| byte == b'\n')
        .any(|line| matches!(line.trim_ascii(), b"[[process]]" | b"[[step]]"))
}

/// The protobufs of Perfetto and XPlane are both a list in field 1, which makes their first byte a
/// line feed.
fn is_protobuf(head: &[u8]) -> bool {
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    head.starts_with(b"\n") && head.iter().take(PROTOBUF_BYTES).any(is_binary)
}

const ONLY_NVIDIA_MONITORS: &str = "Of monitors, only NVIDIA's are read";

const GIT_LFS_POINTER: UnsupportedFile = UnsupportedFile {
    what: "a Git LFS pointer, not the file itself",
    remedy: "Fetch the file with `git lfs pull`",
};
const WEB_PAGE: UnsupportedFile = UnsupportedFile {
    what: "a web page, not the file that it offers",
    remedy: "Download the raw file",
};
const COMPRESSED_TWICE: UnsupportedFile = UnsupportedFile {
    what: "compressed twice",
    remedy: "Unpack it with `gunzip` or `zstd -d`",
};
const XZ: UnsupportedFile = UnsupportedFile {
    what: "compressed with xz",
    remedy: "Unpack it with `unxz`",
};
const BZIP2: UnsupportedFile = UnsupportedFile {
    what: "compressed with bzip2",
    remedy: "Unpack it with `bunzip2`",
};
const SEVEN_ZIP: UnsupportedFile = UnsupportedFile {
    what: "a 7-Zip archive",
    remedy: "Unpack it and open the folder",
};
const PARQUET: UnsupportedFile = UnsupportedFile {
    what: "a Parquet table",
    remedy: "Open the trace that it was made from",
};
const OWN_TABLE: UnsupportedFile = UnsupportedFile {
    what: "a table that gpulanes exported",
    remedy: "Open the trace that it was made from, or export to .gpulanes or .json",
};
const NSIGHT_COMPUTE_REPORT: UnsupportedFile = UnsupportedFile {
    what: "an Nsight Compute report, which has no timeline",
    remedy: "Record with `nsys profile` instead",
};
const UNFINISHED_NSYS_CAPTURE: UnsupportedFile = UnsupportedFile {
    what: "an unfinished Nsight Systems capture",
    remedy: "Make a report of it with `QdstrmImporter`, of the version that recorded it",
};
const NSYS_SUMMARY: UnsupportedFile = UnsupportedFile {
    what: "a summary of `nsys stats`, which has no timeline",
    remedy: "Use `--report cuda_gpu_trace`, or open the report itself",
};
const NVPROF_SUMMARY: UnsupportedFile = UnsupportedFile {
    what: "a summary of nvprof, which has no timeline",
    remedy: "Use `--print-gpu-trace`",
};
const ROCPROF_SUMMARY: UnsupportedFile = UnsupportedFile {
    what: "a summary of rocprof, which has no timeline",
    remedy: "Open the file with its kernels",
};
const ROCPROFV3_JSON: UnsupportedFile = UnsupportedFile {
    what: "the JSON of rocprofv3",
    remedy: "Record with `--output-format rocpd` or `csv`",
};
const XPLANE: UnsupportedFile = UnsupportedFile {
    what: "an XPlane profile of TensorFlow or JAX",
    remedy: "Open the trace.json.gz beside it",
};
const OTHER_PROTOBUF: UnsupportedFile = UnsupportedFile {
    what: "a protobuf, likely a Perfetto trace",
    remedy: "Convert it to Chrome JSON, as Perfetto's `traceconv json` does",
};
const NVIDIA_SMI_DUMP: UnsupportedFile = UnsupportedFile {
    what: "the output of `nvidia-smi -q`",
    remedy: "Use `--query-gpu` with `--format=csv`",
};
const XPU_SMI_LOG: UnsupportedFile = UnsupportedFile {
    what: "a log of Intel's xpu-smi",
    remedy: ONLY_NVIDIA_MONITORS,
};
const ROCM_SMI_LOG: UnsupportedFile = UnsupportedFile {
    what: "a log of AMD's rocm-smi",
    remedy: ONLY_NVIDIA_MONITORS,
};
const AMD_SMI_LOG: UnsupportedFile = UnsupportedFile {
    what: "a log of AMD's amd-smi",
    remedy: ONLY_NVIDIA_MONITORS,
};
const AMD_MONITOR_LOG: UnsupportedFile = UnsupportedFile {
    what: "a log of AMD's monitor",
    remedy: ONLY_NVIDIA_MONITORS,
};
