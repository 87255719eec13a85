//! Which GPU a device number means. Events give CUDA's ordinal, which differs by process and from nsys's own id.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::records::{GpuView, ListedGpu, OldGpuView, Setup};
use super::sm_counts::sm_count_of;
use crate::model::SourceGpuId;
use crate::model::{BusAddress, GpuInfo, ReducedSms, SourceBuilder, WarningKind, normalize_uuid};

/// Each hash map gives or takes an index into the source's GPUs.
#[derive(Default)]
pub struct Devices {
    by_id: FxHashMap<u32, SourceGpuId>,
    by_ordinal: FxHashMap<u32, SourceGpuId>,
    by_pid_and_ordinal: FxHashMap<(u32, u32), SourceGpuId>,
    rated_hertz: FxHashMap<SourceGpuId, f64>,
    /// By pid, the processes that see fewer SMs than their GPU has.
    pub reduced_sms: BTreeMap<u32, ReducedSms>,
}

impl Devices {
    pub fn new(setup: &Setup, builder: &mut SourceBuilder) -> Self {
        let mut devices = Self::default();
        for gpu in &setup.gpus {
            devices.add_listed(gpu, builder);
        }

        let mut old_views: Vec<_> = setup.old_gpu_views.iter().collect();
        // The first view of a GPU may have to give its SM count, and the largest is the least capped.
        old_views.sort_by_key(|view| std::cmp::Reverse(view.sm_count));
        // Each view searches the GPUs, and a file with too many of those is refused anyway.
        for view in old_views {
            if builder.excess().is_some() {
                return devices;
            }
            devices.add_old_view(view, builder);
        }

        for view in &setup.gpu_views {
            if builder.excess().is_some() {
                return devices;
            }
            devices.add_view(view, builder);
        }
        devices
    }

    fn add_listed(&mut self, listed: &ListedGpu, builder: &mut SourceBuilder) {
        let gpu = builder.add_gpu(GpuInfo {
            index: listed.ordinal.or(Some(listed.id)),
            name: listed.name.clone(),
            uuid: listed.uuid.as_deref().and_then(normalize_uuid),
            bus: listed.bus.as_deref().and_then(BusAddress::parse),
            sm_count: listed.sm_count.filter(|&count| count > 0),
            capability: listed.capability,
            ..GpuInfo::default()
        });
        self.by_id.insert(listed.id, gpu);

        // Windows lists a software adapter without SMs, whose ordinal is 0 as well.
        if let Some(ordinal) = listed.ordinal
            && (listed.sm_count != Some(0) || !self.by_ordinal.contains_key(&ordinal))
        {
            self.by_ordinal.insert(ordinal, gpu);
        }
        if let Some(hertz) = listed.hertz {
            self.rated_hertz.insert(gpu, hertz);
        }
    }

    fn add_old_view(&mut self, view: &OldGpuView, builder: &mut SourceBuilder) {
        let info = GpuInfo {
            index: view.ordinal,
            name: view.name.clone(),
            bus: view.bus.as_deref().and_then(BusAddress::parse),
            sm_count: view
                .name
                .as_deref()
                .and_then(sm_count_of)
                .max(view.sm_count),
            capability: view.capability,
            ..GpuInfo::default()
        };
        let known = find_viewed(&builder.source.gpus, &info);
        let gpu = known.unwrap_or_else(|| builder.add_gpu(GpuInfo::default()));
        builder.source.gpus[gpu].complete_from(&info);

        if let Some(ordinal) = view.ordinal {
            self.by_ordinal.entry(ordinal).or_insert(gpu);
        }
        if let (Some(pid), Some(ordinal)) = (view.pid, view.ordinal) {
            self.by_pid_and_ordinal.insert((pid, ordinal), gpu);
        }
        if info.mig_profile().is_none() {
            self.note_seen_sms(view.pid, view.sm_count, &builder.source.gpus[gpu]);
        }
    }

    fn add_view(&mut self, view: &GpuView, builder: &mut SourceBuilder) {
        let listed = view.gpu_id.and_then(|id| self.by_id.get(&id).copied());
        let gpu = match view.uuid.as_deref().and_then(normalize_uuid) {
            Some(uuid) => Some(gpu_with_uuid(uuid, view, listed, builder)),
            None => listed,
        };

        if let (Some(pid), Some(ordinal), Some(gpu)) = (view.pid, view.ordinal, gpu) {
            self.by_pid_and_ordinal.insert((pid, ordinal), gpu);
            self.note_seen_sms(view.pid, view.sm_count, &builder.source.gpus[gpu]);
        }
    }

    fn note_seen_sms(&mut self, pid: Option<u32>, seen: Option<u32>, gpu: &GpuInfo) {
        if let (Some(pid), Some(seen), Some(total)) = (pid, seen, gpu.sm_count)
            && (1..total).contains(&seen)
            && gpu.mig_profile().is_none()
        {
            self.reduced_sms.insert(pid, ReducedSms { seen, total });
        }
    }

    #[inline]
    pub fn of_event(
        &mut self,
        pid: Option<u32>,
        ordinal: u32,
        builder: &mut SourceBuilder,
    ) -> SourceGpuId {
        let known = pid
            .and_then(|pid| self.by_pid_and_ordinal.get(&(pid, ordinal)))
            .or_else(|| self.by_ordinal.get(&ordinal));
        known
            .copied()
            .unwrap_or_else(|| self.with_id(ordinal, builder))
    }

    pub fn with_id(&mut self, id: u32, builder: &mut SourceBuilder) -> SourceGpuId {
        *self.by_id.entry(id).or_insert_with(|| {
            builder.warn_in_words(WarningKind::UnknownGpu, || {
                "It does not describe its GPUs, so they are told apart by device number alone"
                    .into()
            });
            builder.add_gpu(GpuInfo {
                index: Some(id),
                ..GpuInfo::default()
            })
        })
    }

    pub fn rated_hertz(&self, gpu: SourceGpuId) -> Option<f64> {
        self.rated_hertz.get(&gpu).copied()
    }
}

/// The GPU that an old view shows: by its bus, or else the only one of its name, or else one that a view added before.
fn find_viewed(
    gpus: &typed_index_collections::TiSlice<SourceGpuId, GpuInfo>,
    view: &GpuInfo,
) -> Option<SourceGpuId> {
    if view.bus.is_some() {
        return gpus.position(|gpu| gpu.bus == view.bus);
    }

    let has_its_name = |gpu: &GpuInfo| gpu.name == view.name;
    let listed: Vec<_> = gpus
        .keys()
        .filter(|&gpu| gpus[gpu].bus.is_some() && has_its_name(&gpus[gpu]))
        .collect();
    if let [only] = listed[..] {
        return Some(only);
    }
    gpus.position(|gpu| gpu.bus.is_none() && has_its_name(gpu) && gpu.index == view.index)
}

/// A UUID that the list of GPUs lacks is a MIG instance of the listed GPU.
fn gpu_with_uuid(
    uuid: String,
    view: &GpuView,
    listed: Option<SourceGpuId>,
    builder: &mut SourceBuilder,
) -> SourceGpuId {
    let uuid = Some(uuid);
    if let Some(known) = builder.source.gpus.position(|gpu| gpu.uuid == uuid) {
        return known;
    }

    let mut instance = GpuInfo {
        uuid,
        sm_count: view.sm_count,
        ..GpuInfo::default()
    };
    if let Some(card) = listed {
        instance.complete_from(&builder.source.gpus[card]);
    }
    builder.add_gpu(instance)
}
