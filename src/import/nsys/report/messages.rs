//! The protobuf messages of a report, other than events, with only the fields that are read.
//!
//! Text from the traced machine is taken as bytes, since it need not be UTF-8.

use prost::Message;
use prost::bytes::Bytes;

/// Empty text is none, as in an export.
pub fn text(bytes: &[u8]) -> Option<String> {
    (!bytes.is_empty()).then(|| String::from_utf8_lossy(bytes).into_owned())
}

// The sections.

#[derive(Clone, PartialEq, Message)]
pub struct Contents {
    #[prost(message, repeated, tag = "1")]
    pub sections: Vec<Section>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Section {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(uint64, tag = "2")]
    pub offset: u64,
    #[prost(uint64, tag = "3")]
    pub size: u64,
}

/// Offsets count from the first frame.
#[derive(Clone, PartialEq, Message)]
pub struct FrameOffsets {
    #[prost(string, tag = "1")]
    pub compression: String,
    #[prost(uint64, tag = "2")]
    pub strings: u64,
    #[prost(uint64, optional, tag = "3")]
    pub payloads: Option<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct UiData {
    #[prost(bytes = "bytes", tag = "6")]
    pub version: Bytes,
}

/// The wall clock, from nsys 2025.6.
#[derive(Clone, PartialEq, Message)]
pub struct TimeConversions {
    #[prost(message, optional, tag = "1")]
    pub clocks: Option<ClockList>,
    #[prost(message, optional, tag = "2")]
    pub relations: Option<RelationList>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ClockList {
    #[prost(message, repeated, tag = "1")]
    pub list: Vec<ListedClock>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ListedClock {
    #[prost(bytes = "bytes", tag = "1")]
    pub id: Bytes,
    #[prost(uint32, tag = "2")]
    pub kind: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct RelationList {
    #[prost(message, repeated, tag = "1")]
    pub list: Vec<Relation>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Relation {
    #[prost(bytes = "bytes", tag = "1")]
    pub first_clock: Bytes,
    #[prost(bytes = "bytes", tag = "2")]
    pub second_clock: Bytes,
    #[prost(message, repeated, tag = "3")]
    pub samples: Vec<RelationSample>,
}

#[derive(Clone, PartialEq, Message)]
pub struct RelationSample {
    #[prost(message, optional, tag = "1")]
    pub readings: Option<Readings>,
}

/// What two clocks showed at one moment.
#[derive(Clone, PartialEq, Message)]
pub struct Readings {
    #[prost(int64, tag = "1")]
    pub first: i64,
    #[prost(int64, tag = "2")]
    pub second: i64,
}

// The capture frame.

#[derive(Clone, PartialEq, Message)]
pub struct CaptureFrame {
    #[prost(message, repeated, tag = "1")]
    pub hosts: Vec<Host>,
    #[prost(message, optional, tag = "2")]
    pub options: Option<Options>,
    #[prost(message, optional, tag = "16")]
    pub clock_offsets: Option<ClockOffsets>,
    #[prost(int64, tag = "17")]
    pub start: i64,
    #[prost(int64, tag = "18")]
    pub end: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct Host {
    #[prost(message, optional, tag = "2")]
    pub properties: Option<Properties>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Properties {
    #[prost(message, repeated, tag = "1")]
    pub list: Vec<Property>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Property {
    #[prost(uint32, tag = "1")]
    pub key: u32,
    #[prost(bytes = "bytes", tag = "2")]
    pub value: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct Options {
    #[prost(bytes = "bytes", tag = "9")]
    pub host_name: Bytes,
    #[prost(message, repeated, tag = "26")]
    pub programs: Vec<Program>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Program {
    #[prost(bytes = "bytes", tag = "10")]
    pub command: Bytes,
    #[prost(bytes = "bytes", repeated, tag = "11")]
    pub arguments: Vec<Bytes>,
    #[prost(message, repeated, tag = "30")]
    pub variables: Vec<Variable>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Variable {
    #[prost(bytes = "bytes", tag = "1")]
    pub name: Bytes,
    #[prost(bytes = "bytes", tag = "2")]
    pub value: Bytes,
}

/// The wall clock, up to nsys 2025.6.
#[derive(Clone, PartialEq, Message)]
pub struct ClockOffsets {
    #[prost(message, repeated, tag = "1")]
    pub list: Vec<ClockOffset>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ClockOffset {
    #[prost(uint32, tag = "1")]
    pub first_kind: u32,
    #[prost(uint32, tag = "2")]
    pub second_kind: u32,
    /// Decimal text.
    #[prost(bytes = "bytes", tag = "5")]
    pub nanoseconds: Bytes,
}

// The counts frame.

#[derive(Clone, PartialEq, Message)]
pub struct Counts {
    #[prost(uint64, tag = "1")]
    pub events: u64,
    #[prost(uint64, tag = "3")]
    pub strings: u64,
    #[prost(uint64, tag = "5")]
    pub thread_names: u64,
    #[prost(message, repeated, tag = "13")]
    pub generic_sources: Vec<GenericSource>,
    #[prost(message, repeated, tag = "14")]
    pub generic_types: Vec<GenericType>,
    #[prost(uint64, tag = "15")]
    pub generic_events: u64,
}

#[derive(Clone, PartialEq, Message)]
pub struct GenericSource {
    #[prost(int64, tag = "1")]
    pub id: i64,
    #[prost(int64, tag = "3")]
    pub name: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct GenericType {
    #[prost(int64, tag = "1")]
    pub id: i64,
    #[prost(message, repeated, tag = "3")]
    pub columns: Vec<Column>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Column {
    #[prost(int64, tag = "1")]
    pub name: i64,
    #[prost(uint32, tag = "2")]
    pub offset: u32,
    #[prost(uint32, tag = "3")]
    pub type_code: u32,
}

// The frames of strings and of thread names.

/// A string's id is its position.
#[derive(Clone, PartialEq, Message)]
pub struct StringFrame {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub list: Vec<Bytes>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ThreadNames {
    #[prost(message, repeated, tag = "1")]
    pub list: Vec<ThreadName>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ThreadName {
    #[prost(int64, optional, tag = "2")]
    pub name: Option<i64>,
    #[prost(int64, optional, tag = "4")]
    pub thread: Option<i64>,
}

// The target frame.

#[derive(Clone, PartialEq, Message)]
pub struct TargetFrame {
    #[prost(message, repeated, tag = "1")]
    pub machines: Vec<Machine>,
    #[prost(message, repeated, tag = "14")]
    pub contexts: Vec<Context>,
    #[prost(message, repeated, tag = "15")]
    pub streams: Vec<Stream>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Machine {
    #[prost(message, repeated, tag = "2")]
    pub devices: Vec<Devices>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Devices {
    #[prost(message, repeated, tag = "1")]
    pub old_views: Vec<OldGpuView>,
    #[prost(message, repeated, tag = "7")]
    pub gpus: Vec<Gpu>,
    #[prost(message, repeated, tag = "9")]
    pub views: Vec<GpuView>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Gpu {
    #[prost(uint32, optional, tag = "1")]
    pub id: Option<u32>,
    #[prost(bytes = "bytes", tag = "2")]
    pub name: Bytes,
    #[prost(bytes = "bytes", tag = "3")]
    pub bus: Bytes,
    #[prost(bytes = "bytes", tag = "5")]
    pub uuid: Bytes,
    #[prost(uint64, optional, tag = "13")]
    pub hertz: Option<u64>,
    #[prost(uint32, optional, tag = "14")]
    pub sm_count: Option<u32>,
    #[prost(uint32, optional, tag = "15")]
    pub ordinal: Option<u32>,
    #[prost(uint32, optional, tag = "41")]
    pub major: Option<u32>,
    #[prost(uint32, optional, tag = "42")]
    pub minor: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct GpuView {
    #[prost(uint32, optional, tag = "1")]
    pub gpu_id: Option<u32>,
    #[prost(uint32, optional, tag = "2")]
    pub ordinal: Option<u32>,
    #[prost(uint32, optional, tag = "3")]
    pub pid: Option<u32>,
    #[prost(bytes = "bytes", tag = "5")]
    pub uuid: Bytes,
    #[prost(uint32, optional, tag = "6")]
    pub sm_count: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct OldGpuView {
    #[prost(bytes = "bytes", tag = "1")]
    pub name: Bytes,
    #[prost(uint32, optional, tag = "9")]
    pub sm_count: Option<u32>,
    #[prost(uint32, optional, tag = "22")]
    pub major: Option<u32>,
    #[prost(uint32, optional, tag = "23")]
    pub minor: Option<u32>,
    #[prost(uint32, optional, tag = "24")]
    pub ordinal: Option<u32>,
    #[prost(uint32, optional, tag = "25")]
    pub pid: Option<u32>,
    #[prost(bytes = "bytes", tag = "26")]
    pub bus: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct Context {
    #[prost(uint32, optional, tag = "4")]
    pub pid: Option<u32>,
    #[prost(uint32, optional, tag = "5")]
    pub ordinal: Option<u32>,
    #[prost(int64, optional, tag = "6")]
    pub id: Option<i64>,
    #[prost(uint32, tag = "8")]
    pub is_green: u32,
    #[prost(uint32, optional, tag = "9")]
    pub sm_count: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Stream {
    #[prost(int64, optional, tag = "1")]
    pub id: Option<i64>,
    #[prost(uint32, optional, tag = "4")]
    pub pid: Option<u32>,
    #[prost(int64, optional, tag = "6")]
    pub priority: Option<i64>,
}
