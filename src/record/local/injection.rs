//! The private folder with the agent and the socket that it reports to.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io::{self, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::{StatVfsMountFlags, statvfs};
use tempfile::TempDir;

use super::agent::wire;
use super::identity::session_of;
use super::report::{Report, Reporter};
use crate::model::WarningKind;
use crate::record::Plan;

const AGENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/agent.so"));
const AGENT_NAME: &str = "libgpulanes_agent.so";
const SOCKET_NAME: &str = "socket";
pub const CUDA_VARIABLE: &str = "CUDA_INJECTION64_PATH";
const NVTX_VARIABLE: &str = "NVTX_INJECTION64_PATH";

/// Long enough to import a framework, and short enough that a forgotten helper does not hold a job.
const LONGEST_LATECOMER: Duration = Duration::from_secs(30);

pub struct Injection {
    /// For the command.
    pub variables: Vec<(&'static str, OsString)>,
    folder: TempDir,
    reporter: Reporter,
}

/// The profiler that CUDA would already load.
pub fn other_profiler() -> Option<String> {
    std::env::var_os(CUDA_VARIABLE)
        .filter(|path| !path.is_empty())
        .map(|path| path.to_string_lossy().into_owned())
}

/// In the first usable place. A library cannot be loaded from a `noexec` mount, and a socket's path must be short.
pub fn unpack() -> Result<(TempDir, UnixListener), String> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let places = [
        variable("TMPDIR"),
        Some("/tmp".into()),
        variable("XDG_RUNTIME_DIR"),
        Some("/dev/shm".into()),
        Some("/var/tmp".into()),
        variable("HOME"),
    ];
    let mut causes = Vec::new();
    for place in places
        .into_iter()
        .flatten()
        .filter(|place| place.is_absolute())
    {
        match unpack_in(&place) {
            Ok(unpacked) => return Ok(unpacked),
            Err(error) => causes.push(format!("{}: {error}", place.display())),
        }
    }
    Err(format!(
        "the agent cannot be unpacked ({}). Set TMPDIR to a writable folder that allows programs",
        causes.join("; ")
    ))
}

fn unpack_in(place: &Path) -> io::Result<(TempDir, UnixListener)> {
    if statvfs(place)?.f_flag.contains(StatVfsMountFlags::NOEXEC) {
        return Err(io::Error::other("mounted noexec"));
    }
    let folder = tempfile::Builder::new()
        .prefix("gpulanes-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(place)?;
    fs::write(folder.path().join(AGENT_NAME), AGENT)?;
    let listener = UnixListener::bind(folder.path().join(SOCKET_NAME))?;
    Ok((folder, listener))
}

impl Injection {
    pub fn prepare(
        plan: &Plan,
        cuda_major: Option<u32>,
        reporter: &Reporter,
    ) -> Result<Self, String> {
        if let Some(other) = other_profiler() {
            return Err(format!(
                "another profiler is set to load ({CUDA_VARIABLE} is {other}). Run gpulanes outside it"
            ));
        }
        let (folder, listener) = unpack()?;
        let agent = OsString::from(folder.path().join(AGENT_NAME));
        let extras = [(plan.traces_calls, "calls "), (plan.traces_nvtx, "nvtx")];
        let extras: String = extras
            .into_iter()
            .filter_map(|(is_on, name)| is_on.then_some(name))
            .collect();
        let mut variables = vec![
            (CUDA_VARIABLE, agent.clone()),
            (
                wire::SOCKET_VARIABLE,
                folder.path().join(SOCKET_NAME).into(),
            ),
            (wire::EXTRAS_VARIABLE, extras.into()),
        ];
        variables.extend(
            (plan.traces_nvtx && std::env::var_os(NVTX_VARIABLE).is_none())
                .then_some((NVTX_VARIABLE, agent)),
        );
        variables.extend(cuda_major.map(|major| (wire::DRIVER_VARIABLE, major.to_string().into())));
        // The command may change its working folder.
        let cupti = plan
            .cupti
            .as_ref()
            .and_then(|path| std::path::absolute(path).ok());
        variables.extend(cupti.map(|path| (wire::CUPTI_VARIABLE, path.into())));
        let accepting = reporter.clone();
        std::thread::spawn(move || accept(&listener, &accepting));
        Ok(Self {
            variables,
            folder,
            reporter: reporter.clone(),
        })
    }

    /// For a script that starts programs in the background and ends. Brings a [`Report::LatecomersIn`].
    pub fn await_latecomers(&self) {
        let (reporter, socket) = (self.reporter.clone(), self.folder.path().join(SOCKET_NAME));
        std::thread::spawn(move || {
            let (began, mut is_told) = (Instant::now(), false);
            while let Some(pid) = latecomer(&socket).filter(|_| !reporter.is_stopped()) {
                if began.elapsed() > LONGEST_LATECOMER {
                    let text = format!(
                        "Pid {pid}, which the command left running, had not started CUDA in time and is not traced. End the script with `wait`"
                    );
                    reporter.send(Report::Warning(WarningKind::NotTraced, text));
                    break;
                } else if began.elapsed() > Duration::from_secs(1)
                    && !std::mem::replace(&mut is_told, true)
                {
                    let seconds = LONGEST_LATECOMER.as_secs();
                    reporter.send(Report::Status(format!(
                        "The command has ended. Its descendant {pid} gets {seconds} s to start CUDA"
                    )));
                }
                std::thread::sleep(Duration::from_millis(200));
            }
            reporter.send(Report::LatecomersIn);
        });
    }

    /// Queues up behind the agents that have connected, which brings a [`Report::AllConnected`] if it succeeds.
    pub fn call_roll(&self) -> bool {
        use rustix::net::{
            AddressFamily, SocketAddrUnix, SocketFlags, SocketType, connect, socket_with,
        };
        let attempt = || {
            let socket = socket_with(
                AddressFamily::UNIX,
                SocketType::STREAM,
                SocketFlags::NONBLOCK | SocketFlags::CLOEXEC,
                None,
            )?;
            connect(
                socket,
                &SocketAddrUnix::new(self.folder.path().join(SOCKET_NAME))?,
            )
        };
        attempt().is_ok()
    }
}

impl Drop for Injection {
    /// Wakes the accepting thread, so that it ends.
    fn drop(&mut self) {
        self.reporter.stop();
        self.call_roll();
    }
}

/// A descendant, known by its environment, that has yet to load the agent. Daemons have left the session.
fn latecomer(socket: &Path) -> Option<u32> {
    let has = |pid, file, text: &[u8]| {
        fs::read(format!("/proc/{pid}/{file}"))
            .is_ok_and(|bytes| memchr::memmem::find(&bytes, text).is_some())
    };
    let mut pids = fs::read_dir("/proc")
        .ok()?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let session = session_of(std::process::id());
    pids.find(|&pid| {
        session_of(pid) == session
            && has(pid, "environ", socket.as_os_str().as_encoded_bytes())
            && !has(pid, "comm", b"nvidia-cuda-mps")
            && !has(pid, "maps", AGENT_NAME.as_bytes())
    })
}

fn accept(listener: &UnixListener, reporter: &Reporter) {
    for (agent, stream) in (0..)
        .zip(listener.incoming())
        .take_while(|_| !reporter.is_stopped())
    {
        let stream = match stream {
            Ok(stream) => stream,
            // Out of descriptors. The agent queues its records until one is free.
            Err(_) => {
                std::thread::sleep(Duration::from_millis(100));
                continue;
            }
        };
        let peer = rustix::net::sockopt::socket_peercred(&stream);
        let pid = peer.map_or(0, |peer| peer.pid.as_raw_pid() as u32);
        if pid == std::process::id() {
            reporter.send(Report::AllConnected);
        } else if reporter.send(Report::Connected { agent, pid }) {
            let reporter = reporter.clone();
            std::thread::spawn(move || listen(agent, stream, &reporter));
        }
    }
}

fn listen(agent: u64, stream: UnixStream, reporter: &Reporter) {
    let mut stream = BufReader::new(stream);
    while let Ok((tag, payload)) = wire::receive(&mut stream)
        && reporter.send(Report::Message {
            agent,
            tag,
            payload,
        })
    {}
    reporter.send(Report::Disconnected(agent));
}
