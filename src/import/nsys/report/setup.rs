//! The host, its clock and its GPUs, from the capture and target frames.

use super::messages::{
    self, CaptureFrame, ClockOffsets, Readings, TargetFrame, TimeConversions, text,
};
use crate::import::nsys::capture::Capture;
use crate::import::nsys::records::{Context, GpuView, ListedGpu, ListedStream, OldGpuView, Setup};
use crate::model::{MINUTE, Ns};

const ENVIRONMENT_PROPERTY: u32 = 610;
const HOST_NAME_PROPERTY: u32 = 619;

/// Pairs of kinds of clock. Up to nsys 2025.6, these steps lead from the capture's clock to UTC.
const STEPS_TO_UTC: [(u32, u32); 3] = [(7, 1), (1, 3), (3, 9)];
const STEP_TO_LOCAL_TIME: (u32, u32) = (9, 10);
/// Later versions relate these pairs instead.
const UTC_AND_HOST_CLOCK: (u32, u32) = (11, 7);
const LOCAL_TIME_AND_UTC: (u32, u32) = (12, 11);

pub fn setup_of(
    capture: &CaptureFrame,
    target: &TargetFrame,
    conversions: Option<&TimeConversions>,
) -> Setup {
    let mut setup = Setup::default();

    // Where a report has both, the offsets are what its export gives.
    let offsets = capture.clock_offsets.as_ref();
    let anchor_by_readings =
        || Some(lead(conversions?, UTC_AND_HOST_CLOCK)?.wrapping_add(capture.start));
    setup.anchor = offsets
        .and_then(anchor_by_offsets)
        .or_else(anchor_by_readings);

    let lead_by_offsets = offsets
        .and_then(|offsets| offset(offsets, STEP_TO_LOCAL_TIME))
        .map(Ns::wrapping_neg);
    let local_lead = lead_by_offsets.or_else(|| lead(conversions?, LOCAL_TIME_AND_UTC));
    setup.zone_minutes = local_lead.map(|lead| (lead as f64 / MINUTE as f64).round() as i64);

    let name_in_options = capture
        .options
        .as_ref()
        .and_then(|options| text(&options.host_name));
    setup.host = properties(capture, HOST_NAME_PROPERTY)
        .next()
        .or(name_in_options);

    for devices in target.machines.iter().flat_map(|machine| &machine.devices) {
        setup
            .gpus
            .extend(devices.gpus.iter().filter_map(listed_gpu));
        setup
            .old_gpu_views
            .extend(devices.old_views.iter().map(old_gpu_view));
        setup.gpu_views.extend(devices.views.iter().map(gpu_view));
    }
    for context in &target.contexts {
        let is_green = context.is_green != 0;
        setup.contexts.push(Context {
            pid: context.pid,
            id: context.id,
            is_green,
            sm_count: context.sm_count,
        });
    }
    for stream in &target.streams {
        setup.streams.push(ListedStream {
            pid: stream.pid,
            id: stream.id,
            priority: stream.priority,
        });
    }
    setup
}

/// Shows `capture` the traced command and its environment, of which it keeps only an MPS cap.
pub fn add_launch_texts(frame: &CaptureFrame, capture: &mut Capture) {
    for environment in properties(frame, ENVIRONMENT_PROPERTY) {
        capture.add_launch_text(&environment);
    }

    for program in frame.options.iter().flat_map(|options| &options.programs) {
        for word in [&program.command].into_iter().chain(&program.arguments) {
            capture.add_launch_text(&String::from_utf8_lossy(word));
        }
        for variable in &program.variables {
            let entry = [&variable.name[..], b"=", &variable.value[..]].concat();
            capture.add_launch_text(&String::from_utf8_lossy(&entry));
        }
    }
}

fn properties(capture: &CaptureFrame, key: u32) -> impl Iterator<Item = String> {
    let all = capture
        .hosts
        .iter()
        .flat_map(|host| &host.properties)
        .flat_map(|properties| &properties.list);
    all.filter(move |property| property.key == key)
        .filter_map(|property| text(&property.value))
}

fn anchor_by_offsets(offsets: &ClockOffsets) -> Option<Ns> {
    let mut anchor: Ns = 0;
    for step in STEPS_TO_UTC {
        anchor = anchor.wrapping_sub(offset(offsets, step)?);
    }
    Some(anchor)
}

fn offset(offsets: &ClockOffsets, kinds: (u32, u32)) -> Option<Ns> {
    let found = offsets
        .list
        .iter()
        .find(|offset| (offset.first_kind, offset.second_kind) == kinds)?;
    // A negative offset is written with a sign, or as its unsigned two's complement.
    let number: i128 = text(&found.nanoseconds)?.parse().ok()?;
    Some(number as Ns)
}

/// How far the first kind of clock is ahead of the second.
fn lead(conversions: &TimeConversions, kinds: (u32, u32)) -> Option<Ns> {
    let clocks = &conversions.clocks.as_ref()?.list;
    let is_of_kind = |id: &[u8], kind: u32| {
        clocks
            .iter()
            .any(|clock| clock.id == id && clock.kind == kind)
    };

    let relations = &conversions.relations.as_ref()?.list;
    let relation = relations.iter().find(|relation| {
        is_of_kind(&relation.first_clock, kinds.0) && is_of_kind(&relation.second_clock, kinds.1)
    })?;

    let Readings { first, second } = relation.samples.first()?.readings.as_ref()?;
    Some(first.wrapping_sub(*second))
}

fn listed_gpu(gpu: &messages::Gpu) -> Option<ListedGpu> {
    Some(ListedGpu {
        id: gpu.id?,
        ordinal: gpu.ordinal,
        name: text(&gpu.name),
        uuid: text(&gpu.uuid),
        bus: text(&gpu.bus),
        sm_count: gpu.sm_count,
        hertz: gpu.hertz.map(|hertz| hertz as f64),
        capability: gpu.major.zip(gpu.minor),
    })
}

fn old_gpu_view(view: &messages::OldGpuView) -> OldGpuView {
    OldGpuView {
        pid: view.pid,
        ordinal: view.ordinal,
        name: text(&view.name),
        bus: text(&view.bus),
        sm_count: view.sm_count,
        capability: view.major.zip(view.minor),
    }
}

fn gpu_view(view: &messages::GpuView) -> GpuView {
    GpuView {
        pid: view.pid,
        ordinal: view.ordinal,
        gpu_id: view.gpu_id,
        uuid: text(&view.uuid),
        sm_count: view.sm_count,
    }
}
