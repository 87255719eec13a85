//! The threads that sample a card and its MIG instances.
//!
//! Each device has one thread for its quick queries and one for its slow ones. So a slow query
//! delays no quick one, and a GPU that hangs holds up no other.

use std::thread;
use std::time::{Duration, Instant};

use nvml_wrapper::Nvml;

use super::device::{OpenDevice, describe, describe_instance, mig_instances};
use super::gauges::GaugeSampler;
use super::probe::Probe;
use super::process_lists::ProcessListSampler;
use super::time_busy::TimeBusySampler;
use super::time_shares::TimeShareSampler;
use super::traffic::TrafficSampler;
use crate::model::GpuInfo;
use crate::record::labels::SampledDevice;
use crate::record::local::messages::{LoopMessage, LoopSender};
use crate::record::warnings::RecordWarning;

const PROCESS_LIST_PERIOD: Duration = Duration::from_millis(250);
const SLOW_PERIOD: Duration = Duration::from_secs(1);

/// Where a device's time busy comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeBusySource {
    Nvml,
    /// Another sampler reads it, as on a Jetson.
    Elsewhere,
}

/// Runs until the recording ends.
pub fn sample_card(
    nvml: &'static Nvml,
    index: u32,
    interval: Duration,
    time_busy: TimeBusySource,
    sender: &LoopSender,
) {
    // The card is announced before the driver is asked anything, in case that hangs.
    let id = SampledDevice::card(index);
    let bare_info = GpuInfo {
        index: Some(index),
        ..GpuInfo::default()
    };
    sender.send(LoopMessage::DeviceDescribed(id, bare_info));

    let handle = match nvml.device_by_index(index) {
        Ok(handle) => handle,
        Err(error) => return stand_in_for_unopened(id, error.into(), sender),
    };
    let card_info = describe(&handle, id);
    sender.send(LoopMessage::DeviceDescribed(id, card_info.clone()));

    let instances = mig_instances(&handle);
    let is_split = !instances.is_empty();
    for instance in instances {
        let id = SampledDevice {
            index,
            instance: Some(instance.number),
        };
        let info = describe_instance(&instance.handle, id, &card_info);
        sender.send(LoopMessage::DeviceDescribed(id, info));

        let device = OpenDevice {
            id,
            handle: instance.handle,
            parent_card: nvml.device_by_index(index).ok(),
            is_split: false,
        };
        let sender = sender.clone();
        thread::spawn(move || sample_device(&device, interval, TimeBusySource::Nvml, &sender));
    }

    let card = OpenDevice {
        id,
        handle,
        parent_card: None,
        is_split,
    };
    sample_device(&card, interval, time_busy, sender);
}

/// Empty samples keep the loop from waiting for the card, and from warning of its silence too.
fn stand_in_for_unopened(card: SampledDevice, error: anyhow::Error, sender: &LoopSender) {
    let index = card.index;
    sender.warn(RecordWarning::GpuCannotBeOpened { index, error });

    sender.repeat(SLOW_PERIOD, || {
        sender.send(LoopMessage::Samples(card, Vec::new()));
    });
}

fn sample_device(
    device: &OpenDevice,
    interval: Duration,
    time_busy: TimeBusySource,
    sender: &LoopSender,
) {
    thread::scope(|scope| {
        scope.spawn(|| repeat_slow_queries(device, interval, sender));
        repeat_quick_queries(device, interval, time_busy, sender);
    });
}

fn repeat_quick_queries(
    device: &OpenDevice,
    interval: Duration,
    time_busy: TimeBusySource,
    sender: &LoopSender,
) {
    let mut probe = Probe::new(device.id, sender);
    let mut busy = TimeBusySampler::default();
    let mut gauges = GaugeSampler::default();
    let mut lists = ProcessListSampler::default();
    let mut listed_at: Option<Instant> = None;

    sender.repeat(interval, || {
        if time_busy == TimeBusySource::Nvml {
            busy.sample(&mut probe, &device.handle);
        }
        gauges.sample(&mut probe, device);

        // Adding half an interval picks the round that is nearest to the period's end.
        let is_list_due =
            listed_at.is_none_or(|at| at.elapsed() + interval / 2 >= PROCESS_LIST_PERIOD);
        // A split card's lists repeat those of its instances, and need root.
        if is_list_due && !device.is_split {
            listed_at = Some(Instant::now());
            lists.sample(&mut probe, &device.handle);
        }

        sender.send(LoopMessage::Samples(device.id, probe.take_samples()));
    });
}

fn repeat_slow_queries(device: &OpenDevice, interval: Duration, sender: &LoopSender) {
    let mut probe = Probe::new(device.id, sender);
    let mut shares = TimeShareSampler::default();
    let mut traffic = TrafficSampler::default();

    sender.repeat(interval.max(SLOW_PERIOD), || {
        shares.sample(&mut probe, &device.handle);
        if device.parent_card.is_none() {
            traffic.sample(&mut probe, &device.handle);
        }

        sender.send(LoopMessage::SlowSamples(device.id, probe.take_samples()));
    });
}
