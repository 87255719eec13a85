//! Pasted replies of `nvidia-cuda-mps-control`. A bare number means something only after the command that asked for it.

use std::sync::LazyLock;

use regex::Regex;

use super::log::{Log, Reading};
use super::processes::{Role, Sighting};
use crate::import::lines::{first_lines, for_each_line};
use crate::import::stamp::pattern;
use crate::import::{Cause, Format, Input};
use crate::model::{GpuInfo, PartitionId, SECOND, SmPartition, SourceBuilder, Span, parse_cap};

pub const FORMAT: Format = Format {
    key: "mps-replies",
    recognise,
    read,
};

static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(get_server_list|get_client_list|get_active_thread_percentage|get_default_active_thread_percentage)\b\s*([0-9]*)",
    )
});
static HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^PID\s+ID\s+SERVER\s+DEVICE\b|^GPU\s+Partition\s+free"));

fn recognise(head: &[u8]) -> bool {
    let lines = first_lines(head);
    let is_answered =
        |pair: &[String]| COMMAND.is_match(&pair[0]) && pair[1].parse::<f64>().is_ok();
    lines.iter().any(|line| HEADING.is_match(line)) || lines.windows(2).any(is_answered)
}

#[derive(Default)]
struct Replies {
    /// The last one, with its argument.
    command: (String, Option<u32>),
    /// Each with the start of its GPU's UUID, where the reply has it.
    processes: Vec<(Option<String>, Sighting)>,
    partitions: Vec<(String, String, u32)>,
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let mut replies = Replies::default();
    for_each_line(input, builder, |line, builder| {
        if replies.add(line.text.trim()).is_none() {
            line.skip(builder);
        }
        Ok(())
    })?;
    let Replies {
        mut processes,
        partitions,
        ..
    } = replies;
    let server_of = |process: &Sighting| {
        if let Role::Client(server) = process.role {
            server
        } else {
            Some(process.pid)
        }
    };
    let mut homes = rustc_hash::FxHashMap::default();
    homes.extend(
        processes
            .iter()
            .filter_map(|(gpu, process)| Some((server_of(process), gpu.clone()?))),
    );
    // One snapshot names each once, and the fullest word counts.
    processes.sort_by_key(|(gpu, process)| {
        (
            process.pid,
            gpu.is_none(),
            process.role == Role::Server { cap: None },
        )
    });
    processes.dedup_by(|later, first| {
        later.1.pid == first.1.pid && (later.0.is_none() || later.0 == first.0)
    });
    let mut log = Log::default();
    let only_partitioned = partitions
        .first()
        .map(|first| first.0.clone())
        .filter(|gpu| partitions.iter().all(|other| other.0 == *gpu));
    let listed = processes.into_iter().map(|(gpu, process)| {
        (
            gpu.or_else(|| homes.get(&server_of(&process)).cloned())
                .or(only_partitioned.clone()),
            Some(process),
        )
    });
    let mut partitioned: Vec<_> = partitions
        .iter()
        .map(|partition| (Some(partition.0.clone()), None))
        .collect();
    partitioned.dedup();
    for (uuid_start, process) in listed.chain(partitioned) {
        log.add(Reading {
            gpu: GpuInfo {
                uuid_start,
                ..GpuInfo::default()
            },
            process,
            ..Reading::default()
        })?;
    }
    log.finish(builder)?;
    for (key, (uuid, id, sm_count)) in partitions.into_iter().enumerate() {
        let gpu = builder
            .source
            .gpus
            .position(|gpu| gpu.uuid_start.as_ref() == Some(&uuid));
        builder.source.observed.partitions.extend(gpu.map(|gpu| {
            (
                PartitionId::new(key),
                SmPartition {
                    gpu,
                    id,
                    name: None,
                    sm_count,
                    span: Span::new(0, SECOND),
                },
            )
        }));
        builder.note_time(SECOND);
    }
    Ok(())
}

impl Replies {
    fn add(&mut self, line: &str) -> Option<()> {
        // Replies shorten a UUID to different lengths, and eight digits tell the GPUs of a host apart.
        let uuid_start =
            |device: &str| Some(device.strip_prefix("GPU-")?.get(..8)?.to_ascii_lowercase());
        let with_role = |pid, name, role| {
            Some(Sighting {
                role,
                ..Sighting::listed(pid, name, "")?
            })
        };
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            _ if let Some(command) = COMMAND.captures(line) => {
                self.command = (command[1].into(), command[2].parse().ok())
            }
            _ if HEADING.is_match(line)
                || line.starts_with("chunks")
                || line.contains("nvidia-cuda-mps-control") =>
            {
                self.command.0.clear()
            }
            [pid, _, server, device, _, ref command @ ..] if device.starts_with("GPU-") => {
                let client = with_role(
                    pid,
                    command.first().copied(),
                    Role::Client(Some(server.parse().ok()?)),
                )?;
                self.processes.push((uuid_start(device), client));
            }
            [device, "-", ..] if device.starts_with("GPU-") => {}
            [device, id, _, _, _, sms, ..] => {
                self.partitions
                    .push((uuid_start(device)?, id.into(), sms.parse().ok()?))
            }
            [value] => self
                .processes
                .extend(match (self.command.0.as_str(), self.command.1) {
                    ("get_server_list", _) => {
                        Some((None, with_role(value, None, Role::Server { cap: None })?))
                    }
                    ("get_client_list", server @ Some(_)) => {
                        Some((None, with_role(value, None, Role::Client(server))?))
                    }
                    ("get_active_thread_percentage", Some(pid)) => Some((
                        None,
                        Sighting {
                            pid,
                            role: Role::Server {
                                cap: Some(parse_cap(value).ok()?),
                            },
                            ..Sighting::default()
                        },
                    )),
                    // It holds only for servers yet to start.
                    ("get_default_active_thread_percentage", _) => None,
                    _ => return None,
                }),
            _ => return None,
        }
        Some(())
    }
}
