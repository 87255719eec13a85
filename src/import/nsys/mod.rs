//! Nsight Systems SQLite exports. Tables and columns are probed, since the version number predicts neither.

mod clues;
mod cpu_events;
mod devices;
mod gpu_events;
mod metrics;
mod switches;

use jiff::civil::DateTime;
use rustc_hash::FxHashMap;

use super::Cause;
use super::sqlite::{Database, Value};
use super::work::warn_if_no_kernels;
use crate::model::{Clock, MINUTE, NameId, Ns, ProcessInfo, SourceBuilder, Span, TrackKind};
use devices::Devices;

struct Reader<'a> {
    db: &'a Database,
    builder: &'a mut SourceBuilder,
    devices: Devices,
    /// The file's strings include whole environments, so only those that events use leave this map.
    strings: FxHashMap<i64, String>,
    names: FxHashMap<i64, NameId>,
    /// By the bits of a global id above the thread's.
    processes: FxHashMap<i64, usize>,
}

pub fn read(db: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
    read_clock(db, builder)?;
    let mut strings = FxHashMap::default();
    db.scan("StringIds", ["id", "value"], |[id, value]| strings.extend(id.int().zip(value.text())))?;
    let devices = Devices::read(db, builder)?;
    let mut reader =
        Reader { db, builder, devices, strings, names: FxHashMap::default(), processes: FxHashMap::default() };
    db.expect(&[
        gpu_events::KERNELS,
        gpu_events::COPIES,
        cpu_events::CALLS,
        cpu_events::NVTX,
        metrics::SAMPLES,
        switches::SWITCHES,
    ]);
    reader.read_gpu_events()?;
    reader.read_cpu_events()?;
    reader.read_metrics()?;
    reader.read_switches()?;
    reader.describe_streams()?;
    reader.describe_processes()?;
    builder.source.mps_clues = clues::read(db)?;
    warn_if_no_kernels(builder, "Record with `nsys profile --trace cuda`");
    Ok(())
}

fn read_clock(db: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let source = &mut builder.source;
    (source.resolution, source.counts_from_start) = (1, true);
    db.scan("TARGET_INFO_SESSION_START_TIME", ["utcEpochNs", "utcTime", "localTime"], |[anchor, utc, local]| {
        source.clock =
            anchor.int().filter(|&anchor| anchor > 0).map_or(Clock::Unanchored, |anchor| Clock::Utc { anchor });
        let civil = |value: Value| value.text()?.parse::<DateTime>().ok();
        let minutes = civil(local).zip(civil(utc)).map(|(local, utc)| local.duration_since(utc).as_mins());
        source.utc_offset = minutes.filter(|minutes| minutes.abs() <= 14 * 60).map(|minutes| minutes * MINUTE);
    })?;
    db.scan("TARGET_INFO_SYSTEM_ENV", ["name", "value"], |[name, value]| {
        if name.text().as_deref() == Some("Hostname") {
            source.host = value.text();
        }
    })
}

fn pid_of(global_id: i64) -> u32 {
    (global_id >> 24 & 0xFF_FFFF) as u32
}

fn thread_of(global_id: i64) -> i64 {
    global_id & 0xFF_FFFF
}

impl Reader<'_> {
    fn name(&mut self, id: Option<i64>, is_kernel: bool) -> NameId {
        let (id, names) = (id.unwrap_or(-1), &mut self.builder.source.names);
        *self.names.entry(id).or_insert_with(|| match self.strings.get(&id) {
            Some(name) if is_kernel => names.intern_kernel(name),
            Some(name) => names.intern(without_api_version(name)),
            None => names.intern("(unnamed)"),
        })
    }

    fn process(&mut self, global_id: Option<i64>) -> usize {
        *self.processes.entry(global_id.map_or(-1, |id| id >> 24)).or_insert_with(|| {
            self.builder.add_process(ProcessInfo {
                pid: global_id.map(pid_of),
                is_mixed: global_id.is_none(),
                ..ProcessInfo::default()
            })
        })
    }

    /// CUPTI writes zeros where it could not time a record.
    fn span(&mut self, start: Value, end: Value) -> Option<Span> {
        let times: Option<(Ns, Ns)> = start.int().zip(end.int()).filter(|&times| times != (0, 0));
        if times.is_none() {
            self.builder.count_untimed(1);
        }
        times.map(|(start, end)| Span::new(start, end))
    }

    fn describe_processes(&mut self) -> Result<(), Cause> {
        let (known, processes) = (&self.processes, &mut self.builder.source.processes);
        let index_of = |global_id: Value| known.get(&(global_id.int()? >> 24)).copied();
        // Old exports have no process table, but a main thread bears its process's name.
        self.db.scan("ThreadNames", ["globalTid", "nameId"], |[thread, name]| {
            if let Some(process) =
                index_of(thread).filter(|_| thread.int().is_some_and(|id| thread_of(id) == i64::from(pid_of(id))))
            {
                processes[process].name = name.int().and_then(|id| self.strings.get(&id).cloned());
            }
        })?;
        self.db.scan("PROCESSES", ["globalPid", "name"], |[id, name]| {
            // The launched process may be listed as it was before it became the program.
            if let Some((process, name)) = index_of(id).zip(name.text().filter(|name| name != "nsys-launcher")) {
                processes[process].name = Some(name);
            }
        })?;
        self.db.scan("MPI_RANKS", ["globalTid", "rank"], |[thread, rank]| {
            if let Some(process) = index_of(thread) {
                processes[process].rank = rank.small();
            }
        })
    }

    fn describe_streams(&mut self) -> Result<(), Cause> {
        let (mut priorities, mut green_sms) = (FxHashMap::default(), FxHashMap::default());
        self.db.scan("TARGET_INFO_CUDA_STREAM", ["processId", "streamId", "priority"], |[pid, stream, priority]| {
            // Negative priorities are stored as unsigned 32-bit numbers.
            priorities.extend(priority.int().map(|priority| ((pid.small(), stream.int()), priority as i32)));
        })?;
        let columns = ["processId", "contextId", "isGreenContext", "numMultiprocessors"];
        self.db.scan("TARGET_INFO_CUDA_CONTEXT_INFO", columns, |[pid, context, is_green, sms]| {
            if is_green.int().is_some_and(|flag| flag != 0) {
                green_sms.extend(sms.small().filter(|&sms| sms > 0).map(|sms| ((pid.small(), context.int()), sms)));
            }
        })?;
        let source = &mut self.builder.source;
        for track in &mut source.tracks {
            if let (TrackKind::Work(stream), Some(process)) = (track.key.kind, track.key.process) {
                let pid = source.processes[process].pid;
                track.priority = priorities.get(&(pid, Some(stream.id))).copied();
                track.green_sms = green_sms.get(&(pid, stream.green_context.or(Some(stream.context)))).copied();
            }
        }
        Ok(())
    }
}

/// `cudaLaunchKernel_v7000` is how CUPTI spells `cudaLaunchKernel`.
fn without_api_version(name: &str) -> &str {
    match name.rsplit_once("_v") {
        Some((call, version)) if name.starts_with("cuda") && version.len() >= 4 && version.parse::<u32>().is_ok() => {
            call
        }
        _ => name,
    }
}
