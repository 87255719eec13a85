//! What a rule is given: one GPU or one process, with its totals in the range.

use typed_index_collections::{TiSlice, TiVec};

use super::dram_use::DramUse;
use super::facts::FindingFacts;
use super::finding::Finding;
use crate::analysis::activity::{CapStack, GpuActivity};
use crate::analysis::gpu_kind::GpuKind;
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::analysis::queries::{EventScope, TypeTime};
use crate::analysis::statistics::{GpuStatistics, ProcessStatistics};
use crate::harmonize::{Gpu, GpuId, Process, ProcessId, Server, Timeline};
use crate::model::Span;

pub struct GpuInRange<'a> {
    pub analysis: &'a Analysis,
    pub timeline: &'a Timeline,
    pub id: GpuId,
    pub gpu: &'a Gpu,
    pub gpu_kind: GpuKind,
    pub activity: &'a GpuActivity,
    pub caps: &'a CapStack,
    pub statistics: &'a GpuStatistics,
    pub all_statistics: &'a TiSlice<GpuId, GpuStatistics>,
    pub range: Span,
    /// These two are empty for each process unless a report of Nsight Compute is open.
    pub kernel_times: TiVec<ProcessId, Vec<TypeTime>>,
    pub dram_use: TiVec<ProcessId, Option<DramUse>>,
}

#[derive(Clone, Copy)]
pub struct ProcessInRange<'a> {
    pub id: ProcessId,
    pub process: &'a Process,
    pub totals: &'a ProcessStatistics,
}

impl ProcessInRange<'_> {
    pub fn title(self) -> String {
        self.process.title.clone()
    }
}

impl<'a> GpuInRange<'a> {
    pub fn new(
        analysis: &'a Analysis,
        id: GpuId,
        all_statistics: &'a TiSlice<GpuId, GpuStatistics>,
        range: Span,
    ) -> Self {
        let timeline = &analysis.timeline;
        let gpu = &timeline.gpus[id];
        let range = timeline.within_extract_of(gpu, range);

        let mut kernel_times = TiVec::new();
        let mut dram_use = TiVec::new();
        for (process, totals) in all_statistics[id].processes.iter_enumerated() {
            let place = Place { gpu: id, process };
            let kernels = TypeTime::of_process(analysis, place, &EventScope::within(range));

            dram_use.push(DramUse::of(analysis, &kernels, range, totals.busy));
            kernel_times.push(kernels);
        }

        Self {
            analysis,
            timeline,
            id,
            gpu,
            gpu_kind: GpuKind::of(timeline, gpu),
            activity: &analysis.activity[id],
            caps: &analysis.caps[id],
            statistics: &all_statistics[id],
            all_statistics,
            range,
            kernel_times,
            dram_use,
        }
    }

    /// Present if much of the process's busy time needs DRAM's bandwidth.
    pub fn heavy_dram_use(&self, id: ProcessId) -> Option<&DramUse> {
        let dram_use = self.dram_use[id].as_ref()?;
        dram_use.is_heavy().then_some(dram_use)
    }

    pub fn process(&self, id: ProcessId) -> ProcessInRange<'a> {
        ProcessInRange {
            id,
            process: &self.gpu.processes[id],
            totals: &self.statistics.processes[id],
        }
    }

    pub fn processes(&self) -> impl Iterator<Item = ProcessInRange<'a>> {
        self.gpu.processes.keys().map(|id| self.process(id))
    }

    /// The part of the range in which a process was on the GPU or a client, if there is any.
    pub fn time_present(&self, process: &Process) -> Option<Span> {
        let client = process.membership.client();
        let connected = client.map(|client| client.connection.sure);
        let present = process.lifetime.or(process.gpu_bounds).or(connected)?;

        if !present.meets(self.range) {
            return None;
        }
        Some(present.clipped(self.range))
    }

    /// The first MPS server that ran on this GPU at some time in `span`.
    pub fn server_during(&self, span: Span) -> Option<&'a Server> {
        let mut servers = self
            .gpu
            .servers
            .iter()
            .map(|&id| &self.timeline.servers[id]);
        servers.find(|server| server.lifetime.clipped(span).duration() > 0)
    }

    /// A finding about the GPU as a whole.
    pub fn finding(&self, facts: FindingFacts, span: Span) -> Finding {
        let mut finding = Finding::new(facts, span);
        finding.gpu = Some(self.id);
        finding.gpu_kind = self.gpu_kind;
        finding.is_simulated = self.gpu.info.is_simulated;

        // The group of things on no known GPU has no key, and is not named.
        if self.timeline.gpus.len() > 1 && self.gpu.key().is_some() {
            finding.gpu_title = Some(self.gpu.title.clone());
        }
        finding
    }

    /// A finding about one of the GPU's processes.
    pub fn finding_about(&self, process: ProcessId, facts: FindingFacts, span: Span) -> Finding {
        Finding {
            process: Some(process),
            pid: self.gpu.processes[process].pid,
            ..self.finding(facts, span)
        }
    }
}
