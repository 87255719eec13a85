//! The processes and MPS servers that a monitor lists, round after round.

use std::collections::BTreeMap;

use typed_index_collections::TiVec;

use crate::model::{
    Evidence, MpsStanding, Ns, ProcessInfo, SECOND, SeenClient, SeenProcess, SeenServer,
    SeenServerId, Source, SourceBuilder, SourceGpuId, SourceProcessId, Span, Witness,
};

/// A pid that stays away for this many rounds is another process when it comes back.
const LONGEST_ABSENCE: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sighting {
    pub pid: u32,
    pub name: Option<String>,
    pub name_may_be_cut: bool,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// The tool does not tell MPS clients from others.
    #[default]
    Unknown,
    Compute,
    Graphics,
    /// With the pid of its server, where the daemon gave it.
    Client(Option<u32>),
    Server {
        cap: Option<f64>,
    },
}

impl Sighting {
    /// `kind` is nvidia-smi's `C`, `G`, `C+G` or `M+C`. Its tables cut names at either end.
    pub fn listed(pid: &str, name: Option<&str>, kind: &str) -> Option<Self> {
        let name = name.filter(|name| {
            ![
                "",
                "-",
                "[Not Found]",
                "[N/A]",
                "N/A",
                "[Insufficient Permissions]",
            ]
            .contains(name)
        });
        let role = match kind {
            _ if name
                .is_some_and(|name| name.ends_with("mps-server") || name == "nvidia-cuda-mps") =>
            {
                Role::Server { cap: None }
            }
            "" => Role::Unknown,
            "G" => Role::Graphics,
            _ if kind.contains('M') => Role::Client(None),
            _ => Role::Compute,
        };
        Some(Self {
            pid: pid.parse().ok().filter(|pid| (1..1 << 31).contains(pid))?,
            name: name.map(str::to_owned),
            name_may_be_cut: false,
            role,
        })
    }
}

pub struct Roster {
    /// The distinct times of the log.
    rounds: Vec<Ns>,
    /// By pid, the latest process to have it, and the round in which that was last seen.
    latest: BTreeMap<u32, (SourceProcessId, usize)>,
    roles: TiVec<SourceProcessId, Role>,
}

impl Roster {
    /// A list of processes alone prints nothing while there is none, so a long pause in it stands for empty rounds.
    pub fn new(times: &[Ns], lists_only_processes: bool) -> Self {
        let mut rounds = times.to_vec();
        rounds.sort_unstable();
        // The rows of one round may be stamped a few milliseconds apart.
        rounds.dedup_by(|later, first| later.saturating_sub(*first) < SECOND / 25);
        let mut steps: Vec<Ns> = rounds
            .windows(2)
            .map(|pair| pair[1].saturating_sub(pair[0]))
            .collect();
        steps.sort_unstable();
        if let Some(&usual) = steps
            .get(steps.len().saturating_sub(1) / 2)
            .filter(|_| lists_only_processes)
        {
            let is_pause = |pair: &&[Ns]| {
                pair[1].saturating_sub(pair[0]) / (LONGEST_ABSENCE as Ns + 1) > usual
            };
            let empty_rounds = |pair: &[Ns]| {
                let last = pair[0];
                (1..=LONGEST_ABSENCE as Ns).map(move |count| last + count * usual)
            };
            rounds.extend(
                rounds
                    .windows(2)
                    .filter(is_pause)
                    .flat_map(empty_rounds)
                    .collect::<Vec<_>>(),
            );
            rounds.sort_unstable();
        }
        Self {
            rounds,
            latest: BTreeMap::new(),
            roles: TiVec::new(),
        }
    }

    pub fn is_snapshot(&self) -> bool {
        self.rounds.len() == 1
    }

    /// Gives the index of the process, or nothing for a server.
    pub fn see(
        &mut self,
        sighting: &Sighting,
        gpu: SourceGpuId,
        time: Ns,
        source: &mut Source,
    ) -> Option<SourceProcessId> {
        let round = self.rounds.partition_point(|&start| start <= time);
        let usual = self
            .rounds
            .get(round.wrapping_sub(2))
            .map_or(SECOND, |earlier| time.saturating_sub(*earlier).min(SECOND));
        let stay = Span::new(
            time,
            self.rounds
                .get(round)
                .copied()
                .filter(|&next| crate::model::is_plausible(next))
                .unwrap_or(time + usual),
        );
        let mut see_server = |pid: u32, cap: Option<f64>| {
            let server = source
                .observed
                .servers
                .entry(SeenServerId::new(pid as usize))
                .or_insert(SeenServer {
                    pid,
                    lifetime: stay,
                    ..SeenServer::default()
                });
            server.lifetime = server.lifetime.hull(stay);
            server.gpus.insert(gpu);
            server.caps.extend(cap.map(|cap| (time, cap)));
        };
        match sighting.role {
            Role::Server { cap } => {
                see_server(sighting.pid, cap);
                return None;
            }
            Role::Client(Some(server)) => see_server(server, None),
            _ => {}
        }
        let is_same = |&&(index, last): &&(SourceProcessId, usize)| {
            let names = source.processes[index]
                .name
                .as_ref()
                .zip(sighting.name.as_ref());
            round.abs_diff(last) <= LONGEST_ABSENCE
                && names.is_none_or(|(known, name)| {
                    known == name || (sighting.name_may_be_cut && known.starts_with(name))
                })
        };
        let index = self
            .latest
            .get(&sighting.pid)
            .filter(is_same)
            .map_or(source.processes.next_key(), |known| known.0);
        if index == source.processes.next_key() {
            source.processes.push(ProcessInfo {
                pid: Some(sighting.pid),
                ..ProcessInfo::default()
            });
            self.roles.push(sighting.role);
        } else if matches!(sighting.role, Role::Client(_) | Role::Compute)
            && !matches!(self.roles[index], Role::Client(_))
        {
            self.roles[index] = sighting.role;
        }
        self.latest.insert(sighting.pid, (index, round));
        let process = &mut source.processes[index];
        process.name = process.name.take().or_else(|| sighting.name.clone());
        let seen = process.seen.get_or_insert(SeenProcess {
            lifetime: stay,
            ..SeenProcess::default()
        });
        (seen.lifetime, seen.has_ended) = (seen.lifetime.hull(stay), round < self.rounds.len());
        seen.gpus.insert(gpu);
        Some(index)
    }

    pub fn finish(self, builder: &mut SourceBuilder) {
        // Only a tool that marks some as clients says anything by leaving others unmarked.
        let marks_clients = self.roles.contains(&Role::Client(None));
        let (source, mut end) = (&mut builder.source, None);
        for (seen, role) in source
            .processes
            .iter_mut()
            .filter_map(|process| process.seen.as_mut())
            .zip(self.roles)
        {
            let mut servers = source.observed.servers.iter();
            let beside = servers.find(|(_, server)| {
                server.lifetime.meets(seen.lifetime) && !server.gpus.is_disjoint(&seen.gpus)
            });
            let client = |witness, server| {
                Some(MpsStanding::Client(SeenClient {
                    witnesses: [witness].into(),
                    server,
                    ..SeenClient::default()
                }))
            };
            seen.mps = match role {
                Role::Client(None) => client(Witness::Driver, beside.map(|(&key, _)| key)),
                Role::Client(Some(server)) => {
                    client(Witness::Daemon, Some(SeenServerId::new(server as usize)))
                }
                Role::Compute if marks_clients && beside.is_some() => Some(MpsStanding::Outside {
                    evidence: Evidence::Recorded,
                    reason: "nvidia-smi lists it as C, and the MPS clients as M+C.".into(),
                }),
                _ => None,
            };
            (seen.is_graphics_only, end) =
                (role == Role::Graphics, end.max(Some(seen.lifetime.end)));
        }
        let ends = source
            .observed
            .servers
            .values()
            .map(|server| server.lifetime.end)
            .chain(end);
        ends.max()
            .into_iter()
            .for_each(|end| _ = builder.note_time(end));
    }
}
