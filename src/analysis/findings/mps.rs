//! Findings about MPS servers, clients and logs.

use super::{Finding, Subject};
use crate::harmonize::ProcessId;
use crate::harmonize::{Membership, Obstacle, Process, Timeline};
use crate::model::{Evidence, MpsEvent, Span, WarningKind};
use crate::text::{counted, duration, quantity};

pub(super) fn not_mps_client(subject: &Subject) -> Vec<Finding> {
    let rule = |(index, process, _): (ProcessId, &Process, _)| {
        let Membership::Outside { evidence, reason } = &process.membership else {
            return None;
        };
        let stay = subject
            .stay_of(process)
            .filter(|_| !process.is_graphics_only)?;
        let mut servers = subject
            .gpu
            .servers
            .iter()
            .map(|&server| &subject.timeline.servers[server]);
        let server = servers.find(|server| server.lifetime.clipped(stay).duration() > 0)?;
        let texts = [
            format!(
                "{} is {}not using MPS",
                process.title,
                if *evidence == Evidence::Inferred { "likely " } else { "" }
            ),
            format!(
                "{reason} So it takes turns with the {} of {}, and no cap applies to it.",
                counted(server.client_pids.len(), "client"),
                server.title()
            ),
            "Start it after the daemon, with the same CUDA_MPS_PIPE_DIRECTORY, and in a container with `--ipc=host`."
                .into(),
        ];
        Some(subject.finding(
            "not-mps-client",
            Some(index),
            server.lifetime.clipped(stay),
            texts,
        ))
    };
    subject.processes().filter_map(rule).collect()
}

/// Clients that are all at 100 % have no caps, and so nothing to add up.
pub(super) fn caps_oversubscribed(subject: &Subject) -> Vec<Finding> {
    let blocks = &subject.analysis.caps[subject.index].blocks;
    let in_range = || {
        blocks
            .iter()
            .filter(|block| block.span.clipped(subject.window).duration() > 0)
    };
    let has_real_cap = |span: Span| {
        in_range().any(|block| block.percent < 100.0 && block.span.clipped(span).duration() > 0)
    };
    let over =
        in_range().filter(|block| block.base + block.percent > 100.5 && has_real_cap(block.span));
    let finding = over.max_by(|a, b| (a.base + a.percent).total_cmp(&(b.base + b.percent))).map(|top| {
        let texts = [
            format!("The MPS caps total {}", quantity(top.base + top.percent, "%")),
            "A cap is a ceiling and reserves nothing, so these clients can still compete for the same SMs. That often helps throughput.".into(),
            "For steadier latency, keep the total at 100 % or less. Only static SM partitions and MIG isolate.".into(),
        ];
        subject.finding("caps-oversubscribed", None, top.span.clipped(subject.window), texts)
    });
    finding.into_iter().collect()
}

/// Only where the evidence shows that there was no other client, traced or not.
pub(super) fn single_process(subject: &Subject) -> Vec<Finding> {
    // The others are there, and `mps-client-waiting` says why they are not clients.
    if !subject.timeline.waiting_clients.is_empty() {
        return Vec::new();
    }

    let rule = |(index, process, _): (ProcessId, &Process, _)| {
        let client = process
            .membership
            .client()
            .filter(|client| client.evidence == Evidence::Recorded)?;
        let server = &subject.timeline.servers[client.server];
        let is_all_known =
            !server.has_unnamed_clients && (server.is_start_logged || process.lifetime.is_some());
        let stay = subject
            .stay_of(process)
            .filter(|_| is_all_known && server.client_pids.len() == 1)?;
        let texts = [
            "MPS does little for one process".into(),
            format!(
                "{} is the only client of {}. MPS overlaps the kernels of different processes, and a process's own streams overlap without it.",
                process.title,
                server.title()
            ),
            "Run several processes under it, or use more streams in this one.".into(),
        ];
        Some(subject.finding("single-process", Some(index), stay, texts))
    };
    // A daemon that served one job after another would say this of each.
    subject
        .processes()
        .filter(|_| subject.gpu.servers.len() == 1)
        .filter_map(rule)
        .collect()
}

pub(super) fn faults(timeline: &Timeline, window: Span) -> Option<Finding> {
    let all = timeline
        .servers
        .iter_enumerated()
        .flat_map(|(index, server)| server.faults.iter().map(move |fault| (fault, index)));
    let in_range: Vec<_> = all
        .filter(|((time, _), _)| window.contains(*time))
        .collect();
    let &((time, text), server) = in_range.iter().min()?;
    Some(Finding {
        kind: "mps-fault",
        title: format!("{} failed", timeline.servers[server].title()),
        detail: format!(
            "{} in all, the first being: {text}. A fatal fault ends every client on the same GPU.",
            counted(in_range.len(), "fault")
        ),
        next_step:
            "Read server.log and `dmesg` from that time, and run the clients one by one without MPS to find the cause."
                .into(),
        span: Span::new(*time, *time),
        gpu: timeline.gpus.position(|gpu| gpu.servers.contains(&server)),
        process: None,
        pid: None,
    })
}

/// One finding for all of them, about the one that has waited longest.
pub(super) fn waiting_clients(timeline: &Timeline, window: Span) -> Option<Finding> {
    let waiting: Vec<_> = timeline
        .waiting_clients
        .iter()
        .filter(|client| client.wait.meets(window))
        .collect();
    let first = waiting.iter().min_by_key(|client| client.wait.start)?;

    let who = first
        .pid
        .map_or("A client".into(), |pid| format!("Pid {pid}"));
    let mut detail = match first.wait.duration() {
        0 => "The log's last line puts it on the daemon's pending list.".to_owned(),
        wait => format!(
            "It is still on the daemon's pending list where the log ends, {} later.",
            duration(wait)
        ),
    };
    if waiting.len() > 1 {
        detail += &format!(
            " The list has {} too.",
            counted(waiting.len() - 1, "other client")
        );
    }

    let (title, next_step) = match first.obstacle {
        Obstacle::OtherUsersServer { pid } => {
            let server = pid.map_or("the running server".into(), |pid| format!("server {pid}"));
            detail += &format!(
                " A server serves one user, so it hangs until every client of {server} has left."
            );
            (
                format!("{who} waits for another user's MPS server"),
                "Run all clients as the same user, or let the other user's clients finish first.",
            )
        }
        Obstacle::NotLogged => (
            format!("{who} waits for an MPS server"),
            "Look at the end of server.log for why no server became ready, or copy control.log again if it is cut off.",
        ),
    };

    Some(Finding {
        kind: "mps-client-waiting",
        title,
        detail,
        next_step: next_step.into(),
        span: first.wait.clipped(window),
        gpu: timeline.gpus.position(|gpu| !gpu.servers.is_empty()),
        process: None,
        pid: first.pid,
    })
}

/// A line that is not understood could be a fault, so then nothing is claimed.
pub(super) fn healthy_logs(timeline: &Timeline, window: Span) -> Option<Finding> {
    if !timeline.waiting_clients.is_empty() {
        return None;
    }

    let logs: Vec<_> = timeline
        .sources
        .values()
        .filter(|placed| !placed.source.mps_records.is_empty())
        .collect();
    let is_doubtful = logs.iter().any(|placed| {
        [WarningKind::MpsFault, WarningKind::UnknownLine]
            .iter()
            .any(|&kind| placed.source.warnings.has(kind))
    });
    let is_arrival = |event: &MpsEvent| {
        matches!(
            event,
            MpsEvent::ClientArrived { .. } | MpsEvent::ContextOpened
        )
    };
    let has_client = logs
        .iter()
        .flat_map(|placed| &placed.source.mps_records)
        .any(|record| is_arrival(&record.event));
    let span = Span::hull_of(logs.iter().map(|placed| placed.bounds()))
        .filter(|span| span.meets(window))?;
    let alarming: usize = logs
        .iter()
        .map(|placed| placed.source.mps_clues.alarming_lines)
        .sum();
    let routine = if alarming == 0 {
        String::new()
    } else {
        format!(
            " {} with “credentials” or “failed” {} routine: the daemon writes the first as a client probes it, and the server the second as one disconnects.",
            counted(alarming, "line"),
            if alarming == 1 { "is" } else { "are" }
        )
    };
    (has_client && !is_doubtful && !timeline.servers.is_empty()).then(|| Finding {
        kind: "mps-logs-healthy",
        title: "The MPS logs are healthy".into(),
        detail: format!(
            "Clients came to {}, and no line reports a fault.{routine}",
            counted(
                timeline
                    .servers
                    .iter()
                    .filter(|server| server.pid.is_some())
                    .count()
                    .max(1),
                "server"
            )
        ),
        next_step: "Nothing needs mending here. Whether MPS helped shows only in kernels.".into(),
        span: span.clipped(window),
        gpu: timeline.gpus.position(|gpu| !gpu.servers.is_empty()),
        process: None,
        pid: None,
    })
}
