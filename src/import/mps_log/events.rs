//! What each message of an MPS log means.

use super::messages::{MpsMessage, MpsMessageKind as Kind};
use crate::model::{GpuInfo, MpsEvent, MpsRole, SourceBuilder, normalize_uuid};

/// What one line says.
pub struct MpsStatement {
    /// The pid of the server that the line's text names, if it names one.
    pub server: Option<u32>,
    pub events: Vec<MpsEvent>,
}

/// Interprets a message from a writer in that `role`. A GPU that it names is added to the source.
pub fn interpret(message: &MpsMessage, role: MpsRole, builder: &mut SourceBuilder) -> MpsStatement {
    let server = match message.kind {
        Kind::ServerSpawn | Kind::ServerReady | Kind::ServerExit | Kind::ServerCap => {
            message.pid(1)
        }
        _ => None,
    };
    let events = events_of(message, role, builder);
    MpsStatement { server, events }
}

/// Interprets the daemon's reply to `command`, which alone says whether a bare number is a pid or a
/// percentage.
pub fn interpret_reply(command: &str, reply: &str) -> Option<MpsStatement> {
    let (name, argument) = command.split_once(' ').unwrap_or((command, ""));
    let cap = || reply.parse().ok().filter(|&cap| cap > 0.0 && cap <= 100.0);

    match name {
        "get_server_list" => Some(MpsStatement {
            server: Some(reply.parse().ok()?),
            events: vec![MpsEvent::ServerSeen],
        }),
        "get_default_active_thread_percentage" => Some(MpsStatement {
            server: None,
            events: vec![MpsEvent::DefaultCap(cap()?)],
        }),
        "get_active_thread_percentage" => Some(MpsStatement {
            server: Some(argument.parse().ok()?),
            events: vec![MpsEvent::ServerCap(cap()?)],
        }),
        _ => None,
    }
}

fn events_of(message: &MpsMessage, role: MpsRole, builder: &mut SourceBuilder) -> Vec<MpsEvent> {
    let is_from_server = role == MpsRole::Server;
    let fault = || MpsEvent::Fault(message.text.to_owned());

    match message.kind {
        Kind::OwnStart if is_from_server => vec![MpsEvent::ServerStarted],
        Kind::OwnExit if is_from_server => vec![MpsEvent::ServerExited],
        Kind::OwnStart | Kind::DaemonStart => vec![MpsEvent::DaemonStarted],
        Kind::OwnExit | Kind::DaemonExit => vec![MpsEvent::DaemonExited],

        Kind::ServerSpawn => match message.number(2) {
            Some(user) => vec![MpsEvent::ServerStarted, MpsEvent::ServerSpawnedFor { user }],
            None => vec![MpsEvent::ServerStarted],
        },
        Kind::ServerReady => vec![MpsEvent::ServerReady],
        Kind::ServerExit if message.field(2) == Some("0") => vec![MpsEvent::ServerExited],
        Kind::ServerExit => vec![fault(), MpsEvent::ServerExited],

        Kind::DefaultCap => if_readable(message.cap(1), MpsEvent::DefaultCap),
        Kind::OwnCap => if_readable(message.cap(1), MpsEvent::ServerCap),
        Kind::ServerCap => if_readable(message.cap(2), MpsEvent::ServerCap),

        Kind::GpuByIndex => vec![serves(gpu_by_index(message), builder)],
        Kind::GpuByUuid => vec![
            serves(gpu_by_uuid(message), builder),
            MpsEvent::ContextOpened,
        ],

        Kind::NewClient => vec![MpsEvent::ClientArrived {
            pid: message.pid(1),
            user: message.number(2),
            is_waiting: !message.text.contains("already exists"),
        }],
        Kind::ClientConnected => vec![MpsEvent::ClientArrived {
            pid: message.pid(1),
            user: None,
            is_waiting: false,
        }],
        Kind::ClientLeft => vec![MpsEvent::ClientLeft(message.pid(1))],
        Kind::ContextCount => if_readable(message.number(1), MpsEvent::ContextCount),

        Kind::Fault => vec![fault()],
        Kind::Routine if is_from_server => vec![MpsEvent::ServerSeen],
        Kind::Routine => Vec::new(),
    }
}

fn if_readable<T>(value: Option<T>, event: fn(T) -> MpsEvent) -> Vec<MpsEvent> {
    match value {
        Some(value) => vec![event(value)],
        None => Vec::new(),
    }
}

fn gpu_by_index(message: &MpsMessage) -> GpuInfo {
    GpuInfo {
        index: message.number(1),
        name: message.field(2).map(str::to_owned),
        ..GpuInfo::default()
    }
}

fn gpu_by_uuid(message: &MpsMessage) -> GpuInfo {
    GpuInfo {
        name: message.field(1).map(str::to_owned),
        uuid: message.field(2).and_then(normalize_uuid),
        ..GpuInfo::default()
    }
}

fn serves(gpu: GpuInfo, builder: &mut SourceBuilder) -> MpsEvent {
    let known = builder.source.metadata.gpus.position(|known| *known == gpu);
    MpsEvent::ServesGpu(known.unwrap_or_else(|| builder.add_gpu(gpu)))
}
