//! The live view and the present, on recordings that would take too long to make.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::figures::RangeFigures;
use super::latest_part::LatestPart;
use super::recent_samples::RecentSamples;
use crate::analysis::{Analysis, Present, SamplingPace};
use crate::harmonize::Sources;
use crate::import::Opener;
use crate::model::{
    CounterId, CounterInfo, CounterKind, Declarations, Detail, EventKind, Evidence, GpuInfo,
    LaneSettings, NO_ARGUMENTS, Ns, ProcessInfo, RECORDING_FORMAT, RangeKind, SECOND, SeenClient,
    SeenMembership, SeenProcess, SeenServer, SeenServerId, Source, SourceGpuId, SourceId,
    SourceProcessId, Span, TrackKey, TrackKind,
};
use crate::record::RecordingPlan;
use crate::scene::{Content, Lanes, server_text};
use crate::store::{Chunk, Draft, StoredEvent, StoredType, ToSave, save};

const GPU: SourceGpuId = SourceGpuId::FIRST;

/// One second of a recording of one GPU.
struct Second {
    draft: Draft,
    span: Span,
}

impl Second {
    fn new(number: Ns) -> Self {
        let span = Span::new(number * SECOND, (number + 1) * SECOND);
        let mut draft = Draft::default();
        draft.chunk.span = span;

        let metadata = &mut draft.chunk.facts.metadata;
        metadata.format = RECORDING_FORMAT.into();
        metadata.counts_from_start = true;
        metadata.gpus.push(GpuInfo {
            index: Some(0),
            ..GpuInfo::default()
        });
        Self { draft, span }
    }

    /// The process has been there since `start`, and its pid is its id.
    fn process(&mut self, id: usize, start: Ns) -> &mut SeenProcess {
        let info = ProcessInfo {
            pid: Some(id as u32),
            name: Some(format!("program {id}")),
            ..ProcessInfo::default()
        };
        let processes = &mut self.draft.chunk.processes;
        let info = processes.entry(SourceProcessId::new(id)).or_insert(info);

        info.seen.insert(SeenProcess {
            lifetime: Span::new(start, self.span.end),
            gpus: [GPU].into(),
            ..SeenProcess::default()
        })
    }

    fn server(&mut self, id: usize, start: Ns) -> &mut SeenServer {
        let server = SeenServer {
            pid: 9_000,
            lifetime: Span::new(start, self.span.end),
            gpus: [GPU].into(),
            ..SeenServer::default()
        };
        let servers = &mut self.draft.chunk.facts.metadata.observed.servers;
        servers.entry(SeenServerId::new(id)).or_insert(server)
    }

    fn sample(&mut self, id: usize, process: Option<usize>, kind: CounterKind, value: f64) {
        let info = CounterInfo {
            gpu: GPU,
            process: process.map(SourceProcessId::new),
            kind,
            name: format!("{kind:?}"),
            unit: String::new(),
        };
        let moment = Span::new(self.span.start, self.span.start);
        self.draft
            .add_sample(CounterId::new(id), &info, false, (moment, value));
    }

    /// A range that is named after its process and its start.
    fn numbered_range(&mut self, process: usize, start: Ns) {
        let key = TrackKey {
            kind: TrackKind::Ranges {
                kind: RangeKind::Nvtx,
                thread: process as i64,
            },
            process: Some(SourceProcessId::new(process)),
            gpu: None,
        };
        let stored = StoredType {
            kind: EventKind::Range,
            name: self.draft.name(&format!("{process} at {start}")),
            detail: Detail::None,
        };
        let event = StoredEvent {
            span: Span::new(start, start + 1),
            type_index: self.draft.event_type(stored),
            correlation: 0,
            arguments: NO_ARGUMENTS,
        };

        let track = self.draft.track(key, None, None);
        self.draft.add_event(track, event);
    }

    fn finish(self) -> Chunk {
        self.draft.finish()
    }
}

/// Process 0 stays. In each second one more process comes and goes, with an MPS server of its own.
fn busy_second(number: Ns) -> Chunk {
    let mut second = Second::new(number);
    let start = second.span.start;
    let visitor = number as usize + 1;

    second.process(0, 0);
    second.process(visitor, start).has_ended = true;
    second.server(visitor, start).is_end_seen = true;

    for process in [0, visitor] {
        second.sample(
            process,
            Some(process),
            CounterKind::MemoryUsed,
            process as f64,
        );
        for step in 1..=5 {
            second.numbered_range(process, start + step);
        }
    }
    second.finish()
}

fn view_after(seconds: Ns) -> LatestPart {
    let mut part = LatestPart::new(Path::new("live"), 8_000);
    for number in 0..seconds {
        part.add(busy_second(number));
    }
    part
}

#[test]
fn nothing_in_the_view_grows_with_numbered_names_or_with_processes_that_come_and_go() {
    for seconds in [1_000, 3_000] {
        let source = view_after(seconds).snapshot().unwrap();

        let lengths = BTreeMap::from([
            ("names", source.names.all().count()),
            ("types", source.event_types.len()),
            ("tracks", source.tracks.len()),
            ("counters", source.counters.len()),
            ("processes", source.processes.len()),
            ("servers", source.metadata.observed.servers.len()),
        ]);
        assert!(lengths.values().all(|&length| length < 300), "{lengths:?}");
    }
}

#[test]
fn what_stays_in_the_view_keeps_its_name_and_its_process() {
    let source = view_after(1_000).snapshot().unwrap();
    let pid_of = |process: Option<SourceProcessId>| source.processes[process.unwrap()].pid.unwrap();

    let mut range_count = 0;
    for track in &source.tracks {
        for range in track.rows().iter().flat_map(|row| row.events()) {
            let name = source.names.full(source.event_type(range.type_id).name);
            let pid = pid_of(track.key.process);
            assert_eq!(name, format!("{pid} at {}", range.span.start));
            range_count += 1;
        }
    }
    assert_eq!(range_count, 10 * source.bounds.duration() / SECOND);

    for counter in &source.counters {
        for &value in &counter.values {
            assert_eq!(value, f64::from(pid_of(counter.info.process)));
        }
    }
    assert_eq!(pid_of(Some(SourceProcessId::FIRST)), 0);
}

#[test]
fn a_view_that_is_kept_speaks_only_for_the_time_that_it_holds() {
    let source = view_after(100).finish().unwrap();

    assert!(source.bounds.start > 50 * SECOND);
    assert_eq!(source.coverage.kept, Some(source.bounds));
    assert!(!source.coverage.is_live);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.gpulanes");
    save(&path, crate::files::IfExists::Fail, ToSave::only(&source)).unwrap();

    let reopened = Opener::with_nsys(None).open(&[path]).sources.remove(0);
    assert!(reopened.warnings.is_empty());
    assert_eq!(reopened.covered_span(), source.bounds);
    assert_eq!(reopened.tracks.len(), source.tracks.len());
}

#[test]
fn the_lanes_of_processes_that_are_long_gone_come_last() {
    let mut part = LatestPart::new(Path::new("live"), usize::MAX);
    for number in 0..20 {
        part.add(busy_second(number));
    }
    let analysis = analysed(part.snapshot().unwrap());

    let mut lanes = Lanes::new(&analysis, &mut LaneSettings::default()).scrolled;
    lanes.retain(|lane| lane.content == Content::Process);
    let titles: Vec<&str> = lanes.iter().map(|lane| lane.title.as_str()).collect();
    assert_eq!(titles[..2], ["program 0", "program 5"]);
    assert_eq!(titles.last(), Some(&"program 4"));
}

/// Processes 1 and 2 are clients for the first ten seconds. Process 0 is none, and stays.
fn second_under_mps(number: Ns) -> Chunk {
    let mut second = Second::new(number);
    second.server(0, 0);
    second.process(0, 0).mps = Some(SeenMembership::Outside {
        evidence: Evidence::Recorded,
        reason: String::new(),
    });

    if number < 10 {
        for id in [1, 2] {
            let client = second.process(id, 0);
            client.mps = Some(SeenMembership::Client(SeenClient::default()));
            client.has_ended = number == 9;
        }
    }
    second.finish()
}

/// The label of the server, and the findings, after so many seconds.
fn words_about_mps(seconds: Ns) -> (String, String) {
    let mut part = LatestPart::new(Path::new("live"), usize::MAX);
    for number in 0..seconds {
        part.add(second_under_mps(number));
    }
    let analysis = analysed(part.snapshot().unwrap());

    let mut findings = String::new();
    for finding in RangeFigures::new(&analysis, None).findings {
        findings += &format!("{}. {}", finding.title(), finding.detail());
    }
    let server = analysis.timeline.servers.first().unwrap();
    (server_text(server), findings)
}

fn analysed(source: Source) -> Analysis {
    let sources = Sources::from([(SourceId(0), Arc::new(source))]);
    Analysis::new(&sources, &Declarations::default())
}

#[test]
fn what_is_said_of_mps_ages_when_the_clients_have_left() {
    let (server, findings) = words_about_mps(5);
    assert_eq!(server, "MPS server 9000 · 2 clients now");
    assert!(
        findings.contains("program 0 is not using MPS"),
        "{findings}"
    );
    assert!(findings.contains("the 2 clients"), "{findings}");

    let (server, findings) = words_about_mps(40);
    assert_eq!(server, "MPS server 9000 · no client now");
    assert_eq!(findings, "");
}

fn present_after(seconds: Ns, chunk: impl Fn(Ns) -> Chunk) -> Arc<Present> {
    let mut recent = RecentSamples::new(SamplingPace::of(&RecordingPlan::default()));
    for number in 0..seconds {
        recent.add(chunk(number));
        recent.present();
    }
    recent.present().unwrap()
}

#[test]
fn the_present_has_only_the_processes_that_are_there() {
    let pids_after = |seconds| -> Vec<u32> {
        let present = present_after(seconds, second_under_mps);
        present
            .processes
            .iter()
            .map(|process| process.pid)
            .collect()
    };

    assert_eq!(pids_after(9), [0, 1, 2]);
    assert_eq!(pids_after(10), [0]);
}

#[test]
fn a_reading_that_stops_is_stale_however_long_ago_that_was() {
    let temperature_fails = |number| {
        let mut second = Second::new(number);
        second.sample(0, None, CounterKind::GpuUtil, number as f64 % 100.0);
        if number < 10 {
            second.sample(1, None, CounterKind::Temperature, 55.0);
        }
        second.finish()
    };
    let staleness = |seconds: Ns, now: Ns| {
        let present = present_after(seconds, temperature_fails);
        assert_eq!(present.gpus[0].temperature_text().unwrap(), "55 °C");
        present.gpus[0].staleness_text(&present, now * SECOND)
    };

    assert_eq!(staleness(10, 10), None);
    assert_eq!(staleness(10, 39).unwrap(), "Stale: no reading for 30 s");
    assert_eq!(
        staleness(99, 99).unwrap(),
        "Stale: no reading of temperature for 90 s"
    );

    let present = present_after(99, temperature_fails);
    let history = &present.gpus[0].utilization.as_ref().unwrap().history;
    assert_eq!(history[57..59], [Some(97.0), Some(98.0)]);
}
