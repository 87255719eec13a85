//! Files that people take for readable ones, named as what they are.

use std::path::Path;

use memchr::memmem::find;

use super::Cause;
use super::csv_trace::has_header;

const ASK_FOR_JSON: &str = "Convert it to Chrome JSON, as Perfetto's `traceconv json` does";
const OTHER_VENDOR: &str = "Of monitors, only NVIDIA's are read";

/// By their first bytes.
const MAGICS: [(&[u8], &str, &str); 9] = [
    (
        b"version https://git-lfs",
        "a Git LFS pointer, not the file itself",
        "Fetch the file with `git lfs pull`",
    ),
    (
        b"NVR\0",
        "an Nsight Compute report, which has no timeline",
        "Record with `nsys profile` instead",
    ),
    (
        b"\x1f\x8b",
        "compressed twice",
        "Unpack it with `gunzip` or `zstd -d`",
    ),
    (
        b"\x28\xb5\x2f\xfd",
        "compressed twice",
        "Unpack it with `gunzip` or `zstd -d`",
    ),
    (b"\xfd7zXZ", "compressed with xz", "Unpack it with `unxz`"),
    (b"BZh", "compressed with bzip2", "Unpack it with `bunzip2`"),
    (
        b"7z\xbc\xaf",
        "a 7-Zip archive",
        "Unpack it and open the folder",
    ),
    (
        b"PAR1",
        "a Parquet table",
        "Open the trace that it was made from",
    ),
    (
        b"<!DOCTYPE",
        "a web page, not the file that it offers",
        "Download the raw file",
    ),
];

/// By the columns of their header.
const TABLES: [(&[&str], &str, &str); 7] = [
    (
        &["timestamp", "deviceid"],
        "a log of Intel's xpu-smi",
        OTHER_VENDOR,
    ),
    (
        &["device", "gpuuse"],
        "a log of AMD's rocm-smi",
        OTHER_VENDOR,
    ),
    (&["gpu", "xcp"], "a log of AMD's amd-smi", OTHER_VENDOR),
    (
        &["totaltime", "name"],
        "a summary of `nsys stats`, which has no timeline",
        "Use `--report cuda_gpu_trace`, or open the report itself",
    ),
    (
        &["type", "calls", "avg", "name"],
        "a summary of nvprof, which has no timeline",
        "Use `--print-gpu-trace`",
    ),
    (
        &["calls", "totaldurationns"],
        "a summary of rocprof, which has no timeline",
        "Open the file with its kernels",
    ),
    (
        &["kind", "lane", "startns"],
        "a table that gpulanes exported",
        "Open the trace that it was made from, or export to .gpulanes or .json",
    ),
];

/// Those that a reader might otherwise take for its own.
pub fn name_table(head: &[u8]) -> Option<Cause> {
    let top = &head[..head.len().min(4_096)];
    TABLES
        .iter()
        .find(|(columns, ..)| has_header(top, columns))
        .map(|&(_, what, remedy)| Cause::Unsupported { what, remedy })
}

/// For a file that no reader knows.
pub fn name_file(path: &Path, head: &[u8]) -> Cause {
    let (name, has) = (path.to_string_lossy(), |text: &str| {
        find(head, text.as_bytes()).is_some()
    });
    // Both protobufs are a list in field 1, which makes their first byte a line feed.
    let is_protobuf = head.starts_with(b"\n")
        && head
            .iter()
            .take(64)
            .any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    let (what, remedy) = match MAGICS.iter().find(|(magic, ..)| head.starts_with(magic)) {
        Some(&(_, what, remedy)) => (what, remedy),
        None if head.trim_ascii().is_empty() => return Cause::Empty,
        None if head
            .split(|&byte| byte == b'\n')
            .any(|line| [&b"[[process]]"[..], b"[[step]]"].contains(&line.trim_ascii())) =>
        {
            return Cause::Teaching;
        }
        None if name.ends_with(".qdstrm") => (
            "an unfinished Nsight Systems capture",
            "Make a report of it with `QdstrmImporter`, of the version that recorded it",
        ),
        None if name.ends_with(".ncu-rep") => (MAGICS[1].1, MAGICS[1].2),
        None if is_protobuf && (has("/device:") || has("/host:") || name.contains(".xplane.")) => (
            "an XPlane profile of TensorFlow or JAX",
            "Open the trace.json.gz beside it",
        ),
        None if is_protobuf => ("a protobuf, likely a Perfetto trace", ASK_FOR_JSON),
        None if has("\"rocprofiler-sdk-tool\"") => (
            "the JSON of rocprofv3",
            "Record with `--output-format rocpd` or `csv`",
        ),
        None if has("ROCm System Management Interface") || has("AMD-SMI") => {
            ("a log of AMD's monitor", OTHER_VENDOR)
        }
        None if has("==============NVSMI LOG") || has("<nvidia_smi_log>") => (
            "the output of `nvidia-smi -q`",
            "Use `--query-gpu` with `--format=csv`",
        ),
        None => return Cause::Unrecognised,
    };
    Cause::Unsupported { what, remedy }
}
