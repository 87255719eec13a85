//! Hands each event to the reader for the tool that wrote the trace, and works out its clock.
//!
//! An export of gpulanes says what it is before its events. Kineto does not, so a trace counts as
//! another tool's until an event of one of Kineto's categories comes.

use super::event::{ChromeEvent, phase};
use super::json::RawText;
use super::kineto::{KinetoEvent, KinetoHeader, KinetoTracks};
use super::names::RawNames;
use super::other_tools::PlainTracks;
use super::own_export::OwnExport;
use super::scanned::{ScannedEvent, TraceOrigin};
use super::warning::ChromeWarning;
use crate::model::{
    ArgumentBuffer, Clock, EventKind, MICROSECOND, Ns, SECOND, SourceBuilder, Span,
};

/// The format's key for a trace that is not Kineto's.
const GENERAL_KEY: &str = "chrome-json";

/// September 2001. Clocks that count from boot or from a base time never come near it.
const EARLIEST_EPOCH_TIME: Ns = 1_000_000_000 * SECOND;

pub struct EventCollector<'a> {
    pub builder: &'a mut SourceBuilder,
    pub header: KinetoHeader,
    names: RawNames,
    times: TimeSurvey,
    /// Whether any timed event was of one of Kineto's categories.
    is_kineto: bool,
    kineto: KinetoTracks,
    plain: PlainTracks,
    export: Option<OwnExport>,
}

impl<'a> EventCollector<'a> {
    pub fn new(builder: &'a mut SourceBuilder) -> Self {
        let kineto = KinetoTracks::new(builder);
        Self {
            builder,
            header: KinetoHeader::default(),
            names: RawNames::default(),
            times: TimeSurvey::default(),
            is_kineto: false,
            kineto,
            plain: PlainTracks::default(),
            export: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.builder.source.tracks.is_empty()
    }

    pub fn origin(&self) -> TraceOrigin {
        match self.export {
            Some(_) => TraceOrigin::OwnExport,
            None => TraceOrigin::Profiler,
        }
    }

    /// Takes a key that stands beside `traceEvents`, with its raw value.
    pub fn note_key(&mut self, key: &[u8], value: &[u8]) {
        match key {
            b"gpulanes" => self.export = OwnExport::from_metadata(value, self.builder),
            _ => self.header.note_key(key, value),
        }
    }

    /// `buffer` is the one that the event was scanned with.
    pub fn add(&mut self, event: &ScannedEvent, buffer: &ArgumentBuffer) {
        match event {
            ScannedEvent::Kineto(event) => self.add_kineto(event, buffer),
            ScannedEvent::Other(event) => self.add_other(event),
        }
    }

    fn add_kineto(&mut self, event: &KinetoEvent, buffer: &ArgumentBuffer) {
        let Some(span) = event.span else {
            self.builder.count_untimed(1);
            return;
        };

        self.is_kineto = true;
        self.times.note(span);
        let name = self.names.intern(event.name, event.kind, self.builder);
        let arguments = buffer.part(event.arguments.clone());
        self.kineto.add(event, name, span, arguments, self.builder);
    }

    fn add_other(&mut self, event: &ChromeEvent) {
        if let Some(export) = &self.export
            && matches!(event.phase, phase::COMPLETE | phase::COUNTER)
        {
            export.add(event, &mut self.names, self.builder);
        } else if event.phase == phase::METADATA {
            self.plain.note_metadata(event);
            self.kineto.note_metadata(event);
        } else if self.is_profiler_mark(event) {
            // Nothing is lost by leaving it out.
        } else if !self.is_kineto && PlainTracks::can_draw(event) {
            self.add_plain(event);
        } else {
            let example = match event.category {
                b"" => RawText(event.name),
                category => RawText(category),
            };
            self.builder
                .warn(ChromeWarning::EventOfOtherKind { example });
        }
    }

    /// Whether an event only marks where the profiler started or stopped.
    fn is_profiler_mark(&self, event: &ChromeEvent) -> bool {
        match (event.phase, event.category) {
            (b"", b"") | (_, b"Trace") => true,
            (phase::INSTANT | phase::LEGACY_INSTANT, b"") => self.is_kineto,
            _ => false,
        }
    }

    fn add_plain(&mut self, event: &ChromeEvent) {
        let name = self
            .names
            .intern(event.name, EventKind::Range, self.builder);
        if let Some(span) = self.plain.add(event, name, self.builder) {
            self.times.note(span);
        }
    }

    pub fn finish(self) {
        let builder = self.builder;
        builder.source.metadata.resolution = self.times.resolution();
        builder.source.metadata.clock = self.times.clock(self.header.base_time);

        if self.export.is_some() {
            builder.source.metadata.format = GENERAL_KEY.into();
            builder.source.metadata.resolution = 1;
        } else if self.is_kineto {
            self.kineto.finish(&self.header, builder);
        } else {
            builder.source.metadata.format = GENERAL_KEY.into();
            self.plain.finish(builder);
        }
        self.header.describe_machine(&mut builder.source);
    }
}

/// What the events' times show of the clock that they are from.
#[derive(Default)]
struct TimeSurvey {
    counted_from_epoch: u64,
    counted_from_elsewhere: u64,
    has_nanoseconds: bool,
}

impl TimeSurvey {
    fn note(&mut self, span: Span) {
        if span.start >= EARLIEST_EPOCH_TIME {
            self.counted_from_epoch += 1;
        } else if span.start > 0 {
            self.counted_from_elsewhere += 1;
        }
        self.has_nanoseconds |= span.start % MICROSECOND != 0;
    }

    fn resolution(&self) -> Ns {
        if self.has_nanoseconds { 1 } else { MICROSECOND }
    }

    /// Where most times count from 1970, a base time is not added to them.
    fn clock(&self, base_time: Option<Ns>) -> Clock {
        if self.counted_from_epoch > self.counted_from_elsewhere {
            return Clock::Utc { anchor: 0 };
        }
        base_time.map_or(Clock::Unanchored, |anchor| Clock::Utc { anchor })
    }
}
