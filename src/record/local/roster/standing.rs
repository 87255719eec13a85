//! Whether each process is an MPS client, and on what terms.

use super::{Member, Roster};
use crate::model::{Evidence, MpsStanding, Ns, SECOND, SeenClient, Witness};
use crate::model::{SeenServerId, SourceGpuId, SourceProcessId};
use crate::record::local::identity::Identity;
use crate::record::local::ledger::Ledger;
use crate::record::local::mps::{Poll, Server, Terms};

/// A cap that is read this soon after a client appears is taken for the one that it started with.
const PROMPT_READING: Ns = 3 * SECOND / 2;

impl Member {
    pub(super) fn is_client(&self) -> bool {
        matches!(self.seen.mps, Some(MpsStanding::Client(_)))
    }

    /// Any witness to membership beats any to the contrary, since a list can be read a moment too early.
    fn change_client<T>(&mut self, change: impl FnOnce(&mut SeenClient) -> T) -> T {
        let mut client = match self.seen.mps.take() {
            Some(MpsStanding::Client(client)) => client,
            _ => SeenClient::default(),
        };
        let outcome = change(&mut client);
        (self.seen.mps, self.has_news) = (Some(MpsStanding::Client(client)), true);
        outcome
    }

    pub fn see_outside(&mut self, evidence: Evidence, reason: &str) {
        let is_better = match &self.seen.mps {
            Some(MpsStanding::Client(_)) => false,
            Some(MpsStanding::Outside {
                evidence: known, ..
            }) => evidence > *known,
            None => true,
        };
        if is_better {
            (self.seen.mps, self.has_news) = (
                Some(MpsStanding::Outside {
                    evidence,
                    reason: reason.into(),
                }),
                true,
            );
        }
    }

    pub(super) fn note_environment(&mut self) {
        if let (Some(MpsStanding::Client(client)), Some(own)) =
            (&mut self.seen.mps, &self.identity.environment)
        {
            // /proc shows the environment from before the program could set a cap itself.
            client.is_environment_read = self.is_known_from_inside || own.cap.is_some();
            (client.own_cap, client.partition) = (own.cap, own.partition.clone());
            client.priority = own.priority.clone().or(client.priority.take());
            client.memory_limit = own.memory_limit.clone().or(client.memory_limit.take());
        }
    }
}

impl Roster {
    pub fn see_client(&mut self, index: SourceProcessId, witness: Witness) {
        let Some(member) = self.members.get_mut(&index) else {
            return;
        };
        if member
            .change_client(|client| client.witnesses.insert(witness) && client.server.is_none())
        {
            self.ask_daemon(&self.members[&index].identity);
        }
    }

    pub fn take_poll(&mut self, ledger: &mut Ledger, poll: Poll) {
        let is_first = !self.servers.has_polled;
        let is_complete = poll.daemons.values().all(Option::is_some);
        for member in self
            .members
            .values_mut()
            .filter(|member| is_complete && member.is_daemon_listed)
        {
            (member.is_daemon_listed, member.has_news) = (false, true);
        }
        for (directory, state) in poll
            .daemons
            .iter()
            .filter_map(|(directory, state)| Some((directory, state.as_ref()?)))
        {
            for server in &state.servers {
                let key = self.servers.see_served(directory, server, poll.time);
                for (identity, namespace) in &server.clients {
                    let Some(index) = self.admit_served(ledger, identity, key, poll.time, is_first)
                    else {
                        continue;
                    };
                    let earlier_cap = self.servers.earlier_cap(directory, server.pid, namespace);
                    self.see_served(index, (key, server, namespace), earlier_cap, poll.time);
                }
            }
        }
        self.servers.finish_poll(&ledger.facts.gpus, poll);
    }

    /// The daemon's pids may be of another container, so it brings in only processes that /proc shows too.
    fn admit_served(
        &mut self,
        ledger: &Ledger,
        identity: &std::sync::Arc<Identity>,
        server: SeenServerId,
        time: Ns,
        is_first_poll: bool,
    ) -> Option<SourceProcessId> {
        let known = self.find(identity, time);
        if known.is_some_and(|index| !self.members[&index].is_daemons_alone)
            || identity.started.is_none()
        {
            return known;
        }
        let sole_gpu = (ledger.facts.gpus.len() == 1).then_some(SourceGpuId::FIRST);
        let served = self.servers.gpus_of(server);
        let gpu = served
            .first()
            .copied()
            .filter(|_| served.len() == 1)
            .or(sole_gpu);
        let (index, member) = self.admit(identity, time, !is_first_poll);
        member.is_daemons_alone = true;
        member.seen.gpus.extend(gpu);
        Some(index)
    }

    /// The cap is fixed when a client starts, so only the first reading after that counts.
    fn see_served(
        &mut self,
        index: SourceProcessId,
        (key, server, namespace): (SeenServerId, &Server, &str),
        earlier_cap: Option<f64>,
        time: Ns,
    ) {
        let Some(member) = self.members.get_mut(&index) else {
            return;
        };
        member.is_daemon_listed = true;
        let Terms {
            cap,
            priority,
            memory_limit,
        } = server.terms.get(namespace).cloned().unwrap_or_default();
        let is_prompt = time - member.seen.lifetime.start < PROMPT_READING;
        let is_sure =
            member.is_newcomer && earlier_cap.map_or(is_prompt, |earlier| Some(earlier) == cap);
        member.change_client(|client| {
            if client.witnesses.insert(Witness::Daemon) {
                (client.server, client.server_cap, client.is_server_cap_sure) =
                    (Some(key), cap, is_sure);
                (client.priority, client.memory_limit) = (priority, memory_limit);
            }
        });
    }
}
