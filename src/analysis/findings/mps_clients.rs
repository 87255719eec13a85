//! The rules for who is a client of a GPU's MPS server, and under what caps.

use std::collections::BTreeSet;

use super::facts::{CapsOversubscribed, FindingFacts, NotMpsClient, SingleProcess};
use super::finding::Finding;
use super::in_range::{GpuInRange, ProcessInRange};
use super::kernel_bounds::concurrent_rivals;
use crate::analysis::activity::CapBlock;
use crate::harmonize::{Membership, Server};
use crate::model::{Evidence, Span};

/// Caps that are meant to total 100 % may be a little over it from rounding.
const OVERSUBSCRIBED_PERCENT: f64 = 100.5;

/// A process is known to be outside MPS while a server runs on its GPU.
pub fn not_mps_client(scope: &GpuInRange, subject: ProcessInRange) -> Option<Finding> {
    let Membership::Outside { evidence, reason } = &subject.process.membership else {
        return None;
    };
    if subject.process.is_graphics_only {
        return None;
    }

    let present = scope.time_present(subject.process)?;
    let server = scope.server_during(present)?;

    let client_count = clients_during(scope, server, present);
    // With all its clients gone or yet to come, the server takes no turns.
    if client_count == 0 && !server.client_pids.is_empty() {
        return None;
    }

    let facts = FindingFacts::NotMpsClient(NotMpsClient {
        process: subject.title(),
        evidence: *evidence,
        reason: reason.clone(),
        server: server.name(),
        client_count,
    });
    Some(scope.finding_about(subject.id, facts, server.lifetime.clipped(present)))
}

/// How many of the server's clients are not known to have been away for all of `span`.
fn clients_during(scope: &GpuInRange, server: &Server, span: Span) -> usize {
    let mut away = BTreeSet::new();
    let mut there = BTreeSet::new();

    for process in scope.timeline.gpus.iter().flat_map(|gpu| &gpu.processes) {
        // Only a recording or a monitor has seen both ends of a connection.
        if let Some(pid) = process.pid
            && let Some(lifetime) = process.lifetime
            && process.membership.client().is_some()
        {
            if lifetime.meets(span) {
                there.insert(pid);
            } else {
                away.insert(pid);
            }
        }
    }

    let pids = server.client_pids.iter();
    pids.filter(|pid| there.contains(pid) || !away.contains(pid))
        .count()
}

/// The caps of clients that are present at once total more than the GPU.
pub fn caps_oversubscribed(scope: &GpuInRange) -> Option<Finding> {
    let blocks = scope.caps.blocks.iter();
    let in_range: Vec<_> = blocks
        .filter(|block| overlaps(block, scope.range))
        .collect();

    // Clients that are all at 100 % have no caps, and so nothing to add up.
    let has_real_cap_during = |span: Span| {
        let mut blocks = in_range.iter();
        blocks.any(|block| block.percent < 100.0 && overlaps(block, span))
    };
    let highest = in_range
        .iter()
        .filter(|block| block.top() > OVERSUBSCRIBED_PERCENT && has_real_cap_during(block.span))
        .max_by(|a, b| a.top().total_cmp(&b.top()))?;

    let facts = FindingFacts::CapsOversubscribed(CapsOversubscribed {
        total_percent: highest.top(),
        has_dram_rivals: concurrent_rivals(scope).is_some(),
    });
    Some(scope.finding(facts, highest.span.clipped(scope.range)))
}

pub fn is_oversubscribed(scope: &GpuInRange) -> bool {
    let mut blocks = scope.caps.blocks.iter();
    blocks.any(|block| block.top() > OVERSUBSCRIBED_PERCENT && overlaps(block, scope.range))
}

fn overlaps(block: &CapBlock, span: Span) -> bool {
    block.span.clipped(span).duration() > 0
}

/// The evidence shows that a server had no other client, traced or not.
pub fn single_process(scope: &GpuInRange, subject: ProcessInRange) -> Option<Finding> {
    // Others are there, and `mps-client-waiting` says why they are not clients.
    if !scope.timeline.waiting_clients.is_empty() {
        return None;
    }
    // A daemon that served one job after another would get this finding for each.
    if scope.gpu.servers.len() != 1 {
        return None;
    }

    let process = subject.process;
    let client = process.membership.client()?;
    let server = &scope.timeline.servers[client.server];
    let are_all_clients_known =
        !server.has_unnamed_clients && (server.is_start_logged || process.lifetime.is_some());
    let is_only_client = are_all_clients_known && server.client_pids.len() == 1;
    if client.evidence != Evidence::Recorded || !is_only_client {
        return None;
    }

    // MPS is there for the partition.
    if client.partition.is_some() {
        return None;
    }

    let facts = FindingFacts::SingleProcess(SingleProcess {
        process: subject.title(),
        server: server.name(),
        is_capped: client.cap.is_some_and(|cap| cap.percent < 100.0),
    });
    Some(scope.finding_about(subject.id, facts, scope.time_present(process)?))
}
