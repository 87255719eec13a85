//! The tables of an export that describe the host, its clock and its GPUs.

use jiff::civil::DateTime;

use crate::import::error::Cause;
use crate::import::nsys::records::{
    CaptureSetup, GpuView, ListedContext, ListedGpu, ListedStream, OldGpuView,
};
use crate::import::sqlite::{Database, SqlValue};

pub fn read(database: &Database) -> Result<CaptureSetup, Cause> {
    let mut setup = CaptureSetup::default();
    read_clock(database, &mut setup)?;
    read_host(database, &mut setup)?;
    read_gpus(database, &mut setup)?;
    read_old_gpu_views(database, &mut setup)?;
    read_gpu_views(database, &mut setup)?;
    read_contexts(database, &mut setup)?;
    read_streams(database, &mut setup)?;
    Ok(setup)
}

fn read_clock(database: &Database, setup: &mut CaptureSetup) -> Result<(), Cause> {
    let columns = ["utcEpochNs", "utcTime", "localTime"];

    database.scan("TARGET_INFO_SESSION_START_TIME", columns, |row| {
        let [anchor, utc, local] = row;
        setup.anchor = anchor.as_i64();
        setup.zone_minutes = minutes_between(utc, local);
    })
}

fn minutes_between(earlier: SqlValue, later: SqlValue) -> Option<i64> {
    let earlier: DateTime = earlier.text()?.parse().ok()?;
    let later: DateTime = later.text()?.parse().ok()?;
    Some(later.duration_since(earlier).as_mins())
}

fn read_host(database: &Database, setup: &mut CaptureSetup) -> Result<(), Cause> {
    database.scan("TARGET_INFO_SYSTEM_ENV", ["name", "value"], |row| {
        let [name, value] = row;
        if name.text().as_deref() == Some("Hostname") {
            setup.host = value.text();
        }
    })
}

fn read_gpus(database: &Database, setup: &mut CaptureSetup) -> Result<(), Cause> {
    let columns = [
        "id",
        "cuDevice",
        "name",
        "uuid",
        "busLocation",
        "smCount",
        "clockRate",
        "computeMajor",
        "computeMinor",
    ];

    database.scan("TARGET_INFO_GPU", columns, |row| {
        let [id, ordinal, name, uuid, bus, sm_count, hertz, major, minor] = row;
        let Some(id) = id.as_u32() else {
            return;
        };

        setup.gpus.push(ListedGpu {
            id,
            ordinal: ordinal.as_u32(),
            name: name.text(),
            uuid: uuid.text(),
            bus: bus.text(),
            sm_count: sm_count.as_u32(),
            hertz: hertz.as_f64(),
            capability: major.as_u32().zip(minor.as_u32()),
        });
    })
}

fn read_old_gpu_views(database: &Database, setup: &mut CaptureSetup) -> Result<(), Cause> {
    let columns = [
        "pid",
        "deviceId",
        "name",
        "pciBusId",
        "numMultiprocessors",
        "computeCapabilityMajor",
        "computeCapabilityMinor",
    ];

    database.scan("TARGET_INFO_CUDA_GPU", columns, |row| {
        let [pid, ordinal, name, bus, sm_count, major, minor] = row;
        setup.old_gpu_views.push(OldGpuView {
            pid: pid.as_u32(),
            ordinal: ordinal.as_u32(),
            name: name.text(),
            bus: bus.text(),
            sm_count: sm_count.as_u32(),
            capability: major.as_u32().zip(minor.as_u32()),
        });
    })
}

fn read_gpu_views(database: &Database, setup: &mut CaptureSetup) -> Result<(), Cause> {
    let columns = ["pid", "cudaId", "gpuId", "uuid", "numMultiprocessors"];

    database.scan("TARGET_INFO_CUDA_DEVICE", columns, |row| {
        let [pid, ordinal, gpu_id, uuid, sm_count] = row;
        setup.gpu_views.push(GpuView {
            pid: pid.as_u32(),
            ordinal: ordinal.as_u32(),
            gpu_id: gpu_id.as_u32(),
            uuid: uuid.text(),
            sm_count: sm_count.as_u32(),
        });
    })
}

fn read_contexts(database: &Database, setup: &mut CaptureSetup) -> Result<(), Cause> {
    let columns = [
        "processId",
        "contextId",
        "isGreenContext",
        "numMultiprocessors",
    ];

    database.scan("TARGET_INFO_CUDA_CONTEXT_INFO", columns, |row| {
        let [pid, id, is_green, sm_count] = row;
        setup.contexts.push(ListedContext {
            pid: pid.as_u32(),
            id: id.as_i64(),
            is_green: is_green.as_i64().is_some_and(|flag| flag != 0),
            sm_count: sm_count.as_u32(),
        });
    })
}

fn read_streams(database: &Database, setup: &mut CaptureSetup) -> Result<(), Cause> {
    let columns = ["processId", "streamId", "priority"];

    database.scan("TARGET_INFO_CUDA_STREAM", columns, |[pid, id, priority]| {
        setup.streams.push(ListedStream {
            pid: pid.as_u32(),
            id: id.as_i64(),
            priority: priority.as_i64(),
        });
    })
}
