//! Whether a process is an MPS client, and on what terms.
//!
//! # Membership
//!
//! No one source always knows, so the recorder hears three witnesses:
//!
//! | Witness | Says "client" by | Says "outside" by | Falls short where |
//! |---|---|---|---|
//! | Daemon | listing the pid | never | its pids are another container's |
//! | Driver | its list of MPS clients | listing the pid twice, not there | that list stays empty |
//! | CUPTI | marking the context | a plain context, with no MPS in sight | there is no agent |
//!
//! Any witness for membership beats all against it, since a list can be read a moment before a
//! client has joined. Of the witnesses against it, the one with the best evidence is kept.
//!
//! # The cap
//!
//! A client keeps the cap that its server had when the client started. The daemon tells only the
//! present cap, so the first poll that lists a client counts, and no later one. That value is sure
//! if the client came during the recording and the poll before it gave the same:
//!
//! ```text
//!   poll: 50 %      client starts      poll: 50 %       sure: the cap is 50 %
//! ──────┼─────────────────┼─────────────────┼──────>
//!   poll: 50 %      client starts      poll: 30 %       not sure: it may be either
//! ```
//!
//! With no earlier value to compare, it is sure if it was read promptly. A client may also set a
//! cap of its own in its environment, which is stored beside the server's.

use super::process::{FirstSeen, TrackedProcess};
use crate::model::{
    Evidence, MILLISECOND, Ns, SeenClient, SeenMembership, SeenOutsideReason, SeenServerId, Witness,
};
use crate::record::local::mps::ClientTerms;

/// A cap that is read this soon after a client appears is taken for the one that it started with.
const PROMPT_READING: Ns = 1_500 * MILLISECOND;

/// What one poll of the daemon says about a client.
pub struct DaemonListing {
    pub time: Ns,
    pub server: SeenServerId,
    pub terms: ClientTerms,
    /// The cap that the client would have got at the poll before.
    pub earlier_cap: Option<f64>,
}

impl TrackedProcess {
    pub(super) fn is_client(&self) -> bool {
        matches!(self.seen.mps, Some(SeenMembership::Client(_)))
    }

    /// Returns whether the daemon should be asked: the witness is new, and the server is not known.
    pub(super) fn see_client(&mut self, witness: Witness) -> bool {
        let mut client = self.take_client();
        let is_new_witness = client.witnesses.insert(witness);
        let lacks_server = client.server.is_none();

        self.set_membership(SeenMembership::Client(client));
        is_new_witness && lacks_server
    }

    pub fn see_outside(&mut self, evidence: Evidence, reason: SeenOutsideReason) {
        let is_best_so_far = match &self.seen.mps {
            Some(SeenMembership::Client(_)) => false,
            Some(SeenMembership::Outside {
                evidence: known, ..
            }) => evidence > *known,
            None => true,
        };

        if is_best_so_far {
            self.set_membership(SeenMembership::Outside {
                evidence,
                reason: reason.to_string(),
            });
        }
    }

    pub(super) fn see_listed_by_daemon(&mut self, listing: DaemonListing) {
        self.is_listed_by_daemon = true;

        let mut client = self.take_client();
        let is_first_listing = client.witnesses.insert(Witness::Daemon);
        if is_first_listing {
            client.is_server_cap_sure = self.surely_started_with_cap_of(&listing);
            client.server = Some(listing.server);
            client.server_cap = listing.terms.cap;
            client.priority = listing.terms.priority;
            client.memory_limit = listing.terms.memory_limit;
        }
        self.set_membership(SeenMembership::Client(client));
    }

    fn surely_started_with_cap_of(&self, listing: &DaemonListing) -> bool {
        if self.first_seen == FirstSeen::AlreadyRunning {
            return false;
        }

        match listing.earlier_cap {
            Some(earlier_cap) => listing.terms.cap == Some(earlier_cap),
            None => listing.time - self.seen.lifetime.start < PROMPT_READING,
        }
    }

    /// Adds what a client has set for itself. Its own priority and limit replace the server's.
    pub(super) fn apply_own_environment(&mut self) {
        let Some(SeenMembership::Client(client)) = &mut self.seen.mps else {
            return;
        };
        let Some(environment) = &self.identity.environment else {
            return;
        };

        // /proc shows the environment from before the program could set a cap itself, so finding
        // none there proves nothing.
        client.is_environment_read = self.is_known_from_inside || environment.cap.is_some();
        client.own_cap = environment.cap;
        client.partition = environment.partition.clone();

        if environment.priority.is_some() {
            client.priority = environment.priority.clone();
        }
        if environment.memory_limit.is_some() {
            client.memory_limit = environment.memory_limit.clone();
        }
    }

    /// Takes out what is known of it as a client, and discards any evidence against that.
    fn take_client(&mut self) -> SeenClient {
        match self.seen.mps.take() {
            Some(SeenMembership::Client(client)) => client,
            _ => SeenClient::default(),
        }
    }

    fn set_membership(&mut self, membership: SeenMembership) {
        self.seen.mps = Some(membership);
        self.has_news = true;
    }
}
