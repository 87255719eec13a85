//! Which of the source's GPUs a number in the file means.
//!
//! Metrics and context switches give nsys's own id for a GPU. Events give CUDA's ordinal, which
//! differs from process to process. A file joins the two with *views*: records of how one process
//! saw one GPU. A view also tells how many SMs the process saw, which an MPS cap lowers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use typed_index_collections::TiSlice;

use super::records::{CaptureSetup, GpuView, ListedGpu, OldGpuView};
use super::sm_counts::sm_count_of;
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::{BusAddress, GpuInfo, ReducedSms, SourceBuilder, SourceGpuId, normalize_uuid};

#[derive(Default)]
pub struct GpuLookup {
    by_id: FxHashMap<u32, SourceGpuId>,
    by_pid_and_ordinal: FxHashMap<(u32, u32), SourceGpuId>,
    /// For the processes that have no view.
    by_ordinal: FxHashMap<u32, SourceGpuId>,
    rated_hertz: FxHashMap<SourceGpuId, f64>,
    reduced_sms_by_pid: BTreeMap<u32, ReducedSms>,
}

impl GpuLookup {
    /// Adds the GPUs that `setup` describes to the source.
    pub fn new(setup: &CaptureSetup, builder: &mut SourceBuilder) -> Self {
        let mut lookup = Self::default();
        for gpu in &setup.gpus {
            lookup.add_listed(gpu, builder);
        }

        // The first view of a GPU may have to give its SM count, and the largest is least capped.
        let mut old_views: Vec<_> = setup.old_gpu_views.iter().collect();
        old_views.sort_by_key(|view| Reverse(view.sm_count));

        // Each view searches the GPUs, and a file with too many of those is refused anyway.
        for view in old_views {
            if builder.exceeded_limit().is_some() {
                return lookup;
            }
            lookup.add_old_view(view, builder);
        }
        for view in &setup.gpu_views {
            if builder.exceeded_limit().is_some() {
                return lookup;
            }
            lookup.add_view(view, builder);
        }
        lookup
    }

    /// The GPU that a process means by an ordinal.
    #[inline]
    pub fn of_event(
        &mut self,
        pid: Option<u32>,
        ordinal: u32,
        builder: &mut SourceBuilder,
    ) -> SourceGpuId {
        if let Some(pid) = pid
            && let Some(&gpu) = self.by_pid_and_ordinal.get(&(pid, ordinal))
        {
            return gpu;
        }

        match self.by_ordinal.get(&ordinal) {
            Some(&gpu) => gpu,
            None => self.with_id(ordinal, builder),
        }
    }

    /// The GPU with nsys's id. One that the file does not describe is added, with a warning.
    pub fn with_id(&mut self, id: u32, builder: &mut SourceBuilder) -> SourceGpuId {
        *self.by_id.entry(id).or_insert_with(|| {
            builder.warn(ProfilerWarning::GpusNotDescribed);
            builder.add_gpu(GpuInfo {
                index: Some(id),
                ..GpuInfo::default()
            })
        })
    }

    pub fn rated_hertz(&self, gpu: SourceGpuId) -> Option<f64> {
        self.rated_hertz.get(&gpu).copied()
    }

    /// By pid, the processes that see fewer SMs than their GPU has.
    pub fn into_reduced_sms(self) -> BTreeMap<u32, ReducedSms> {
        self.reduced_sms_by_pid
    }

    fn add_listed(&mut self, listed: &ListedGpu, builder: &mut SourceBuilder) {
        let gpu = builder.add_gpu(GpuInfo {
            index: Some(listed.ordinal.unwrap_or(listed.id)),
            name: listed.name.clone(),
            uuid: listed.uuid.as_deref().and_then(normalize_uuid),
            bus: listed.bus.as_deref().and_then(BusAddress::parse),
            sm_count: listed.sm_count.filter(|&count| count > 0),
            capability: listed.capability,
            ..GpuInfo::default()
        });
        self.by_id.insert(listed.id, gpu);

        // Windows lists a software adapter without SMs, whose ordinal is 0 as well.
        let is_software_adapter = listed.sm_count == Some(0);
        if let Some(ordinal) = listed.ordinal
            && !(is_software_adapter && self.by_ordinal.contains_key(&ordinal))
        {
            self.by_ordinal.insert(ordinal, gpu);
        }

        if let Some(hertz) = listed.hertz {
            self.rated_hertz.insert(gpu, hertz);
        }
    }

    fn add_old_view(&mut self, view: &OldGpuView, builder: &mut SourceBuilder) {
        let sm_count_of_model = view.name.as_deref().and_then(sm_count_of);
        let viewed = GpuInfo {
            index: view.ordinal,
            name: view.name.clone(),
            bus: view.bus.as_deref().and_then(BusAddress::parse),
            sm_count: sm_count_of_model.max(view.sm_count),
            capability: view.capability,
            ..GpuInfo::default()
        };

        let known = find_viewed_gpu(&builder.source.metadata.gpus, &viewed);
        let gpu = known.unwrap_or_else(|| builder.add_gpu(GpuInfo::default()));
        builder.source.metadata.gpus[gpu].complete_from(&viewed);

        if let Some(ordinal) = view.ordinal {
            self.by_ordinal.entry(ordinal).or_insert(gpu);
        }

        let Some(pid) = view.pid else {
            return;
        };
        if let Some(ordinal) = view.ordinal {
            self.by_pid_and_ordinal.insert((pid, ordinal), gpu);
        }
        if viewed.mig_profile().is_none() {
            self.note_seen_sms(pid, view.sm_count, &builder.source.metadata.gpus[gpu]);
        }
    }

    fn add_view(&mut self, view: &GpuView, builder: &mut SourceBuilder) {
        let listed = view.gpu_id.and_then(|id| self.by_id.get(&id).copied());
        let gpu = match view.uuid.as_deref().and_then(normalize_uuid) {
            Some(uuid) => Some(gpu_with_uuid(uuid, view, listed, builder)),
            None => listed,
        };

        if let Some(gpu) = gpu
            && let Some(pid) = view.pid
            && let Some(ordinal) = view.ordinal
        {
            self.by_pid_and_ordinal.insert((pid, ordinal), gpu);
            self.note_seen_sms(pid, view.sm_count, &builder.source.metadata.gpus[gpu]);
        }
    }

    /// A MIG instance has fewer SMs than its card without any cap.
    fn note_seen_sms(&mut self, pid: u32, seen: Option<u32>, gpu: &GpuInfo) {
        if let Some(seen) = seen
            && let Some(total) = gpu.sm_count
            && (1..total).contains(&seen)
            && gpu.mig_profile().is_none()
        {
            let reduced = ReducedSms { seen, total };
            self.reduced_sms_by_pid.insert(pid, reduced);
        }
    }
}

/// The GPU that an old view shows: the one on its bus, or else the only listed one of its name, or
/// else one that an earlier view added.
fn find_viewed_gpu(gpus: &TiSlice<SourceGpuId, GpuInfo>, viewed: &GpuInfo) -> Option<SourceGpuId> {
    if viewed.bus.is_some() {
        return gpus.position(|gpu| gpu.bus == viewed.bus);
    }

    let is_listed_namesake = |id: &SourceGpuId| {
        let gpu = &gpus[*id];
        gpu.bus.is_some() && gpu.name == viewed.name
    };
    let namesakes: Vec<_> = gpus.keys().filter(is_listed_namesake).collect();
    if let [only] = namesakes[..] {
        return Some(only);
    }

    gpus.position(|gpu| gpu.bus.is_none() && gpu.name == viewed.name && gpu.index == viewed.index)
}

/// A UUID that the list of GPUs lacks is that of a MIG instance, on the `listed` card.
fn gpu_with_uuid(
    uuid: String,
    view: &GpuView,
    listed: Option<SourceGpuId>,
    builder: &mut SourceBuilder,
) -> SourceGpuId {
    let gpus = &builder.source.metadata.gpus;
    if let Some(known) = gpus.position(|gpu| gpu.uuid.as_ref() == Some(&uuid)) {
        return known;
    }

    let mut instance = GpuInfo {
        uuid: Some(uuid),
        sm_count: view.sm_count,
        ..GpuInfo::default()
    };
    if let Some(card) = listed {
        instance.complete_from(&gpus[card]);
    }
    builder.add_gpu(instance)
}
