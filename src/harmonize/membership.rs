//! Which processes are MPS clients, and under what cap. Recorded evidence beats declared, and declared beats inferred.

use super::ids::ProcessId;
use super::ids::ServerId;
use super::logged::place_logged;
use super::observed::place_observed;
use super::timeline::PlacedSources;
use super::{Connection, Exit, Gpu, Process, Server};
use crate::model::{
    Declarations, Evidence, GpuInfo, MpsClues, MpsDeclaration, ReducedSms, SECOND, WarningKind,
    sms_under_cap,
};
use crate::text::{duration, quantity};
use typed_index_collections::TiVec;

#[derive(Clone, Debug)]
pub enum Membership {
    Unknown,
    Client(Client),
    Outside { evidence: Evidence, reason: String },
}

#[derive(Clone, Debug)]
pub struct Client {
    pub server: ServerId,
    pub evidence: Evidence,
    pub cap: Option<Cap>,
    /// Its static SM partition, as text. It then has no cap.
    pub partition: Option<String>,
    pub partition_sms: Option<u32>,
    pub connection: Connection,
    /// The evidence, in sentences.
    pub reasons: Vec<String>,
}

impl Client {
    fn limit_to(&mut self, cap: Cap, reason: String) {
        self.reasons.push(reason);
        if self.cap.is_none_or(|known| cap.percent < known.percent) {
            self.cap = Some(cap);
        }
    }

    /// How long it was one, where a log says.
    pub fn connection_text(&self) -> Option<String> {
        let sure = duration(self.connection.sure.duration());
        (self.evidence == Evidence::Recorded).then(|| match self.connection.exit {
            Exit::Logged => format!("connected for {sure}"),
            Exit::Unattributed => {
                format!("connected for at least {sure}, until one of the unnamed exits")
            }
            Exit::NotLogged if self.connection.sure.duration() <= SECOND => "no exit logged".into(),
            Exit::NotLogged => format!("connected for at least {sure}, with no exit logged"),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cap {
    pub percent: f64,
    pub evidence: Evidence,
}

impl Cap {
    /// `50 % ≈ 40 SMs`
    pub fn text(self, gpu: &GpuInfo) -> String {
        let sms = gpu.sm_count.map_or(String::new(), |total| {
            format!(" ≈ {} SMs", sms_under_cap(total, self.percent))
        });
        format!("{}{sms}", quantity(self.percent, "%"))
    }
}

impl Membership {
    pub fn client(&self) -> Option<&Client> {
        if let Self::Client(client) = self {
            Some(client)
        } else {
            None
        }
    }

    /// `likely MPS client · cap 50 % ≈ 40 SMs`
    pub fn text(&self, gpu: &GpuInfo) -> Option<String> {
        let qualifier = |evidence| match evidence {
            Evidence::Inferred => "likely ",
            Evidence::Declared => "declared ",
            _ => "",
        };
        match self {
            Self::Unknown => None,
            Self::Outside {
                evidence: Evidence::Declared,
                ..
            } => Some("declared not an MPS client".into()),
            Self::Outside { evidence, .. } => {
                Some(format!("{}not an MPS client", qualifier(*evidence)))
            }
            Self::Client(client) => Some(format!(
                "{}MPS client · {}",
                qualifier(client.evidence),
                match client.cap {
                    Some(cap) => format!(
                        "{}cap {}",
                        if cap.evidence == client.evidence {
                            ""
                        } else {
                            qualifier(cap.evidence)
                        },
                        cap.text(gpu)
                    ),
                    None => client
                        .partition
                        .clone()
                        .unwrap_or_else(|| "cap not known".into()),
                }
            )),
        }
    }

    pub fn reasons(&self) -> &[String] {
        match self {
            Self::Unknown => &[],
            Self::Client(client) => &client.reasons,
            Self::Outside { reason, .. } => std::slice::from_ref(reason),
        }
    }
}

const CAP_VARIABLE: &str = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE";
const DECLARED_CLIENT: &str = "You declared it an MPS client.";

/// The last of `gpus` takes the servers and clients whose GPU no log names.
pub(super) fn assign(
    sources: &mut PlacedSources,
    gpus: &mut [Gpu],
    servers: &mut TiVec<ServerId, Server>,
    declarations: &Declarations,
) {
    for (index, server) in servers.iter_mut_enumerated() {
        place_logged(index, server, gpus, sources);
    }
    place_observed(sources, gpus, servers);
    for gpu in gpus.iter_mut() {
        for process in gpu.processes.keys() {
            let source = gpu.processes[process].source();
            let declared = declarations.mps.get(&gpu.processes[process].key).copied();
            let clues = &sources[&source].source.mps_clues;
            match (&mut gpu.processes[process].membership, declared) {
                (Membership::Client(client), _) if client.evidence == Evidence::Recorded => {}
                (
                    Membership::Outside {
                        evidence: Evidence::Recorded,
                        ..
                    },
                    _,
                ) => {}
                (Membership::Client(_) | Membership::Outside { .. }, None) => {}
                (Membership::Client(client), Some(MpsDeclaration::Client { .. })) => {
                    client.evidence = Evidence::Declared;
                    client.reasons.push(DECLARED_CLIENT.into());
                }
                _ => {
                    gpu.processes[process].membership =
                        unlogged_membership(gpu, process, declared, clues, servers)
                }
            }
            let process = &mut gpu.processes[process];
            if let Membership::Client(client) = &mut process.membership {
                lower_cap(client, process.pid, declared, clues);
                servers[client.server].client_pids.extend(process.pid);
            }
            if let Some((outcome, placed)) =
                overruling(&process.membership, declared).zip(sources.get_mut(&source))
            {
                let message = format!("Pid {} {outcome}", process.pid.unwrap_or(0));
                placed.placement_warnings.add_by_wording(
                    WarningKind::DeclarationIgnored,
                    1,
                    message,
                );
            }
        }
    }
    for server in servers {
        server.client_pids.sort_unstable();
        server.client_pids.dedup();
    }
}

/// What became of a declaration that the files contradict.
fn overruling(membership: &Membership, declared: Option<MpsDeclaration>) -> Option<String> {
    match (membership, declared?) {
        (Membership::Client(_), MpsDeclaration::NotClient) => {
            Some("stays an MPS client, because a file names it as one".into())
        }
        (Membership::Outside { .. }, MpsDeclaration::Client { .. }) => {
            Some("stays outside MPS, because the recording shows that it was no client".into())
        }
        (
            Membership::Client(Client { cap: Some(cap), .. }),
            MpsDeclaration::Client {
                cap_percent: Some(own),
            },
        ) if cap.percent < own => Some(format!(
            "keeps its server's cap of {}, which a client can only lower",
            quantity(cap.percent, "%")
        )),
        _ => None,
    }
}

fn unlogged_membership(
    gpu: &mut Gpu,
    process: ProcessId,
    declared: Option<MpsDeclaration>,
    clues: &MpsClues,
    servers: &mut TiVec<ServerId, Server>,
) -> Membership {
    let Some(work) = gpu.processes[process].presence() else {
        return Membership::Unknown;
    };
    let running = gpu.servers.iter().copied().find(|&server| {
        servers[server].evidence == Evidence::Recorded && servers[server].lifetime.meets(work)
    });
    // A log speaks for a process that it omits only if it is whole and its pids are the trace's.
    let omitted_by = running.filter(|&server| {
        let names_a_neighbour = |other: &Process| {
            other.gpu_bounds.is_some()
                && other.membership.client().is_some_and(|client| {
                    client.server == server && client.evidence == Evidence::Recorded
                })
        };
        servers[server].names_every_client() && gpu.processes.iter().any(names_a_neighbour)
    });
    let (evidence, reason) = match (declared, omitted_by) {
        (Some(MpsDeclaration::NotClient), _) => {
            return Membership::Outside {
                evidence: Evidence::Declared,
                reason: "You declared it not to be an MPS client.".into(),
            };
        }
        (None, _) if gpu.processes[process].is_graphics_only => return Membership::Unknown,
        (Some(MpsDeclaration::Client { .. }), _) => {
            (Evidence::Declared, DECLARED_CLIENT.to_owned())
        }
        (None, Some(server)) => {
            let reason = format!(
                "The logs of {} name other traced processes, but not this one.",
                servers[server].title()
            );
            return Membership::Outside {
                evidence: Evidence::Inferred,
                reason,
            };
        }
        (None, None)
            if let Some(server) = running
                .map(|server| &servers[server])
                .filter(|server| !server.names_every_client()) =>
        {
            (
                Evidence::Inferred,
                format!(
                    "{} ran on this GPU at the time, and its logs do not name every client.",
                    server.title()
                ),
            )
        }
        (None, None) if clues.shows_server() => {
            let count = clues.mps_processes;
            (
                Evidence::Inferred,
                format!(
                    "The host ran {count} processes named nvidia-cuda-mps: the daemon and a server. The trace does not record who connected."
                ),
            )
        }
        (None, None) if let Some(reduced) = reduced_sms(gpu.processes[process].pid, clues) => (
            Evidence::Inferred,
            format!(
                "It sees {} of the GPU's {} SMs, as an MPS client under a cap does.",
                reduced.seen, reduced.total
            ),
        ),
        (None, None) => return Membership::Unknown,
    };
    let server = running
        .or_else(|| {
            gpu.servers
                .iter()
                .copied()
                .find(|&server| servers[server].evidence != Evidence::Recorded)
        })
        .unwrap_or_else(|| {
            servers.push(Server::new(None, evidence, work));
            gpu.servers.push(ServerId::new(servers.len() - 1));
            ServerId::new(servers.len() - 1)
        });
    if running.is_none() {
        servers[server].lifetime = servers[server].lifetime.hull(work);
        servers[server].evidence = servers[server].evidence.max(evidence);
    }
    let cap = servers[server].cap_percent.map(|percent| Cap {
        percent,
        evidence: Evidence::Inferred,
    });
    let reasons = [reason]
        .into_iter()
        .chain(cap.map(|cap| format!("The server's cap is {}.", quantity(cap.percent, "%"))))
        .collect();
    Membership::Client(Client {
        server,
        evidence,
        cap,
        partition: None,
        partition_sms: None,
        connection: Connection {
            sure: work,
            latest_end: work.end,
            exit: Exit::NotLogged,
        },
        reasons,
    })
}

/// Only a count that some cap would give is a clue.
fn reduced_sms(pid: Option<u32>, clues: &MpsClues) -> Option<ReducedSms> {
    clues
        .reduced_sms
        .get(&pid?)
        .copied()
        .filter(|reduced| reduced.likely_cap().is_some())
}

/// A client's own setting can only lower its server's cap.
fn lower_cap(
    client: &mut Client,
    pid: Option<u32>,
    declared: Option<MpsDeclaration>,
    clues: &MpsClues,
) {
    if let Some(MpsDeclaration::Client {
        cap_percent: Some(percent),
    }) = declared
    {
        let reason = format!("You declared a cap of {}.", quantity(percent, "%"));
        client.limit_to(
            Cap {
                percent,
                evidence: Evidence::Declared,
            },
            reason,
        );
        return;
    }

    let own_environment = pid.and_then(|pid| clues.own_caps.get(&pid).copied());
    match (own_environment, &clues.cap_values[..]) {
        (Some(Some(percent)), _) => {
            // It is the cap for certain only if the server's is known not to be lower.
            let evidence = client.cap.map_or(Evidence::Inferred, |server| server.evidence);
            client
                .limit_to(Cap { percent, evidence }, format!("Its own environment sets {CAP_VARIABLE} to {percent}."));
        }
        (Some(None), _) => client.reasons.push(format!("Its own environment does not set {CAP_VARIABLE}.")),
        (None, &[percent]) => {
            let reason = format!("The traced command or its environment sets {CAP_VARIABLE} to {percent}.");
            client.limit_to(Cap { percent, evidence: Evidence::Inferred }, reason);
        }
        (None, []) => {}
        (None, values) => client.reasons.push(format!(
            "The traced command sets {CAP_VARIABLE} to each of {values:?}; declare in Sources which is this one's."
        )),
    }

    if let Some(reduced) = reduced_sms(pid, clues)
        && let Some(percent) = reduced.likely_cap()
        && client
            .cap
            .is_none_or(|known| sms_under_cap(reduced.total, known.percent) > reduced.seen)
    {
        let reason = format!(
            "A cap of about {} would give the {} SMs that it sees.",
            quantity(percent, "%"),
            reduced.seen
        );
        client.limit_to(
            Cap {
                percent,
                evidence: Evidence::Inferred,
            },
            reason,
        );
    }
}
