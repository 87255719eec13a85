//! Which GPU a device number means. Events give CUDA's ordinal, which differs by process and from nsys's own id.

use rustc_hash::FxHashMap;

use crate::import::Cause;
use crate::import::sqlite::Database;
use crate::model::{BusAddress, GpuInfo, SourceBuilder, WarningKind, normalize_uuid};

/// Each map gives an index into the source's GPUs.
#[derive(Default)]
pub struct Devices {
    by_id: FxHashMap<u32, usize>,
    by_ordinal: FxHashMap<u32, usize>,
    by_pid_and_ordinal: FxHashMap<(u32, u32), usize>,
    rated_hertz: FxHashMap<usize, f64>,
}

impl Devices {
    pub fn read(db: &Database, builder: &mut SourceBuilder) -> Result<Self, Cause> {
        let mut devices = Self::default();
        devices.read_gpus(db, builder)?;
        devices.read_old_process_views(db, builder)?;
        devices.read_process_views(db, builder)?;
        Ok(devices)
    }

    fn read_gpus(&mut self, db: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
        let columns =
            ["id", "cuDevice", "name", "uuid", "busLocation", "smCount", "clockRate", "computeMajor", "computeMinor"];
        db.scan("TARGET_INFO_GPU", columns, |[id, ordinal, name, uuid, bus, sms, hertz, major, minor]| {
            let Some(id) = id.small() else { return };
            let gpu = builder.add_gpu(GpuInfo {
                index: ordinal.small().or(Some(id)),
                name: name.text(),
                uuid: uuid.text().and_then(|uuid| normalize_uuid(&uuid)),
                bus: bus.text().and_then(|bus| BusAddress::parse(&bus)),
                sm_count: sms.small().filter(|&sms| sms > 0),
                capability: major.small().zip(minor.small()),
                ..GpuInfo::default()
            });
            self.by_id.insert(id, gpu);
            self.by_ordinal.extend(ordinal.small().map(|ordinal| (ordinal, gpu)));
            self.rated_hertz.extend(hertz.number().map(|hertz| (gpu, hertz)));
        })
    }

    /// The oldest exports list each GPU once per process.
    fn read_old_process_views(&mut self, db: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
        let columns = [
            "pid",
            "deviceId",
            "name",
            "pciBusId",
            "numMultiprocessors",
            "computeCapabilityMajor",
            "computeCapabilityMinor",
        ];
        db.scan("TARGET_INFO_CUDA_GPU", columns, |[pid, ordinal, name, bus, sms, major, minor]| {
            let bus = bus.text().and_then(|bus| BusAddress::parse(&bus));
            let capability = major.small().zip(minor.small());
            let info = GpuInfo {
                index: ordinal.small(),
                name: name.text(),
                bus,
                sm_count: sms.small(),
                capability,
                ..GpuInfo::default()
            };
            let known =
                builder.source.gpus.iter().position(|gpu| if bus.is_some() { gpu.bus == bus } else { *gpu == info });
            let gpu = known.unwrap_or_else(|| builder.add_gpu(GpuInfo::default()));
            builder.source.gpus[gpu].complete_from(&info);
            if let Some(ordinal) = ordinal.small() {
                self.by_ordinal.entry(ordinal).or_insert(gpu);
                self.by_pid_and_ordinal.extend(pid.small().map(|pid| ((pid, ordinal), gpu)));
            }
        })
    }

    fn read_process_views(&mut self, db: &Database, builder: &mut SourceBuilder) -> Result<(), Cause> {
        let columns = ["pid", "cudaId", "gpuId", "uuid", "numMultiprocessors"];
        db.scan("TARGET_INFO_CUDA_DEVICE", columns, |[pid, ordinal, id, uuid, sms]| {
            let listed = id.small().and_then(|id| self.by_id.get(&id).copied());
            let gpu = match uuid.text().and_then(|uuid| normalize_uuid(&uuid)) {
                None => listed,
                uuid => builder.source.gpus.iter().position(|gpu| gpu.uuid == uuid).or_else(|| {
                    // A UUID that the GPU table lacks is a MIG instance of the listed GPU.
                    let mut instance = GpuInfo { uuid, sm_count: sms.small(), ..GpuInfo::default() };
                    instance.complete_from(&listed.map(|gpu| builder.source.gpus[gpu].clone()).unwrap_or_default());
                    Some(builder.add_gpu(instance))
                }),
            };
            self.by_pid_and_ordinal.extend(pid.small().zip(ordinal.small()).zip(gpu));
        })
    }

    pub fn of_event(&mut self, pid: Option<u32>, ordinal: u32, builder: &mut SourceBuilder) -> usize {
        let known =
            pid.and_then(|pid| self.by_pid_and_ordinal.get(&(pid, ordinal))).or_else(|| self.by_ordinal.get(&ordinal));
        known.copied().unwrap_or_else(|| self.with_id(ordinal, builder))
    }

    pub fn with_id(&mut self, id: u32, builder: &mut SourceBuilder) -> usize {
        *self.by_id.entry(id).or_insert_with(|| {
            builder.warn(WarningKind::UnknownGpu, || {
                "It does not describe its GPUs, so they are told apart by device number alone".into()
            });
            builder.add_gpu(GpuInfo { index: Some(id), ..GpuInfo::default() })
        })
    }

    pub fn rated_hertz(&self, gpu: usize) -> Option<f64> {
        self.rated_hertz.get(&gpu).copied()
    }
}
