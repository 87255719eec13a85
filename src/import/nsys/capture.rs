//! Turns the records of one capture into a source.
//!
//! `gpu_events.rs`, `cpu_events.rs` and `metrics.rs` give `Capture` its methods for those records.

use std::collections::BTreeSet;

use super::context_switches::ContextSwitches;
use super::diagnostics::StatedLoss;
use super::event_names::EventNames;
use super::gpu_lookup::GpuLookup;
use super::mps_clues::MpsClueCollector;
use super::processes::ProcessLookup;
use super::records::{
    CaptureSetup, ContextSwitch, GlobalId, ListedProcess, RecordTimes, StringId, StringTable,
};
use super::streams::StreamDetails;
use super::tasks::TaskCollector;
use crate::import::activity::timed_span;
use crate::import::final_checks::warn_if_no_kernels;
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::{Clock, MINUTE, Source, SourceBuilder, Span, TrackKind};

/// No time zone is further from UTC.
const MOST_ZONE_MINUTES: i64 = 14 * 60;

pub struct Capture<'a> {
    pub(super) builder: &'a mut SourceBuilder,
    pub(super) strings: &'a StringTable,
    pub(super) names: EventNames<'a>,
    pub(super) gpus: GpuLookup,
    pub(super) processes: ProcessLookup,
    streams: StreamDetails,
    switches: ContextSwitches,
    mps_clues: MpsClueCollector,
    tasks: TaskCollector,
    /// The processes of which nsys doubts that it has all CUDA events.
    doubted_pids: BTreeSet<u32>,
}

impl<'a> Capture<'a> {
    pub fn new(
        builder: &'a mut SourceBuilder,
        strings: &'a StringTable,
        setup: &CaptureSetup,
    ) -> Self {
        set_host_and_clock(&mut builder.source, setup);

        Self {
            gpus: GpuLookup::new(setup, builder),
            builder,
            strings,
            names: EventNames::new(strings),
            processes: ProcessLookup::default(),
            streams: StreamDetails::new(setup),
            switches: ContextSwitches::default(),
            mps_clues: MpsClueCollector::default(),
            tasks: TaskCollector::default(),
            doubted_pids: BTreeSet::new(),
        }
    }

    pub fn add_listed_process(&mut self, process: &ListedProcess) {
        self.mps_clues.see_process(process, self.strings);
        self.tasks.see_process(process, self.strings);
        self.processes.add_listed(process);
    }

    pub fn add_thread_name(&mut self, thread: GlobalId, name: StringId) {
        if let Some(name) = self.strings.name(name) {
            self.processes.add_thread_name(thread, name);
        }
    }

    pub fn add_rank(&mut self, thread: GlobalId, rank: u32) {
        self.processes.add_rank(thread, rank);
    }

    pub fn add_context_switch(&mut self, switch: &ContextSwitch) {
        self.switches.add(switch);
    }

    /// Takes a part of the traced command.
    pub fn add_launch_text(&mut self, text: &str) {
        self.mps_clues.see_launch_text(text);
    }

    /// Takes `NAME=value` from the environment that nsys gave it, or several parted by semicolons.
    pub fn add_launch_variables(&mut self, variables: &str) {
        self.mps_clues.see_launch_text(variables);
        self.tasks.see_launch_variables(variables);
    }

    pub fn add_stated_loss(&mut self, loss: StatedLoss) {
        match loss {
            StatedLoss::Dropped { count } => {
                let warnings = &mut self.builder.source.warnings;
                warnings.warn_many(ProfilerWarning::CudaEventsDropped, count);
            }
            StatedLoss::Possible { process } => {
                self.doubted_pids.insert(process.pid());
            }
        }
    }

    /// Adds what needs every record to have been seen.
    pub fn finish(mut self) {
        self.switches
            .add_turns(&mut self.gpus, &self.processes, self.builder);

        let source = &mut self.builder.source;
        self.streams.describe_tracks(source);
        self.processes.describe_processes(source);
        self.tasks.label_processes(source);
        warn_of_doubted_processes(source, &self.doubted_pids);
        source.metadata.mps_clues = self.mps_clues.finish(source, self.gpus.into_reduced_sms());

        warn_if_no_kernels(
            self.builder,
            "Record with `nsys profile --trace cuda PROGRAM`",
        );
    }

    /// The record's span. A record without one is counted in a warning.
    #[inline]
    pub(super) fn span_or_warn(&mut self, times: RecordTimes) -> Option<Span> {
        let span = timed_span(times.start, times.end);
        if span.is_none() {
            self.builder.count_untimed(1);
        }
        span
    }
}

fn warn_of_doubted_processes(source: &mut Source, doubted_pids: &BTreeSet<u32>) {
    let mut pids_with_cuda = BTreeSet::new();
    for track in &source.tracks {
        let kind = track.key.kind;
        if let Some(process) = track.key.process
            && (kind.stream().is_some() || matches!(kind, TrackKind::Calls { .. }))
        {
            pids_with_cuda.extend(source.processes[process].pid);
        }
    }

    for &pid in doubted_pids.intersection(&pids_with_cuda) {
        source
            .warnings
            .warn(ProfilerWarning::CudaEventsMayBeMissing { pid });
    }
}

fn set_host_and_clock(source: &mut Source, setup: &CaptureSetup) {
    source.metadata.host.clone_from(&setup.host);
    source.metadata.resolution = 1;
    source.metadata.counts_from_start = true;

    if let Some(anchor) = setup.anchor
        && anchor > 0
    {
        source.metadata.clock = Clock::Utc { anchor };
    }
    if let Some(minutes) = setup.zone_minutes
        && minutes.abs() <= MOST_ZONE_MINUTES
    {
        source.metadata.utc_offset = Some(minutes * MINUTE);
    }
}
