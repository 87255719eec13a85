//! The MPS daemon's control.log and its servers' server.log, apart or mixed into other output.
//!
//! Lines are known by their shape, never by keyword: healthy runs log "failed" and "credentials" too.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::lines::for_each_line;
use super::stamp::{self, DateOrder, pattern};
use super::{Cause, Format, Input};
use crate::model::{
    Clock, GpuInfo, MILLISECOND, MpsEvent, MpsRecord, MpsRole, SourceBuilder, WarningKind,
    normalize_uuid,
};

pub const FORMAT: Format = Format {
    key: "mps-log",
    recognise: |head| LINE.is_match(&String::from_utf8_lossy(head)),
    read,
};

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\[([0-9][-0-9/.]+[ T][0-9:.,]+)\s+(Control|Server|Other|Legacy Server)\s+([0-9]+)\]\s*(.*)",
    )
});

#[derive(Clone, Copy)]
enum Shape {
    Start,
    DaemonStart,
    DaemonExit,
    NewClient,
    Spawn,
    Ready,
    ServerExit,
    DefaultCap,
    CapOfServer,
    OwnCap,
    OwnExit,
    GpuByIndex,
    GpuByUuid,
    Connected,
    Left,
    ContextCount,
    Fault,
    Routine,
}

/// The first match counts. `<N>` stands for a whole number and `<P>` for a percentage, both captured.
const SHAPES: [(&str, Shape); 21] = [
    (r"^Start(?:up)?$", Shape::Start),
    (r"^Starting control daemon", Shape::DaemonStart),
    (r"^Exit with status", Shape::DaemonExit),
    (r"^NEW CLIENT <N> from user <N>:(.*)", Shape::NewClient),
    (r"^Starting new server <N> for user <N>", Shape::Spawn),
    (r"^NEW SERVER <N>: Ready", Shape::Ready),
    (
        r"^Server <N> exited with status (-?[0-9]+)",
        Shape::ServerExit,
    ),
    (
        r"^Cmd: ?set_default_active_thread_percentage <P>",
        Shape::DefaultCap,
    ),
    (
        r"^Cmd: ?set_active_thread_percentage <N> <P>",
        Shape::CapOfServer,
    ),
    (
        r"(?i)^active ?Threads ?Percentage set to <P>",
        Shape::OwnCap,
    ),
    (r"^Exit(?:ing)?$", Shape::OwnExit),
    (
        r"Creating server context on device <N>(?: \((.*)\))?",
        Shape::GpuByIndex,
    ),
    (r"Device (.*) \(uuid (.*)\) is associated", Shape::GpuByUuid),
    (r"^New client <N> connected", Shape::Connected),
    (
        r"^Client \{PID: <N>, Context ID: [0-9]+\} connected",
        Shape::Connected,
    ),
    (
        r"^Status of client \{<N>, [0-9]+\} is ACTIVE",
        Shape::Connected,
    ),
    (
        r"Client (?:process )?<N> disconnected|Client process disconnected",
        Shape::Left,
    ),
    (
        r"Number of active client contexts is <N>",
        Shape::ContextCount,
    ),
    (
        concat!(
            r"encountered a fatal|^Failed to start|^MPS server failed to start|^Forcefully terminating|will be torn down",
            r"|devices will be reset|(?i:maximum number of clients)",
        ),
        Shape::Fault,
    ),
    (
        concat!(
            r"^(?:Accepting connection|User did not send valid credentials|NEW UI|UI closed|Cmd:|Removed Shm file",
            r"|To connect CUDA applications|CUDA MPS |Try shutting down server|Server [0-9]+ has [0-9]+ active worker",
            r"|[0-9.]+[GM]?$|Receive command failed|Server failed to rec|Server has |Waiting for current clients",
            r"|Initializing server|Created (?:named|anonymous)|Display Driver version|Device pinned memory limit",
            r"|(?:Server|Client) Priority set|Priority level of client|Status of client|Client \{.*\} exit|MPS Server is started)",
        ),
        Shape::Routine,
    ),
    // The pid in a "new client request" is that of an earlier client, or nonsense.
    (
        r"(?i)received new client request|worker created|creating worker thread|connecting to control daemon",
        Shape::Routine,
    ),
];

static PATTERNS: LazyLock<Vec<(Regex, Shape)>> = LazyLock::new(|| {
    let expand = |text: &str| {
        pattern(
            &text
                .replace("<N>", "([0-9]+)")
                .replace("<P>", r"([0-9]+(?:\.[0-9]+)?)"),
        )
    };
    SHAPES
        .iter()
        .map(|&(text, shape)| (expand(text), shape))
        .collect()
});

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    builder.source.clock = Clock::Local;
    builder.source.resolution = MILLISECOND;
    let mut command = String::new();
    for_each_line(input, builder, |line, builder| {
        let parts = LINE.captures(line.text);
        let stamp = parts
            .as_ref()
            .and_then(|parts| stamp::parse(&parts[1], DateOrder::DayFirst));
        let (Some(parts), Some(stamp)) = (parts, stamp) else {
            builder.warn_in_words(WarningKind::NotDrawn, || {
                format!("Line {} is not an MPS log line and is skipped", line.number)
            });
            return Ok(());
        };
        let message = parts[4].split_whitespace().collect::<Vec<_>>().join(" ");
        let role = if &parts[2] == "Control" {
            MpsRole::Control
        } else {
            MpsRole::Server
        };
        let writer = parts[3].parse().ok().filter(|_| role == MpsRole::Server);
        if !builder.note_time(stamp.time) {
            return Ok(());
        }
        if role == MpsRole::Control {
            if let Some((server, event)) = reply(&command, &message).filter(|_| line.is_terminated)
            {
                builder.source.mps_records.push(MpsRecord {
                    time: stamp.time,
                    role,
                    server,
                    event,
                });
                return Ok(());
            }
            command = message
                .strip_prefix("Cmd:")
                .unwrap_or_default()
                .trim()
                .to_owned();
        }
        let matched = PATTERNS
            .iter()
            .find_map(|(pattern, shape)| Some((pattern.captures(&message)?, *shape)));
        let Some((found, shape)) = matched else {
            builder.warn_in_words(WarningKind::UnknownLine, || {
                format!(
                    "Line {} has a wording that is not known and is skipped",
                    line.number
                )
            });
            return Ok(());
        };
        let sounds_bad = ["credentials", "failed"]
            .iter()
            .any(|word| message.contains(word));
        builder.source.mps_clues.alarming_lines +=
            usize::from(sounds_bad && matches!(shape, Shape::Routine));
        if !line.is_terminated && ends_in_its_number(shape, &found, &message) {
            builder.warn_in_words(WarningKind::Truncated, || {
                format!(
                    "Line {} may be cut off inside a number and is skipped",
                    line.number
                )
            });
            return Ok(());
        }
        for (subject, event) in events_of(shape, &found, role, &message, builder) {
            if let MpsEvent::Fault(text) = &event {
                builder.warn_in_words(WarningKind::MpsFault, || {
                    format!("Line {} reports a fault: {text}", line.number)
                });
            }
            builder.source.mps_records.push(MpsRecord {
                time: stamp.time,
                role,
                server: subject.or(writer),
                event,
            });
        }
        Ok(())
    })?;
    join_gpu_descriptions(builder);
    Ok(())
}

/// A bare number is a pid or a percentage, by the command before it.
fn reply(command: &str, message: &str) -> Option<(Option<u32>, MpsEvent)> {
    let cap = || {
        message
            .parse()
            .ok()
            .filter(|&cap| cap > 0.0 && cap <= 100.0)
    };
    match command.split_once(' ').unwrap_or((command, "")) {
        ("get_server_list", _) => Some((Some(message.parse().ok()?), MpsEvent::ServerSeen)),
        ("get_default_active_thread_percentage", _) => Some((None, MpsEvent::DefaultCap(cap()?))),
        ("get_active_thread_percentage", server) => {
            Some((Some(server.parse().ok()?), MpsEvent::ServerCap(cap()?)))
        }
        _ => None,
    }
}

/// A cap of 50 cut after its first digit would read as 5.
fn ends_in_its_number(shape: Shape, found: &Captures, message: &str) -> bool {
    matches!(
        shape,
        Shape::DefaultCap | Shape::CapOfServer | Shape::OwnCap
    ) && found
        .iter()
        .flatten()
        .last()
        .is_some_and(|cap| cap.end() == message.len() && !cap.as_str().contains('.'))
}

/// What a line says, each with the server that its text names.
fn events_of(
    shape: Shape,
    found: &Captures,
    role: MpsRole,
    message: &str,
    builder: &mut SourceBuilder,
) -> Vec<(Option<u32>, MpsEvent)> {
    let text = |group: usize| found.get(group).map(|part| part.as_str());
    let number = |group: usize| text(group)?.parse::<u32>().ok();
    let user = |group: usize| text(group)?.parse::<u64>().ok();
    let pid = |group: usize| number(group).filter(|&pid| pid > 0);
    let percent = |group: usize| {
        text(group)?
            .parse::<f64>()
            .ok()
            .filter(|&cap| cap > 0.0)
            .map(|cap| cap.min(100.0))
    };
    let own = |event: Option<MpsEvent>| event.into_iter().map(|event| (None, event)).collect();
    let fault = || MpsEvent::Fault(message.to_owned());
    match shape {
        Shape::Start if role == MpsRole::Server => own(Some(MpsEvent::ServerStarted)),
        Shape::Start | Shape::DaemonStart => own(Some(MpsEvent::DaemonStarted)),
        Shape::DaemonExit => own(Some(MpsEvent::DaemonExited)),
        Shape::NewClient => own(Some(MpsEvent::ClientArrived {
            pid: pid(1),
            user: user(2),
            is_waiting: !found[3].contains("already exists"),
        })),
        Shape::Connected => own(Some(MpsEvent::ClientArrived {
            pid: pid(1),
            user: None,
            is_waiting: false,
        })),
        Shape::Spawn => [MpsEvent::ServerStarted]
            .into_iter()
            .chain(user(2).map(|user| MpsEvent::ServerSpawnedFor { user }))
            .map(|event| (pid(1), event))
            .collect(),
        Shape::Ready => vec![(pid(1), MpsEvent::ServerReady)],
        Shape::ServerExit => (&found[2] != "0")
            .then(fault)
            .into_iter()
            .chain([MpsEvent::ServerExited])
            .map(|event| (pid(1), event))
            .collect(),
        Shape::DefaultCap => own(percent(1).map(MpsEvent::DefaultCap)),
        Shape::CapOfServer => percent(2)
            .into_iter()
            .map(|cap| (pid(1), MpsEvent::ServerCap(cap)))
            .collect(),
        Shape::OwnCap => own(percent(1).map(MpsEvent::ServerCap)),
        Shape::OwnExit => own(Some(if role == MpsRole::Server {
            MpsEvent::ServerExited
        } else {
            MpsEvent::DaemonExited
        })),
        Shape::GpuByIndex => own(Some(serves(
            GpuInfo {
                index: number(1),
                name: text(2).map(str::to_owned),
                ..GpuInfo::default()
            },
            builder,
        ))),
        Shape::GpuByUuid => {
            let gpu = GpuInfo {
                name: text(1).map(str::to_owned),
                uuid: normalize_uuid(&found[2]),
                ..GpuInfo::default()
            };
            vec![
                (None, serves(gpu, builder)),
                (None, MpsEvent::ContextOpened),
            ]
        }
        Shape::Left => own(Some(MpsEvent::ClientLeft(pid(1)))),
        Shape::ContextCount => own(number(1).map(MpsEvent::ContextCount)),
        Shape::Fault => own(Some(fault())),
        Shape::Routine => own((role == MpsRole::Server).then_some(MpsEvent::ServerSeen)),
    }
}

fn serves(gpu: GpuInfo, builder: &mut SourceBuilder) -> MpsEvent {
    let known = builder.source.gpus.position(|known| *known == gpu);
    MpsEvent::ServesGpu(known.unwrap_or_else(|| builder.add_gpu(gpu)))
}

/// One line numbers a GPU and another gives its UUID, with nothing to pair them unless there is one of each.
/// Otherwise the UUIDs stand alone, since a numbered GPU may be any of them.
fn join_gpu_descriptions(builder: &mut SourceBuilder) {
    let source = &mut builder.source;
    let (numbered, identified): (Vec<_>, Vec<_>) = source
        .gpus
        .keys()
        .partition(|&gpu| source.gpus[gpu].index.is_some());
    if let ([numbered], [identified]) = (&numbered[..], &identified[..]) {
        source.gpus[*identified].index = source.gpus[*numbered].index;
    }
    if !identified.is_empty() {
        source.mps_records.retain(
            |record| !matches!(record.event, MpsEvent::ServesGpu(gpu) if numbered.contains(&gpu)),
        );
    }
}
