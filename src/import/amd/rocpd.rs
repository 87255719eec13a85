//! The databases of rocprofv3. Each run's tables end in its GUID; the views over them are never run.

use rustc_hash::FxHashMap;

use super::copy_name;
use crate::import::Cause;
use crate::import::sqlite::{Database, Value};
use crate::import::work::{Activity, Work, amd_shape, bytes_detail, warn_if_no_kernels};
use crate::model::{Detail, EventKind, GpuInfo, ProcessInfo, SourceBuilder};
use crate::model::{SourceGpuId, SourceProcessId};

pub const KERNELS: &str = "rocpd_kernel_dispatch";

pub fn read(db: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
    builder.source.resolution = 1;
    let (suffixes, mut work) = (db.suffixes_of(KERNELS), Work::default());
    let large: Vec<_> = suffixes
        .iter()
        .flat_map(|suffix| {
            [KERNELS, "rocpd_event", "rocpd_region"].map(|table| format!("{table}{suffix}"))
        })
        .collect();
    db.expect(&large.iter().map(String::as_str).collect::<Vec<_>>());
    for suffix in suffixes {
        Run::new(db, &suffix, &mut work, builder)?.read_events(builder)?;
    }
    warn_if_no_kernels(builder, "Record with `rocprofv3 --kernel-trace`");
    Ok(())
}

struct Run<'a> {
    db: &'a Database,
    suffix: &'a str,
    strings: FxHashMap<i64, String>,
    /// Indexes into the source's lists, by the run's ids.
    gpus: FxHashMap<i64, SourceGpuId>,
    processes: FxHashMap<Option<i64>, SourceProcessId>,
}

fn json_in(value: Value) -> serde_json::Value {
    value
        .text()
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default()
}

impl<'a> Run<'a> {
    fn new(
        db: &'a Database,
        suffix: &'a str,
        work: &mut Work,
        builder: &mut SourceBuilder,
    ) -> Result<Self, Cause> {
        let mut run = Self {
            db,
            suffix,
            strings: FxHashMap::default(),
            gpus: FxHashMap::default(),
            processes: FxHashMap::default(),
        };
        db.scan(&run.table("string"), ["id", "string"], |[id, text]| {
            run.strings.extend(id.int().zip(text.text()))
        })?;
        db.scan(&run.table("info_node"), ["hostname"], |[host]| {
            builder.source.host = host.text()
        })?;
        // The same row holds the environment, which is not read.
        db.scan(
            &run.table("info_process"),
            ["id", "pid", "command"],
            |[id, pid, command]| {
                let name = command.text().and_then(|command| {
                    Some(
                        command
                            .split(' ')
                            .find(|word| !word.contains('='))?
                            .to_owned(),
                    )
                });
                run.processes.insert(
                    id.int(),
                    builder.add_process(ProcessInfo {
                        pid: pid.small(),
                        name,
                        ..ProcessInfo::default()
                    }),
                );
            },
        )?;
        // Its `uuid` is the same for every GPU of a host, so they go by host and number.
        db.scan(
            &run.table("info_agent"),
            ["id", "nid", "type", "type_index", "product_name", "extdata"],
            |[id, host, kind, index, name, more]| {
                if let Some(id) = id.int().filter(|_| kind.text().as_deref() == Some("GPU")) {
                    let sm_count = json_in(more)["cu_count"]
                        .as_u64()
                        .and_then(|units| units.try_into().ok())
                        .filter(|&units| units > 0);
                    let describe = || GpuInfo {
                        index: index.small(),
                        name: name.text(),
                        sm_count,
                        ..GpuInfo::default()
                    };
                    run.gpus.insert(
                        id,
                        work.gpu(builder, host.int().unwrap_or(0) << 16 ^ id, describe),
                    );
                }
            },
        )?;
        Ok(run)
    }

    fn table(&self, name: &str) -> String {
        format!("rocpd_{name}{}", self.suffix)
    }

    fn text(&self, id: Option<i64>) -> &str {
        id.and_then(|id| self.strings.get(&id))
            .map_or("(unnamed)", String::as_str)
    }

    fn place(
        &self,
        pid: Value,
        agents: &[Value],
        builder: &mut SourceBuilder,
    ) -> Option<(SourceProcessId, SourceGpuId)> {
        let gpu = agents
            .iter()
            .find_map(|agent| self.gpus.get(&agent.int()?))
            .copied();
        let place = self
            .processes
            .get(&pid.int())
            .copied()
            .zip(gpu.or(agents.is_empty().then_some(SourceGpuId::FIRST)));
        if place.is_none() {
            builder.warn_in_words(crate::model::WarningKind::NotDrawn, || {
                "Records of no listed process or GPU are not drawn".into()
            });
        }
        place
    }

    fn read_events(&self, builder: &mut SourceBuilder) -> Result<(), Cause> {
        let (mut symbols, mut events) = (FxHashMap::default(), FxHashMap::default());
        self.db.scan(
            &self.table("info_kernel_symbol"),
            ["id", "display_name", "kernel_name"],
            |[id, shown, mangled]| {
                symbols.extend(shown.text().or(mangled.text()).map(|name| (id.int(), name)));
            },
        )?;
        // A call and the work that it starts have the same stack id.
        self.db.scan(
            &self.table("event"),
            ["id", "stack_id", "category_id", "extdata"],
            |[id, stack, category, more]| {
                let marker = self
                    .text(category.int())
                    .starts_with("MARKER")
                    .then(|| json_in(more)["message"].as_str().map(str::to_owned));
                events.insert(id.int(), (stack.int(), marker));
            },
        )?;
        let correlation = |event: Value| events.get(&event.int())?.0;
        let columns = [
            "start",
            "end",
            "pid",
            "agent_id",
            "stream_id",
            "kernel_id",
            "event_id",
            "group_segment_size",
            "grid_size_x",
            "grid_size_y",
            "grid_size_z",
            "workgroup_size_x",
            "workgroup_size_y",
            "workgroup_size_z",
        ];
        self.db.scan(
            &self.table("kernel_dispatch"),
            columns,
            |[
                start,
                end,
                pid,
                agent,
                stream,
                kernel,
                event,
                shared,
                gx,
                gy,
                gz,
                wx,
                wy,
                wz,
            ]| {
                let Some(place) = self.place(pid, &[agent], builder) else {
                    return;
                };
                let name = symbols
                    .get(&kernel.int())
                    .map_or("(unnamed)", String::as_str);
                let detail = amd_shape(
                    [gx, gy, gz].map(Value::small),
                    [wx, wy, wz].map(Value::small),
                    shared.small(),
                );
                let kernel = Activity {
                    kind: EventKind::Kernel,
                    name,
                    detail,
                    times: start.int().zip(end.int()),
                    correlation: correlation(event),
                };
                kernel.add_on_gpu(builder, place, None, stream.int());
            },
        )?;
        let columns = [
            "start",
            "end",
            "pid",
            "dst_agent_id",
            "src_agent_id",
            "stream_id",
            "name_id",
            "size",
            "event_id",
        ];
        self.db.scan(
            &self.table("memory_copy"),
            columns,
            |[start, end, pid, to, from, stream, name, size, event]| {
                let Some(place) = self.place(pid, &[to, from], builder) else {
                    return;
                };
                let (name, detail) = (&copy_name(self.text(name.int())), bytes_detail(size.int()));
                let copy = Activity {
                    kind: EventKind::Copy,
                    name,
                    detail,
                    times: start.int().zip(end.int()),
                    correlation: correlation(event),
                };
                copy.add_on_gpu(builder, place, None, stream.int());
            },
        )?;
        self.db.scan(
            &self.table("region"),
            ["start", "end", "pid", "tid", "name_id", "event_id"],
            |[start, end, pid, thread, name, event]| {
                let Some((process, _)) = self.place(pid, &[], builder) else {
                    return;
                };
                let (marker, name) = (
                    events.get(&event.int()).and_then(|event| event.1.as_ref()),
                    self.text(name.int()),
                );
                let (kind, name) = marker.map_or((EventKind::Call, name), |message| {
                    (EventKind::Range, message.as_deref().unwrap_or(name))
                });
                let region = Activity {
                    kind,
                    name,
                    detail: Detail::None,
                    times: start.int().zip(end.int()),
                    correlation: correlation(event),
                };
                region.add_on_cpu(builder, process, thread.int());
            },
        )
    }
}
