//! Writes generated kernels as a JSON trace of the PyTorch profiler.
//!
//! A call, its kernel and the two ends of the flow between them have the keys and the line breaks
//! that PyTorch gives them.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use gpulanes::internal::BulkKernel;

use crate::generator::{Workload, kernel_names};

const PID: i64 = 1_000;

const OPENING: &str = r#"{
  "deviceProperties": [{"id": 0, "name": "Synthetic GPU", "computeMajor": 8, "computeMinor": 0, "numSms": 108}],
  "traceEvents": ["#;

const CLOSING: &str = r#"
  {"name": "process_name", "ph": "M", "pid": 1000, "args": {"name": "python"}}
  ]
}
"#;

/// A call or a kernel.
struct TraceEvent<'a> {
    category: &'a str,
    name: &'a str,
    pid: i64,
    tid: i64,
    start_and_end: [i64; 2],
    correlation: u32,
    /// The JSON members of `args` that follow the correlation.
    arguments: &'a str,
    /// The JSON members that say which end of the flow is at this event.
    flow_phase: &'a str,
}

pub fn write(path: &Path, workload: Workload) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    let names = kernel_names();

    out.write_all(OPENING.as_bytes())?;
    for kernel in workload.kernels() {
        write_call(&mut out, &kernel)?;
        write_kernel(&mut out, &kernel, &names[kernel.name])?;
    }
    out.write_all(CLOSING.as_bytes())?;
    out.flush()
}

fn write_call(out: &mut impl Write, kernel: &BulkKernel) -> io::Result<()> {
    let event = TraceEvent {
        category: "cuda_runtime",
        name: "cudaLaunchKernel",
        pid: PID,
        tid: PID,
        start_and_end: kernel.call,
        correlation: kernel.correlation,
        arguments: r#""cbid": 211"#,
        flow_phase: r#""ph": "s""#,
    };
    write_event_and_flow(out, &event)
}

fn write_kernel(out: &mut impl Write, kernel: &BulkKernel, name: &str) -> io::Result<()> {
    let BulkKernel { stream, blocks, .. } = *kernel;
    let arguments = format!(
        r#""queued": 0, "device": 0, "context": 1,
      "stream": {stream},
      "registers per thread": 32,
      "shared memory": 4096,
      "grid": [{blocks}, 1, 1],
      "block": [256, 1, 1]"#
    );

    let event = TraceEvent {
        category: "kernel",
        name,
        pid: 0,
        tid: stream,
        start_and_end: kernel.run,
        correlation: kernel.correlation,
        arguments: &arguments,
        flow_phase: r#""ph": "f", "bp": "e""#,
    };
    write_event_and_flow(out, &event)
}

fn write_event_and_flow(out: &mut impl Write, event: &TraceEvent<'_>) -> io::Result<()> {
    let TraceEvent {
        category,
        name,
        pid,
        tid,
        start_and_end: [start, end],
        correlation,
        arguments,
        flow_phase,
    } = *event;
    let timestamp = microseconds(start);
    let duration = microseconds(end - start);

    write!(
        out,
        r#"
  {{
    "ph": "X", "cat": "{category}", "name": "{name}", "pid": {pid}, "tid": {tid},
    "ts": {timestamp}, "dur": {duration},
    "args": {{
      "External id": {correlation}, "correlation": {correlation}, {arguments}
    }}
  }},
  {{
    {flow_phase}, "id": {correlation}, "pid": {pid}, "tid": {tid},
    "ts": {timestamp},
    "cat": "ac2g", "name": "ac2g"
  }},"#
    )
}

fn microseconds(nanoseconds: i64) -> String {
    format!("{}.{:03}", nanoseconds / 1_000, nanoseconds % 1_000)
}
