//! Lowers a client's cap by what the user declares, or by the clues in its trace.
//!
//! A client starts with its server's cap. Its own setting can only lower that.

use super::membership::{Cap, Client};
use super::reason::CapReason;
use crate::model::{Evidence, MpsClues, MpsDeclaration, ReducedSms, sms_under_cap};

pub fn lower_cap(
    client: &mut Client,
    pid: Option<u32>,
    declared: Option<MpsDeclaration>,
    clues: &MpsClues,
) {
    if let Some(MpsDeclaration::Client { cap_percent }) = declared
        && let Some(percent) = cap_percent
    {
        let cap = Cap::new(percent, Evidence::Declared);
        client.limit_to(cap, CapReason::Declared { percent });
        return;
    }

    match pid.and_then(|pid| clues.own_caps.get(&pid)) {
        Some(&own_setting) => lower_by_own_environment(client, own_setting),
        None => lower_by_traced_command(client, &clues.cap_values),
    }

    if let Some(sms) = reduced_sms(pid, clues) {
        lower_by_seen_sms(client, sms);
    }
}

/// The SMs that a process sees, where that is a count which some cap would give.
pub fn reduced_sms(pid: Option<u32>, clues: &MpsClues) -> Option<ReducedSms> {
    let sms = clues.reduced_sms.get(&pid?).copied();
    sms.filter(|sms| sms.likely_cap().is_some())
}

fn lower_by_own_environment(client: &mut Client, own_setting: Option<f64>) {
    let Some(percent) = own_setting else {
        client.add_cap_reason(CapReason::OwnVariableUnset);
        return;
    };

    // It is the cap for certain only if the server's is known not to be lower.
    let evidence = client.cap.map_or(Evidence::Inferred, |cap| cap.evidence);
    let cap = Cap::new(percent, evidence);
    client.limit_to(cap, CapReason::OwnVariableSet { percent });
}

/// `settings` are the distinct caps that the command gives to any of its processes.
fn lower_by_traced_command(client: &mut Client, settings: &[f64]) {
    match *settings {
        [] => {}
        [percent] => {
            let cap = Cap::new(percent, Evidence::Inferred);
            client.limit_to(cap, CapReason::CommandSetsVariable { percent });
        }
        _ => client.add_cap_reason(CapReason::CommandSetsSeveralValues {
            percents: settings.to_vec(),
        }),
    }
}

fn lower_by_seen_sms(client: &mut Client, sms: ReducedSms) {
    let is_explained = client
        .cap
        .is_some_and(|cap| sms_under_cap(sms.total, cap.percent) <= sms.seen);

    if !is_explained && let Some(percent) = sms.likely_cap() {
        let seen = sms.seen;
        let cap = Cap::new(percent, Evidence::Inferred);
        client.limit_to(cap, CapReason::FitsSeenSms { percent, seen });
    }
}
