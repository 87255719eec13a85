//! The protobuf messages of a report, other than events, with only the fields that are read.
//!
//! Text from the traced machine is taken as bytes, since it need not be UTF-8. A name that is a
//! number is the id of a string.

use prost::Message;
use prost::bytes::Bytes;

/// Empty text is none, as in an export.
pub fn text_of(bytes: &[u8]) -> Option<String> {
    if bytes.is_empty() {
        return None;
    }
    Some(String::from_utf8_lossy(bytes).into_owned())
}

// The sections.

#[derive(Clone, PartialEq, Message)]
pub struct TableOfContents {
    #[prost(message, repeated, tag = "1")]
    pub sections: Vec<SectionEntry>,
}

/// Its offset counts from the report's header.
#[derive(Clone, PartialEq, Message)]
pub struct SectionEntry {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(uint64, tag = "2")]
    pub offset: u64,
    #[prost(uint64, tag = "3")]
    pub size: u64,
}

/// Where some frames begin, counted from the first frame.
#[derive(Clone, PartialEq, Message)]
pub struct FrameOffsets {
    #[prost(string, tag = "1")]
    pub compression: String,
    #[prost(uint64, tag = "2")]
    pub strings: u64,
    #[prost(uint64, optional, tag = "3")]
    pub payloads: Option<u64>,
}

/// The section that has the version, in a report whose header lacks it.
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
    pub list: Vec<ClockRelation>,
}

/// How two of the listed clocks stood to each other.
#[derive(Clone, PartialEq, Message)]
pub struct ClockRelation {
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
    pub readings: Option<ClockReadings>,
}

/// What two clocks showed at one moment.
#[derive(Clone, PartialEq, Message)]
pub struct ClockReadings {
    #[prost(int64, tag = "1")]
    pub first: i64,
    #[prost(int64, tag = "2")]
    pub second: i64,
}

// The capture frame.

/// What was recorded, where and when. Its start and end are on the host's clock.
#[derive(Clone, PartialEq, Message)]
pub struct CaptureFrame {
    #[prost(message, repeated, tag = "1")]
    pub hosts: Vec<HostMessage>,
    #[prost(message, optional, tag = "2")]
    pub options: Option<CaptureOptions>,
    #[prost(message, optional, tag = "16")]
    pub clock_offsets: Option<ClockOffsets>,
    #[prost(int64, tag = "17")]
    pub start: i64,
    #[prost(int64, tag = "18")]
    pub end: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct HostMessage {
    #[prost(message, optional, tag = "2")]
    pub properties: Option<PropertyList>,
}

#[derive(Clone, PartialEq, Message)]
pub struct PropertyList {
    #[prost(message, repeated, tag = "1")]
    pub list: Vec<HostProperty>,
}

#[derive(Clone, PartialEq, Message)]
pub struct HostProperty {
    #[prost(uint32, tag = "1")]
    pub key: u32,
    #[prost(bytes = "bytes", tag = "2")]
    pub value: Bytes,
}

/// What nsys was asked to do.
#[derive(Clone, PartialEq, Message)]
pub struct CaptureOptions {
    #[prost(bytes = "bytes", tag = "9")]
    pub host_name: Bytes,
    #[prost(message, repeated, tag = "26")]
    pub programs: Vec<LaunchedProgram>,
}

#[derive(Clone, PartialEq, Message)]
pub struct LaunchedProgram {
    #[prost(bytes = "bytes", tag = "10")]
    pub command: Bytes,
    #[prost(bytes = "bytes", repeated, tag = "11")]
    pub arguments: Vec<Bytes>,
    #[prost(message, repeated, tag = "30")]
    pub variables: Vec<LaunchVariable>,
}

#[derive(Clone, PartialEq, Message)]
pub struct LaunchVariable {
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

/// The step from one kind of clock to another.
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

/// How many records the other frames hold, and how generic events are laid out.
#[derive(Clone, PartialEq, Message)]
pub struct CountsFrame {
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

/// Something that writes generic events, such as the sampler of GPU metrics.
#[derive(Clone, PartialEq, Message)]
pub struct GenericSource {
    #[prost(int64, tag = "1")]
    pub id: i64,
    #[prost(int64, tag = "3")]
    pub name: i64,
}

/// The layout of one kind of generic event.
#[derive(Clone, PartialEq, Message)]
pub struct GenericType {
    #[prost(int64, tag = "1")]
    pub id: i64,
    #[prost(message, repeated, tag = "3")]
    pub columns: Vec<GenericColumn>,
}

#[derive(Clone, PartialEq, Message)]
pub struct GenericColumn {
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
pub struct ThreadNameFrame {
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

/// The GPUs, and the contexts and streams that were made on them.
#[derive(Clone, PartialEq, Message)]
pub struct TargetFrame {
    #[prost(message, repeated, tag = "1")]
    pub machines: Vec<MachineMessage>,
    #[prost(message, repeated, tag = "14")]
    pub contexts: Vec<ContextMessage>,
    #[prost(message, repeated, tag = "15")]
    pub streams: Vec<StreamMessage>,
}

#[derive(Clone, PartialEq, Message)]
pub struct MachineMessage {
    #[prost(message, repeated, tag = "2")]
    pub devices: Vec<DeviceList>,
}

#[derive(Clone, PartialEq, Message)]
pub struct DeviceList {
    #[prost(message, repeated, tag = "1")]
    pub old_views: Vec<OldGpuViewMessage>,
    #[prost(message, repeated, tag = "7")]
    pub gpus: Vec<GpuMessage>,
    #[prost(message, repeated, tag = "9")]
    pub views: Vec<GpuViewMessage>,
}

#[derive(Clone, PartialEq, Message)]
pub struct GpuMessage {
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
pub struct GpuViewMessage {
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
pub struct OldGpuViewMessage {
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
pub struct ContextMessage {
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
pub struct StreamMessage {
    #[prost(int64, optional, tag = "1")]
    pub id: Option<i64>,
    #[prost(uint32, optional, tag = "4")]
    pub pid: Option<u32>,
    #[prost(int64, optional, tag = "6")]
    pub priority: Option<i64>,
}
