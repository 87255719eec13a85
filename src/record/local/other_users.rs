//! Asks the driver who computes on the GPUs that a program started from here could use.
//!
//! Processes that only draw do not count, or no desktop's GPU would ever be free.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use nvml_wrapper::Device;

use super::jetson;
use super::nvml::{self, NvmlUnavailable, ProcessList, identify_listed, list_processes};
use crate::record::labels::ProcessLabel;

/// A GPU that is this busy while it lists no process is used from another container.
const BUSY_PERCENT: u32 = 20;
/// Time busy describes up to the last second, so it may be of a program that has just ended.
const TIME_TO_SETTLE: Duration = Duration::from_millis(1_500);

/// A sentence for each GPU that is in use. Fails if there is no GPU.
///
/// `visible` names the GPUs that count, as `CUDA_VISIBLE_DEVICES` does.
pub fn other_users(visible: &str) -> Result<Vec<String>> {
    let nvml = match nvml::open() {
        Ok(nvml) => nvml,
        // A Jetson does not list its processes.
        Err(_) if jetson::find_load_file().is_some() => return Ok(Vec::new()),
        Err(NvmlUnavailable { cause, remedy }) => {
            bail!("{cause}. {remedy}; `gpulanes doctor` has details")
        }
    };

    let mut cards = Vec::new();
    for index in 0..nvml.device_count().unwrap_or(0) {
        if let Ok(card) = nvml.device_by_index(index) {
            cards.push((index, card));
        }
    }
    if cards.is_empty() && jetson::find_load_file().is_none() {
        bail!("the NVIDIA driver shows no GPU; `gpulanes doctor` has details");
    }

    // Where the variable fits no card, as when a scheduler has numbered them anew, all count.
    let is_visible = |(index, card): &(u32, Device)| is_named_in(visible, *index, card);
    if cards.iter().any(is_visible) {
        cards.retain(is_visible);
    }

    let uses = cards
        .iter()
        .filter_map(|(index, card)| use_of(*index, card));
    Ok(uses.collect())
}

pub fn uuid_of_card(index: u32) -> Result<String> {
    let nvml = match nvml::open() {
        Ok(nvml) => nvml,
        Err(NvmlUnavailable { cause, remedy }) => bail!("{cause}. {remedy}"),
    };

    if index >= nvml.device_count()? {
        bail!("there is no GPU {index}; `gpulanes doctor` lists those that there are");
    }
    Ok(nvml.device_by_index(index)?.uuid()?)
}

/// The variable names a card by its number, or by the start of its UUID.
fn is_named_in(visible: &str, index: u32, card: &Device) -> bool {
    let uuid = card.uuid().unwrap_or_default();
    let mut names = visible.split(',').map(str::trim);
    names.any(|name| name.parse() == Ok(index) || (!name.is_empty() && uuid.starts_with(name)))
}

fn use_of(index: u32, card: &Device) -> Option<String> {
    let clients = list_processes(card, ProcessList::MpsClients);
    let lists_clients = clients.is_ok();
    let mut listed = list_processes(card, ProcessList::Compute).unwrap_or_default();
    listed.extend(clients.unwrap_or_default());

    let mut users = BTreeMap::new();
    for process in &listed {
        let identity = identify_listed(process.pid, card);

        // A server stays when its clients have left, and does nothing then.
        if !(identity.is_mps_server() && lists_clients) {
            let label = ProcessLabel {
                pid: identity.pid,
                name: identity.name,
            };
            users.insert(process.pid, label.to_string());
        }
    }

    if !users.is_empty() {
        let users: Vec<&str> = users.values().map(String::as_str).collect();
        let users = crate::text::listed(&users);
        return Some(format!("GPU {index} is in use by {users}"));
    }

    let draws =
        list_processes(card, ProcessList::Graphics).is_ok_and(|processes| !processes.is_empty());
    if listed.is_empty() && !draws && stays_busy(card) {
        return Some(format!(
            "GPU {index} is in use by a process that cannot be seen from here"
        ));
    }
    None
}

fn stays_busy(card: &Device) -> bool {
    let is_busy = || {
        card.utilization_rates()
            .is_ok_and(|rates| rates.gpu >= BUSY_PERCENT)
    };
    if !is_busy() {
        return false;
    }

    std::thread::sleep(TIME_TO_SETTLE);
    is_busy()
}
