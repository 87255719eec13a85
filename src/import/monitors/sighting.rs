//! A process or an MPS server, as one row of a monitor's log lists it.

/// What nvidia-smi writes where it cannot give a name.
const NO_NAME: [&str; 6] = [
    "",
    "-",
    "[Not Found]",
    "[N/A]",
    "N/A",
    "[Insufficient Permissions]",
];

const POSSIBLE_PIDS: std::ops::Range<u32> = 1..1 << 31;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sighting {
    pub pid: u32,
    pub name: Option<String>,
    /// Whether the name is in the last row of a log that may have been cut.
    pub name_may_be_cut: bool,
    pub role: ListedRole,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ListedRole {
    /// The tool does not tell MPS clients from other processes.
    #[default]
    Unknown,
    Compute,
    Graphics,
    /// The MPS daemon gives the pid of a client's server, and nvidia-smi does not.
    Client {
        server: Option<u32>,
    },
    Server {
        cap: Option<f64>,
    },
}

impl Sighting {
    /// `process_type` is nvidia-smi's `C`, `G`, `C+G` or `M+C`, or empty where the row has none.
    pub fn parse(pid: &str, name: Option<&str>, process_type: &str) -> Option<Self> {
        let pid = pid.parse().ok().filter(|pid| POSSIBLE_PIDS.contains(pid))?;
        let name = name.filter(|name| !NO_NAME.contains(name));

        let role = if name.is_some_and(is_mps_server) {
            ListedRole::Server { cap: None }
        } else {
            role_of_type(process_type)
        };
        Some(Self {
            pid,
            name: name.map(str::to_owned),
            name_may_be_cut: false,
            role,
        })
    }
}

/// The tables of nvidia-smi cut `nvidia-cuda-mps-server` at either end.
fn is_mps_server(name: &str) -> bool {
    name.ends_with("mps-server") || name == "nvidia-cuda-mps"
}

fn role_of_type(process_type: &str) -> ListedRole {
    match process_type {
        "" => ListedRole::Unknown,
        "G" => ListedRole::Graphics,
        _ if process_type.contains('M') => ListedRole::Client { server: None },
        _ => ListedRole::Compute,
    }
}
