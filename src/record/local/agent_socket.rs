//! The recorder's end of the agents' socket: one thread accepts, and one listens to each agent.
//!
//! An agent is the library that CUDA loads into a traced process. See `agent/`.

use std::io::BufReader;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::Duration;

use rustix::net::sockopt::socket_peercred;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType, connect, socket_with};

use super::agent::wire;
use super::messages::{AgentId, LoopMessage, LoopSender};

const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);
/// Stands for an agent whose pid the socket does not give. No process has it.
const UNKNOWN_PID: u32 = 0;

/// Runs until the first connection after the recording has ended.
pub fn accept_agents(listener: &UnixListener, sender: &LoopSender) {
    for (number, connection) in (0..).zip(listener.incoming()) {
        if sender.is_stopped() {
            return;
        }

        let stream = match connection {
            Ok(stream) => stream,
            Err(error) => {
                // Descriptors have likely run out. The agent queues its records until one is free.
                log::debug!("An agent cannot be accepted yet: {error}");
                std::thread::sleep(PAUSE_AFTER_FAILED_ACCEPT);
                continue;
            }
        };

        let pid = pid_of_peer(&stream);
        let is_from_mark_end_of_queue = pid == std::process::id();
        if is_from_mark_end_of_queue {
            sender.send(LoopMessage::AllAgentsAccepted);
            continue;
        }

        let agent = AgentId(number);
        if sender.send(LoopMessage::AgentConnected { agent, pid }) {
            let sender = sender.clone();
            std::thread::spawn(move || listen(agent, stream, &sender));
        }
    }
}

/// Connects the recorder to its own socket, behind every agent that waits to be accepted.
///
/// Connections are accepted in order, so once this one is, all those agents have been announced.
pub fn mark_end_of_queue(socket_path: &Path) -> rustix::io::Result<()> {
    // The loop calls this, and must not block on a full queue.
    let flags = SocketFlags::NONBLOCK | SocketFlags::CLOEXEC;
    let socket = socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    connect(socket, &SocketAddrUnix::new(socket_path)?)
}

fn pid_of_peer(stream: &UnixStream) -> u32 {
    match socket_peercred(stream) {
        Ok(peer) => peer.pid.as_raw_pid() as u32,
        Err(error) => {
            log::debug!("An agent's pid cannot be read: {error}");
            UNKNOWN_PID
        }
    }
}

fn listen(agent: AgentId, stream: UnixStream, sender: &LoopSender) {
    let mut stream = BufReader::new(stream);
    loop {
        let message = match wire::receive(&mut stream) {
            Ok(message) => message,
            Err(error) => {
                // This is also how a process that exits ends its connection.
                log::debug!("An agent's connection has ended: {error}");
                break;
            }
        };

        if !sender.send(LoopMessage::FromAgent(agent, message)) {
            break;
        }
    }
    sender.send(LoopMessage::AgentDisconnected(agent));
}
