//! Chrome trace JSON, streamed: that of the PyTorch profiler (Kineto), our own exports, and any other.

mod event;
mod events;
mod exported;
mod json;
mod pieces;
mod plain;
mod window;

use std::sync::LazyLock;

use regex::Regex;

use super::stamp::pattern;
use super::{Cause, Format, Input};
use crate::model::{Clock, GpuInfo, Loss, Ns, SourceBuilder, WarningKind, parse_scaled};
use event::Scanned;
use events::Events;
use json::{Scanner, Stop, unescape};
use window::Window;

pub const FORMAT: Format = Format {
    key: "kineto",
    recognise,
    read,
};

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?s)^\s*(?:\[\s*\{.*?"ph"\s*:|\{.*?"(?:traceEvents|deviceProperties)"\s*:)"#)
});
static BASE_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""baseTimeNanoseconds"\s*:\s*([0-9]+)[\s,}]"#));

fn recognise(head: &[u8]) -> bool {
    OPENING.is_match(&String::from_utf8_lossy(head))
}

/// The keys beside `traceEvents`, which may come before or after it.
#[derive(Default)]
struct Header {
    base_time: Option<Ns>,
    host: Option<String>,
    rank: Option<u32>,
    gpus: Vec<GpuInfo>,
    /// Whether the list of events was read to its end.
    has_all_events: bool,
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    read_in_pieces(input, builder, 64 << 10)
}

fn read_in_pieces(
    input: &mut Input,
    builder: &mut SourceBuilder,
    piece_length: usize,
) -> Result<(), Cause> {
    let (mut window, mut header, mut events) = (
        Window::new(input, piece_length),
        Header::default(),
        Events::new(builder),
    );
    let is_bare_array = window.parse(|scanner| scanner.take_if(b'['))? == Ok(true);
    let outcome = if is_bare_array {
        read_events(&mut window, &mut events)?
    } else {
        read_object(&mut window, &mut header, &mut events)?
    };
    // A bare array may leave out its closing bracket.
    let is_open_array = is_bare_array && matches!(window.remainder().trim_ascii(), b"" | b",");
    if let Err(stop) = outcome
        && !is_open_array
    {
        let (offset, how) = (
            window.offset(),
            if stop == Stop::Incomplete {
                "is cut off"
            } else {
                "stops being JSON"
            },
        );
        events.builder.warn_in_words(WarningKind::Truncated, || {
            format!("The file {how} at byte {offset}; every whole event before that is kept")
        });
        if !header.has_all_events {
            // PyTorch writes its GPU events buffer by buffer and not by time, so those that are missing may lie anywhere.
            events.builder.source.coverage.losses.push(Loss::ANYWHERE);
        }

        let tail = String::from_utf8_lossy(window.remainder());
        header.base_time = header
            .base_time
            .or_else(|| BASE_TIME.captures(&tail)?[1].parse().ok());
    }
    if outcome.is_ok() && window.parse(|scanner| scanner.peek())?.is_ok() {
        let offset = window.offset();
        events.builder.warn_in_words(WarningKind::NotDrawn, || {
            format!("The trace ends at byte {offset}, and what follows is not read. Keep each trace in its own file")
        });
    }
    let counts_from_epoch = events.epoch_majority > 0;
    events.finish(header.rank);
    let source = &mut builder.source;
    source.host = header.host;
    source.clock = match header.base_time {
        _ if counts_from_epoch => Clock::Utc { anchor: 0 },
        Some(anchor) => Clock::Utc { anchor },
        None => Clock::Unanchored,
    };
    for gpu in &mut source.gpus {
        if let Some(described) = header
            .gpus
            .iter()
            .find(|described| described.index == gpu.index)
        {
            gpu.complete_from(described);
        }
    }
    Ok(())
}

fn read_object(
    window: &mut Window,
    header: &mut Header,
    events: &mut Events,
) -> Result<Result<(), Stop>, Cause> {
    enum Member {
        Events,
        Other,
        End,
    }
    loop {
        let member = window.parse(|scanner| {
            if scanner.take_if(b'}')? {
                return Ok(Member::End);
            }
            let _ = scanner.take_if(b'{')? || scanner.take_if(b',')?;
            if scanner.peek()? == b'}' {
                return Ok(Member::Other);
            }
            match scanner.key()? {
                b"traceEvents" => scanner.expect(b'[').map(|()| Member::Events),
                b"gpulanes" => {
                    events.exported = exported::Exported::new(scanner.value()?, events.builder);
                    Ok(Member::Other)
                }
                key => scanner
                    .value()
                    .map(|value| header.note(key, value))
                    .map(|()| Member::Other),
            }
        })?;
        let reached_events = match member {
            Ok(Member::End) => return Ok(Ok(())),
            Ok(Member::Other) => false,
            Ok(Member::Events) => true,
            Err(Stop::Malformed) if events.is_empty() && skip_to_events(window)? => {
                events.builder.warn_in_words(WarningKind::Malformed, || {
                    "The keys before its events are not valid JSON; some are skipped".into()
                });
                true
            }
            Err(stop) => return Ok(Err(stop)),
        };
        if reached_events && let Err(stop) = read_events(window, events)? {
            return Ok(Err(stop));
        }
        header.has_all_events |= reached_events;
    }
}

fn skip_to_events(window: &mut Window) -> Result<bool, Cause> {
    let found = window.parse(|scanner| {
        scanner.skip_past(b"\"traceEvents\"")?;
        scanner.expect(b':').and_then(|()| scanner.expect(b'['))
    })?;
    Ok(found.is_ok())
}

/// Reads to the end of the array. A bad event costs only itself.
fn read_events(window: &mut Window, events: &mut Events) -> Result<Result<(), Stop>, Cause> {
    let is_exported = events.exported.is_some();
    loop {
        while window.scan_pieces(is_exported, |event| events.add(event))? {
            super::finish::check_limits(events.builder)?;
        }
        let next = window.parse(|scanner| {
            while scanner.take_if(b',')? {}
            scanner.take_if(b']')
        })?;
        if next != Ok(false) {
            return Ok(next.map(drop));
        }
        super::finish::check_limits(events.builder)?;
        let offset = window.offset();
        let Err(stop) = window.parse(|scanner| {
            Scanned::scan(scanner, is_exported)
                .map(|event| event.iter().for_each(|event| events.add(event)))
        })?
        else {
            continue;
        };
        let is_last = stop == Stop::Incomplete && !window.has_next_event();
        if !is_last {
            events.builder.warn_in_words(WarningKind::Malformed, || {
                format!("The event at byte {offset} is not valid JSON and is skipped")
            });
        }
        if is_last || !window.skip_to_next_event()? {
            return Ok(Err(stop));
        }
    }
}

impl Header {
    fn note(&mut self, key: &[u8], value: &[u8]) {
        match key {
            b"baseTimeNanoseconds" => self.base_time = parse_scaled(value, 0),
            b"host_name" => self.host = Some(unescape(value).0.into_owned()),
            b"distributedInfo" => {
                // A rank read before any damage is still right.
                let _ = Scanner::new(value).object(|scanner, key| {
                    let value = scanner.value()?;
                    if key == b"rank" {
                        self.rank = event::integer(value);
                    }
                    Ok(())
                });
            }
            b"deviceProperties" | b"computeProperties" => {
                let devices: Vec<serde_json::Value> =
                    serde_json::from_slice(value).unwrap_or_default();
                self.gpus = devices.iter().map(describe_gpu).collect();
            }
            _ => {}
        }
    }
}

fn describe_gpu(device: &serde_json::Value) -> GpuInfo {
    let number = |key: &str| event::integer(device[key].to_string().trim_matches('"').as_bytes());
    GpuInfo {
        index: number("id"),
        name: device["name"]
            .as_str()
            .filter(|name| !name.is_empty())
            .map(str::to_owned),
        sm_count: number("numSms")
            .or_else(|| number("multiProcessorCount"))
            .filter(|&sms| sms > 0),
        capability: number("computeMajor")
            .zip(number("computeMinor"))
            .or(number("major").zip(number("minor"))),
        ..GpuInfo::default()
    }
}
