//! Turns the records of one capture into a source. The files beside this one add each kind of record.

use rustc_hash::FxHashMap;

use super::clues::Clues;
use super::devices::Devices;
use super::processes::Processes;
use super::records::{Context, ListedStream, Setup, StringId, Strings, Times, name_in};
use super::switches::Switches;
use crate::import::work::warn_if_no_kernels;
use crate::model::{Clock, MINUTE, NameId, SourceBuilder, Span, TrackKind};

const MOST_ZONE_MINUTES: i64 = 14 * 60;

pub struct Capture<'a> {
    pub(super) builder: &'a mut SourceBuilder,
    pub(super) strings: &'a Strings,
    pub(super) devices: Devices,
    pub(super) processes: Processes,
    pub(super) switches: Switches,
    pub(super) clues: Clues,
    contexts: Vec<Context>,
    streams: Vec<ListedStream>,
    kernel_names: FxHashMap<Option<StringId>, NameId>,
    other_names: FxHashMap<Option<StringId>, NameId>,
}

impl<'a> Capture<'a> {
    pub fn new(builder: &'a mut SourceBuilder, strings: &'a Strings, setup: Setup) -> Self {
        let devices = Devices::new(&setup, builder);

        let source = &mut builder.source;
        source.resolution = 1;
        source.counts_from_start = true;
        source.host = setup.host;
        if let Some(anchor) = setup.anchor.filter(|&anchor| anchor > 0) {
            source.clock = Clock::Utc { anchor };
        }
        if let Some(minutes) = setup
            .zone_minutes
            .filter(|minutes| minutes.abs() <= MOST_ZONE_MINUTES)
        {
            source.utc_offset = Some(minutes * MINUTE);
        }

        Self {
            builder,
            strings,
            devices,
            processes: Processes::default(),
            switches: Switches::default(),
            clues: Clues::default(),
            contexts: setup.contexts,
            streams: setup.streams,
            kernel_names: FxHashMap::default(),
            other_names: FxHashMap::default(),
        }
    }

    /// After the last record.
    pub fn finish(mut self) {
        self.add_turns();
        self.describe_streams();
        self.describe_processes();
        self.add_mps_clues();
        warn_if_no_kernels(self.builder, "Record with `nsys profile --trace cuda`");
    }

    pub(super) fn kernel_name(&mut self, id: Option<StringId>) -> NameId {
        let names = &mut self.builder.source.names;
        *self
            .kernel_names
            .entry(id)
            .or_insert_with(|| names.intern_kernel(text_of(self.strings, id)))
    }

    pub(super) fn name(&mut self, id: Option<StringId>) -> NameId {
        let names = &mut self.builder.source.names;
        *self
            .other_names
            .entry(id)
            .or_insert_with(|| names.intern(without_api_version(text_of(self.strings, id))))
    }

    /// Whether some event has that string for its name.
    pub fn is_event_name(&self, id: StringId) -> bool {
        self.kernel_names.contains_key(&Some(id)) || self.other_names.contains_key(&Some(id))
    }

    /// CUPTI writes zeros where it could not time a record.
    #[inline]
    pub(super) fn span(&mut self, times: Times) -> Option<Span> {
        match (times.start, times.end) {
            (Some(start), Some(end)) if start != 0 || end != 0 => Some(Span::new(start, end)),
            _ => {
                self.builder.count_untimed(1);
                None
            }
        }
    }

    fn describe_streams(&mut self) {
        let mut priorities = FxHashMap::default();
        for stream in &self.streams {
            if let Some(priority) = stream.priority {
                priorities.insert((stream.pid, stream.id), priority as i32);
            }
        }

        let mut green_sms = FxHashMap::default();
        for context in self.contexts.iter().filter(|context| context.is_green) {
            if let Some(sm_count) = context.sm_count.filter(|&count| count > 0) {
                green_sms.insert((context.pid, context.id), sm_count);
            }
        }

        let source = &mut self.builder.source;
        for track in &mut source.tracks {
            if let (TrackKind::Work(stream), Some(process)) = (track.key.kind, track.key.process) {
                let pid = source.processes[process].pid;
                let context = stream.green_context.unwrap_or(stream.context);
                track.priority = priorities.get(&(pid, Some(stream.id))).copied();
                track.green_sms = green_sms.get(&(pid, Some(context))).copied();
            }
        }
    }
}

fn text_of(strings: &Strings, id: Option<StringId>) -> &str {
    id.and_then(|id| name_in(strings, id))
        .unwrap_or("(unnamed)")
}

/// `cudaLaunchKernel_v7000` is how CUPTI spells `cudaLaunchKernel`.
fn without_api_version(name: &str) -> &str {
    match name.rsplit_once("_v") {
        Some((call, version))
            if name.starts_with("cuda") && version.len() >= 4 && version.parse::<u32>().is_ok() =>
        {
            call
        }
        _ => name,
    }
}
