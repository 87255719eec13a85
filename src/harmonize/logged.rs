//! The clients that MPS logs name, among the processes.

use super::ids::ServerId;
use super::membership::{Cap, Client};
use super::server::LoggedClient;
use super::timeline::PlacedSources;
use super::{Exit, Gpu, Membership, Process, Server};
use crate::model::{Evidence, HOUR, Ns, SECOND, Span};
use crate::text::quantity;

const LONGEST_SILENCE: Ns = 7 * 24 * HOUR;

/// Matches a logged server's clients with traced processes by pid and time, and gives the others lanes of their own.
pub(super) fn place_logged(
    index: ServerId,
    server: &mut Server,
    gpus: &mut [Gpu],
    sources: &PlacedSources,
) {
    let mut served: Vec<_> = (0..gpus.len())
        .filter(|&gpu| {
            server
                .gpus
                .iter()
                .any(|named| gpus[gpu].members.contains(named))
        })
        .collect();
    let uuids: Vec<_> = served
        .iter()
        .filter_map(|&gpu| gpus[gpu].info.uuid.clone())
        .collect();
    let (mut untraced, mut worked_until) = (Vec::new(), server.lifetime.end);
    for logged in &server.logged_clients {
        let stay =
            Span::new(logged.connection.sure.start, logged.connection.latest_end).padded(SECOND);
        // Both logs are silent while clients work, so one that never left may be there long after the last line.
        let is_open_ended = logged.connection.exit == Exit::NotLogged && !server.is_end_logged;
        let possible = Span::new(
            stay.start,
            stay.end
                .saturating_add(if is_open_ended { LONGEST_SILENCE } else { 0 }),
        );
        let mut is_traced = false;
        for (position, gpu) in gpus.iter_mut().enumerate() {
            let is_other_gpu = gpu.info.is_simulated
                || (!uuids.is_empty()
                    && gpu
                        .info
                        .uuid
                        .as_ref()
                        .is_some_and(|uuid| !uuids.contains(uuid)));
            for process in gpu
                .processes
                .iter_mut()
                .filter(|process| !is_other_gpu && process.pid == Some(logged.pid))
            {
                if let Some(work) = process.presence().filter(|work| work.meets(possible)) {
                    let mut client = logged_client(index, server, logged, Some(work));
                    if !sources[&process.source()].bounds().meets(stay) {
                        client.evidence = Evidence::Inferred;
                        client.cap = client.cap.map(|cap| Cap {
                            evidence: Evidence::Inferred,
                            ..cap
                        });
                        client
                            .reasons
                            .push("The logs end before this trace begins, so it likely was still connected.".into());
                    }
                    if process
                        .membership
                        .client()
                        .is_none_or(|known| known.evidence <= client.evidence)
                    {
                        process.membership = Membership::Client(client);
                    }
                    worked_until = worked_until.max(work.end);
                    served.push(position);
                    is_traced = true;
                }
            }
        }
        untraced.extend((!is_traced).then_some(logged));
    }
    served.sort_unstable();
    served.dedup();
    let home = if let [only] = served[..] {
        only
    } else {
        gpus.len() - 1
    };
    if served.is_empty() || (served.len() > 1 && !untraced.is_empty()) {
        served.push(home);
    }
    served
        .into_iter()
        .for_each(|gpu| gpus[gpu].servers.push(index));
    untraced.sort_by_key(|logged| (logged.connection.sure.start / (5 * SECOND), logged.pid));
    gpus[home]
        .processes
        .extend(untraced.into_iter().map(|logged| Process {
            membership: Membership::Client(logged_client(index, server, logged, None)),
            ..Process::new(logged.key, Some(logged.pid))
        }));
    if !server.is_end_logged {
        server.lifetime.end = worked_until;
    }
}

fn logged_client(
    index: ServerId,
    server: &Server,
    logged: &LoggedClient,
    work: Option<Span>,
) -> Client {
    let mut reasons = vec![format!(
        "The logs record it as a client of {}.",
        server.title()
    )];
    reasons.extend(logged.cap_percent.map(|cap| {
        format!(
            "The server's cap was {} when it joined. A client can lower its own, which no log shows.",
            quantity(cap, "%")
        )
    }));
    let mut stay = logged.connection;
    match stay.exit {
        Exit::Logged => {}
        Exit::Unattributed => reasons.push(
            "The log's exits name no pid, so which of them is this client's is not known.".into(),
        ),
        Exit::NotLogged => {
            reasons.push("Its exit is not in these logs; only server.log records exits.".into())
        }
    }
    if let Some(work) = work.filter(|_| stay.exit != Exit::Logged) {
        stay.sure.end = stay.sure.end.max(work.end);
        stay.latest_end = stay.latest_end.max(work.end);
    }
    let cap = logged.cap_percent.map(|percent| Cap {
        percent,
        evidence: Evidence::Recorded,
    });
    Client {
        server: index,
        evidence: Evidence::Recorded,
        cap,
        partition: None,
        partition_sms: None,
        connection: stay,
        reasons,
    }
}
