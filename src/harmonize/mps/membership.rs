//! Whether a process is an MPS client, under what limit, and how that is known.

use super::reason::{CapReason, MembershipReason};
use super::server::Connection;
use crate::harmonize::ids::ServerId;
use crate::model::Evidence;

#[derive(Clone, Debug)]
pub enum Membership {
    Unknown,
    Client(Client),
    Outside {
        evidence: Evidence,
        reason: MembershipReason,
    },
}

impl Membership {
    pub fn client(&self) -> Option<&Client> {
        match self {
            Self::Client(client) => Some(client),
            Self::Unknown | Self::Outside { .. } => None,
        }
    }

    pub fn reasons(&self) -> &[MembershipReason] {
        match self {
            Self::Unknown => &[],
            Self::Client(client) => &client.reasons,
            Self::Outside { reason, .. } => std::slice::from_ref(reason),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Client {
    pub server: ServerId,
    pub evidence: Evidence,
    pub cap: Option<Cap>,
    /// Percentages have no effect in a partition, so a recording gives such a client no cap.
    pub partition: Option<ClientPartition>,
    pub connection: Connection,
    /// The evidence for all of this, in the order in which it is told.
    pub reasons: Vec<MembershipReason>,
}

impl Client {
    pub(super) fn add_cap_reason(&mut self, reason: CapReason) {
        self.reasons.push(MembershipReason::Cap(reason));
    }

    /// Takes `cap` if that is lower than the cap it has. The reason is told either way.
    pub(super) fn limit_to(&mut self, cap: Cap, reason: CapReason) {
        self.add_cap_reason(reason);
        if self.cap.is_none_or(|known| cap.percent < known.percent) {
            self.cap = Some(cap);
        }
    }
}

/// The share of the GPU's SMs that MPS lets a client use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cap {
    pub percent: f64,
    pub evidence: Evidence,
}

impl Cap {
    pub(super) fn new(percent: f64, evidence: Evidence) -> Self {
        Self { percent, evidence }
    }
}

/// The static SM partition that a client names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClientPartition {
    /// Absent where no recording saw the partition itself.
    pub sm_count: Option<u32>,
    /// Its position among the GPU's partitions, on the same condition.
    pub position: Option<usize>,
}
