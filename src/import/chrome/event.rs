//! One event of a Chrome trace, as text that is parsed only where it is needed.

use super::json::{Scanner, Stop};
use crate::model::{
    Detail, EventKind, LaunchShape, RangeKind, Span, Stream, TrackKind, parse_scaled,
};

/// The raw text of the fields that matter; empty where absent.
#[derive(Default)]
pub struct Event<'a> {
    pub phase: &'a [u8],
    pub category: &'a [u8],
    pub name: &'a [u8],
    pub pid: &'a [u8],
    pub tid: &'a [u8],
    pub start: &'a [u8],
    pub duration: &'a [u8],
    pub device: &'a [u8],
    pub context: &'a [u8],
    pub stream: &'a [u8],
    pub correlation: &'a [u8],
    pub grid: &'a [u8],
    pub block: &'a [u8],
    pub registers: &'a [u8],
    pub shared_bytes: &'a [u8],
    pub bytes: &'a [u8],
    /// Pairs the two ends of an asynchronous event.
    pub id: &'a [u8],
    /// These two are in our own exports.
    pub lane: &'a [u8],
    pub value: &'a [u8],
    /// The value of a metadata event.
    pub label: &'a [u8],
}

/// An event of one of Kineto's categories, with its numbers read.
pub struct Bar<'a> {
    pub kind: EventKind,
    pub lane: TrackKind,
    pub name: &'a [u8],
    pub span: Option<Span>,
    pub pid: Option<u32>,
    pub device: Option<u32>,
    pub detail: Detail,
    pub correlation: u32,
}

/// As much of an event as can be worked out without the events before it.
pub enum Scanned<'a> {
    Bar(Bar<'a>),
    Other(Box<Event<'a>>),
}

impl<'a> Scanned<'a> {
    /// Gives nothing for a flow, which only repeats a correlation id.
    pub fn scan(scanner: &mut Scanner<'a>, is_exported: bool) -> Result<Option<Self>, Stop> {
        let event = Event::scan(scanner)?;
        Ok(match event.phase {
            b"s" | b"t" | b"f" => None,
            b"X" if !is_exported && let Some((kind, lane)) = event.classify() => {
                Some(Self::Bar(Bar {
                    kind,
                    lane,
                    name: event.name,
                    span: event.span(),
                    pid: integer(event.pid),
                    device: integer(event.device),
                    detail: if kind.runs_on_gpu() {
                        event.detail()
                    } else {
                        Detail::None
                    },
                    correlation: integer::<i64>(event.correlation).unwrap_or(0) as u32,
                }))
            }
            _ => Some(Self::Other(event.into())),
        })
    }
}

impl<'a> Event<'a> {
    #[inline(always)]
    fn scan(scanner: &mut Scanner<'a>) -> Result<Self, Stop> {
        let mut event = Self::default();
        scanner.object(|scanner, key| {
            if key == b"args" && scanner.peek()? == b'{' {
                return scanner.object(|scanner, key| {
                    scanner.value().map(|value| event.set_argument(key, value))
                });
            }
            scanner.value().map(|value| event.set_field(key, value))
        })?;
        Ok(event)
    }

    fn set_field(&mut self, key: &[u8], value: &'a [u8]) {
        match key {
            b"ph" => self.phase = value,
            b"cat" => self.category = value,
            b"name" => self.name = value,
            b"pid" => self.pid = value,
            b"tid" => self.tid = value,
            b"ts" => self.start = value,
            b"dur" => self.duration = value,
            b"id" | b"id2" => self.id = value,
            b"lane" => self.lane = value,
            _ => {}
        }
    }

    fn set_argument(&mut self, key: &[u8], value: &'a [u8]) {
        match key {
            b"device" => self.device = value,
            b"context" => self.context = value,
            b"stream" => self.stream = value,
            b"correlation" => self.correlation = value,
            b"grid" => self.grid = value,
            b"block" => self.block = value,
            b"registers per thread" => self.registers = value,
            b"shared memory" => self.shared_bytes = value,
            b"bytes" => self.bytes = value,
            b"value" => self.value = value,
            b"name" | b"labels" => self.label = value,
            _ => {}
        }
    }

    /// Times are microseconds, whatever `displayTimeUnit` says.
    pub fn span(&self) -> Option<Span> {
        let start = parse_scaled(self.start, 3)?;
        Some(Span::new(
            start,
            start.checked_add(parse_scaled(self.duration, 3)?)?,
        ))
    }

    pub fn thread(&self) -> i64 {
        integer(self.tid.strip_prefix(b"stream ").unwrap_or(self.tid)).unwrap_or(0)
    }

    fn stream(&self) -> Stream {
        let id = integer(self.stream).unwrap_or_else(|| self.thread());
        Stream {
            id,
            context: integer(self.context).unwrap_or(0),
            green_context: None,
        }
    }

    pub fn detail(&self) -> Detail {
        match (
            triple(self.grid).zip(triple(self.block)),
            integer(self.bytes),
        ) {
            (_, Some(bytes)) => Detail::Bytes(bytes),
            (Some((grid, block)), None) => Detail::Launch(LaunchShape {
                grid,
                block,
                registers: integer(self.registers),
                shared_bytes: integer(self.shared_bytes),
            }),
            (None, None) => Detail::None,
        }
    }

    /// What it is and in which lane it goes, for the categories that are drawn.
    fn classify(&self) -> Option<(EventKind, TrackKind)> {
        let range = |kind| {
            (
                EventKind::Range,
                TrackKind::Ranges {
                    kind,
                    thread: self.thread(),
                },
            )
        };
        Some(match self.category {
            b"kernel" | b"Kernel" => (EventKind::Kernel, TrackKind::Work(self.stream())),
            b"gpu_memcpy" | b"Memcpy" => (EventKind::Copy, TrackKind::Transfers(self.stream())),
            b"gpu_memset" | b"Memset" => (EventKind::Memset, TrackKind::Transfers(self.stream())),
            b"cuda_runtime" | b"cuda_driver" | b"Runtime" => (
                EventKind::Call,
                TrackKind::Calls {
                    thread: self.thread(),
                },
            ),
            b"gpu_user_annotation" => range(RangeKind::GpuAnnotation),
            b"cuda_sync" => (
                EventKind::Range,
                TrackKind::Ranges {
                    kind: RangeKind::GpuSync,
                    thread: 0,
                },
            ),
            b"user_annotation" => range(RangeKind::Annotation),
            b"cpu_op" | b"Operator" => range(RangeKind::Operator),
            b"python_function" => range(RangeKind::Python),
            _ => return None,
        })
    }
}

pub fn integer<T: TryFrom<i64>>(text: &[u8]) -> Option<T> {
    (!text.is_empty()).then(|| parse_scaled(text, 0)?.try_into().ok())?
}

fn triple(array: &[u8]) -> Option<[u32; 3]> {
    let mut numbers = array
        .strip_prefix(b"[")?
        .strip_suffix(b"]")?
        .split(|&byte| byte == b',')
        .map(|n| integer(n.trim_ascii()));
    Some([numbers.next()??, numbers.next()??, numbers.next()??])
}
