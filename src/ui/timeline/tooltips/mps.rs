//! The tooltips' lines about MPS: the servers near the pointer, and whether a process is a client.

use crate::harmonize::{GpuId, Server, Timeline};
use crate::model::{Evidence, Span};
use crate::scene::{Lane, Scene, server_text};
use crate::text::duration;

/// How many pixels to either side of the pointer count as near it.
const REACH_IN_PIXELS: i64 = 6;

const MOST_SERVERS: usize = 3;
const MOST_CHANGES: usize = 6;
const MOST_FAULTS: usize = 4;

/// `column` is the time that the pixel under the pointer stands for.
pub fn servers_lines(timeline: &Timeline, gpu: GpuId, column: Span) -> Vec<String> {
    let near = column.padded(column.duration().saturating_mul(REACH_IN_PIXELS));

    let ids = &timeline.gpus[gpu].servers;
    let servers = ids.iter().map(|&id| &timeline.servers[id]);
    let near_servers = servers.filter(|server| server.lifetime.meets(near));

    let mut lines = Vec::new();
    for server in near_servers.take(MOST_SERVERS) {
        lines.extend(server_lines(server, near));
    }
    lines
}

fn server_lines(server: &Server, near: Span) -> Vec<String> {
    let mut lines = vec![server_text(server), lifetime_line(server)];

    let first_listed = server.changes.len().saturating_sub(MOST_CHANGES);
    for change in &server.changes[first_listed..] {
        lines.push(format!("From {}: {}", duration(change.time), change.value));
    }

    let near_faults = server
        .faults
        .iter()
        .filter(|fault| near.contains(fault.time));
    for fault in near_faults.take(MOST_FAULTS) {
        lines.push(format!("Fault: {}", fault.value));
    }
    lines
}

fn lifetime_line(server: &Server) -> String {
    if server.evidence != Evidence::Recorded {
        "No log gives its lifetime, so it is drawn over its clients' work.".into()
    } else if !server.is_start_logged {
        "Its start is not in the files; it is drawn as far as they show it.".into()
    } else if !server.is_end_logged {
        "Its end is not in the files; it is drawn as far as they show it.".into()
    } else {
        format!("It ran for {}.", duration(server.lifetime.duration()))
    }
}

/// Says whether the lane's process is an MPS client, and how that is known.
pub fn membership_lines(scene: &Scene, lane: &Lane) -> Vec<String> {
    let Some(process) = scene.process_of(lane) else {
        return Vec::new();
    };
    if process.is_untraced_neighbour {
        return vec![
            scene.untraced_text(lane),
            "Context switches show its turns on the GPU, but not what it ran.".into(),
        ];
    }

    let membership = &process.membership;
    let mut lines = Vec::new();

    if let Some(summary) = membership.text(&scene.gpu(lane.gpu).info) {
        lines.push(summary);
    }
    if let Some(client) = membership.client()
        && let Some(connection) = client.connection_text()
    {
        lines.push(connection);
    }
    for reason in membership.reasons() {
        lines.push(reason.to_string());
    }
    lines
}
