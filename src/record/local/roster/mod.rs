//! The processes of a recording. The driver, the MPS daemon and the agents each tell of some, and here they become one.

mod servers;
mod standing;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::identity::Identity;
use super::ledger::Ledger;
use super::mps::Nudge;
use super::report::{Listing, Series, Slot};
use crate::model::{CounterKind, Evidence, Ns, ProcessInfo, SECOND, SeenProcess, Span, Witness};
use crate::model::{SourceGpuId, SourceProcessId};
use servers::Servers;

const MEMORY: Series = Series::new(CounterKind::MemoryUsed, "Memory used", "MiB");
const TIME_SHARE: Series = Series::new(CounterKind::TimeShare, "Time share", "%");
const MPS_TIME_SHARE: Series =
    Series::new(CounterKind::TimeShare, "Time share, all MPS clients", "%");
/// A process that has gone is kept for late news of it.
const REMEMBERED_FOR: Ns = 10 * SECOND;
/// Without start times, a pid that comes back after this long is another process.
const SAME_PID_WITHIN: Ns = SECOND;

pub struct Member {
    identity: Arc<Identity>,
    pub seen: SeenProcess,
    /// The GPUs whose lists have it now.
    listed_on: BTreeSet<SourceGpuId>,
    has_agent: bool,
    is_known_from_inside: bool,
    /// Only the daemon has named it, as before Volta.
    is_daemons_alone: bool,
    is_daemon_listed: bool,
    /// Whether it appeared while the recording ran.
    is_newcomer: bool,
    /// Whether the chunk being filled must have it.
    has_news: bool,
}

impl Member {
    fn is_present(&self) -> bool {
        self.has_agent
            || !self.listed_on.is_empty()
            || (self.is_daemons_alone && self.is_daemon_listed)
    }

    pub fn title(&self) -> String {
        let pid = self.identity.pid;
        self.identity
            .name
            .as_ref()
            .map_or(format!("Pid {pid}"), |name| format!("{name} (pid {pid})"))
    }

    /// Its agent knows sooner than the driver's lists do.
    pub fn see_gone(&mut self) {
        self.has_agent = false;
        self.listed_on.clear();
    }

    pub fn see_at(&mut self, time: Ns) {
        self.seen.lifetime = self.seen.lifetime.hull(Span::new(time, time));
        self.has_news = true;
    }
}

pub struct Roster {
    /// By their index in the source.
    members: BTreeMap<SourceProcessId, Member>,
    member_count: usize,
    servers: Servers,
    /// The GPUs that have been listed at least once.
    listed_gpus: BTreeSet<SourceGpuId>,
    nudge: Nudge,
}

impl Roster {
    pub fn new(nudge: Nudge) -> Self {
        let (members, servers, listed_gpus) = Default::default();
        Self {
            members,
            member_count: 0,
            servers,
            listed_gpus,
            nudge,
        }
    }

    /// One with an agent is never forgotten.
    pub fn member(&mut self, index: SourceProcessId) -> Option<&mut Member> {
        self.members.get_mut(&index)
    }

    fn find(&self, identity: &Identity, time: Ns) -> Option<SourceProcessId> {
        let is_same = |member: &Member| match member.identity.started.zip(identity.started) {
            Some((known, started)) => known == started,
            None => member.is_present() || time - member.seen.lifetime.end < SAME_PID_WITHIN,
        };
        let found = self
            .members
            .iter()
            .rfind(|(_, member)| member.identity.pid == identity.pid && is_same(member));
        found.map(|(&index, _)| index)
    }

    fn admit(
        &mut self,
        identity: &Arc<Identity>,
        time: Ns,
        is_newcomer: bool,
    ) -> (SourceProcessId, &mut Member) {
        let index = self.find(identity, time).unwrap_or_else(|| {
            self.ask_daemon(identity);
            self.member_count += 1;
            SourceProcessId::new(self.member_count - 1)
        });
        let member = self.members.entry(index).or_insert_with(|| Member {
            identity: identity.clone(),
            seen: SeenProcess {
                lifetime: Span::new(time, time),
                ..SeenProcess::default()
            },
            listed_on: BTreeSet::new(),
            has_agent: false,
            is_known_from_inside: false,
            is_daemons_alone: false,
            is_daemon_listed: false,
            is_newcomer,
            has_news: true,
        });
        member.see_at(time);
        (index, member)
    }

    fn ask_daemon(&self, about: &Identity) {
        let _ = self.nudge.send(
            about
                .environment
                .as_ref()
                .and_then(|environment| environment.pipe_directory.clone()),
        );
    }

    /// The agent knows the environment best, since it reads it from inside.
    pub fn admit_traced(&mut self, identity: Identity, time: Ns) -> SourceProcessId {
        let identity = Arc::new(identity);
        self.ask_daemon(&identity);
        let (index, member) = self.admit(&identity, time, true);
        (member.identity, member.has_agent, member.is_daemons_alone) = (identity, true, false);
        member.is_known_from_inside = true;
        index
    }

    pub fn take_listing(&mut self, ledger: &mut Ledger, slot: Slot, listing: &Listing) {
        let (Some(gpu), time) = (ledger.gpu_in(slot), listing.time) else {
            return;
        };
        let is_first = self.listed_gpus.insert(gpu);
        let (servers, others): (Vec<_>, Vec<_>) = listing
            .processes
            .iter()
            .partition(|listed| listed.identity.is_mps_server());
        for listed in &servers {
            if !self.servers.is_running(listed.identity.pid) {
                self.ask_daemon(&listed.identity);
            }
        }
        self.servers.see_listed(
            gpu,
            time,
            is_first,
            servers.iter().map(|listed| listed.identity.pid).collect(),
        );
        // Some containers get an empty list whatever runs.
        let is_list_trusted =
            servers.is_empty() || others.iter().any(|listed| listed.is_mps_client);
        let mut present = BTreeSet::new();
        for listed in others {
            let (index, member) = self.admit(&listed.identity, time, !is_first);
            let was_listed = !member.listed_on.insert(gpu);
            member.seen.is_graphics_only =
                !listed.computes && (member.seen.is_graphics_only || member.seen.gpus.is_empty());
            member.seen.gpus.insert(gpu);
            member.is_daemons_alone = false;
            if listed.is_mps_client {
                self.see_client(index, Witness::Driver);
            } else if listing.knows_mps && was_listed {
                let evidence = if is_list_trusted {
                    Evidence::Recorded
                } else {
                    Evidence::Inferred
                };
                member.see_outside(
                    evidence,
                    "The driver lists it on the GPU, but not among the MPS clients.",
                );
            }
            if let Some(bytes) = listed.memory_bytes {
                ledger.add_reading(gpu, Some(index), (MEMORY, time, bytes as f64 / 1_048_576.0));
            }
            present.insert(index);
        }
        for (&index, member) in self
            .members
            .iter_mut()
            .filter(|(index, _)| !present.contains(index))
        {
            if member.listed_on.remove(&gpu) {
                member.has_news = true;
                [MEMORY, TIME_SHARE].into_iter().for_each(|series| {
                    ledger.add_reading(gpu, Some(index), (series, time, f64::NAN))
                });
            }
        }
    }

    /// Under MPS the driver charges one pid with the work of all, so no client gets a share of its own.
    pub fn take_time_shares(
        &mut self,
        ledger: &mut Ledger,
        slot: Slot,
        since: Ns,
        shares: &[(u32, f64)],
    ) {
        let Some(gpu) = ledger.gpu_in(slot) else {
            return;
        };
        let share_of = |pid| {
            shares
                .iter()
                .find(|share| share.0 == pid)
                .map_or(0.0, |share| share.1)
        };
        let mut pooled: Vec<_> = self.servers.pids_on(gpu).map(share_of).collect();
        for (&index, member) in self
            .members
            .iter_mut()
            .filter(|(_, member)| member.listed_on.contains(&gpu))
        {
            let share = share_of(member.identity.pid);
            if member.is_client() {
                pooled.push(share);
            } else if member.seen.mps.is_some() || !self.servers.has_any() {
                member.has_news = true;
                ledger.add_reading(
                    gpu,
                    Some(index),
                    (TIME_SHARE, since.max(member.seen.lifetime.start), share),
                );
            }
        }
        if !pooled.is_empty() {
            ledger.add_reading(
                gpu,
                None,
                (MPS_TIME_SHARE, since, pooled.iter().sum::<f64>().min(100.0)),
            );
        }
    }

    pub fn has_asked_daemon(&self) -> bool {
        self.servers.has_polled
    }

    pub fn has_mps(&self) -> bool {
        self.servers.has_any() || self.members.values().any(Member::is_client)
    }

    /// Adds those present or with news to the chunk being filled, and forgets those long gone.
    pub fn write_into(&mut self, ledger: &mut Ledger) {
        let now = ledger.epoch.elapsed();
        self.servers.write_into(&mut ledger.facts.observed, now);
        self.members.retain(|&index, member| {
            let is_present = member.is_present();
            if std::mem::take(&mut member.has_news) || is_present {
                member.seen.has_ended = !is_present;
                member.note_environment();
                // One that is still there reaches the chunk's end like the others, unless its GPU has fallen silent.
                let mut seen = member.seen.clone();
                if is_present && (member.has_agent || now - seen.lifetime.end < SECOND) {
                    seen.lifetime.end = now;
                }
                let identity = &member.identity;
                let info = ProcessInfo {
                    pid: Some(identity.pid),
                    name: identity.name.clone(),
                    rank: identity
                        .environment
                        .as_ref()
                        .and_then(|environment| environment.rank),
                    is_mixed: false,
                    thread_names: Default::default(),
                    seen: Some(seen),
                };
                ledger.draft.chunk.processes.insert(index, info);
            }
            let is_kept = is_present || now - member.seen.lifetime.end < REMEMBERED_FOR;
            if !is_kept {
                ledger.forget_counters_of(index);
            }
            is_kept
        });
    }
}
