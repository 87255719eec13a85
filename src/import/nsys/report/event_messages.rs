//! The protobuf messages of a report's events, with only the fields that are read.
//!
//! Times are nanoseconds from the start of the capture. Names are ids of strings, and processes and
//! threads are global ids.

use prost::Message;
use prost::bytes::Bytes;

#[derive(Clone, PartialEq, Message)]
pub struct BatchMessage {
    /// Left as bytes, so that each one's fields can be counted.
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub events: Vec<Bytes>,
    #[prost(message, repeated, tag = "2")]
    pub generic_events: Vec<GenericEvent>,
}

/// It has at most one payload, and none for the kinds that are not read, such as CPU samples. They
/// are no `oneof`, since decoding one of those copies it several times.
#[derive(Clone, PartialEq, Message)]
pub struct EventMessage {
    #[prost(uint32, optional, tag = "1")]
    pub event_type: Option<u32>,
    #[prost(message, optional, tag = "102")]
    pub nvtx: Option<NvtxMessage>,
    #[prost(message, optional, tag = "107")]
    pub activity: Option<ActivityMessage>,
    #[prost(message, optional, tag = "108")]
    pub call: Option<CallMessage>,
    #[prost(message, optional, tag = "110")]
    pub diagnostic: Option<DiagnosticMessage>,
    #[prost(message, optional, tag = "113")]
    pub process: Option<ProcessMessage>,
    #[prost(message, optional, tag = "114")]
    pub switch: Option<SwitchMessage>,
}

/// Something that a GPU did. It has one of the parts from `kernel` on, which `kind` names again.
#[derive(Clone, PartialEq, Message)]
pub struct ActivityMessage {
    #[prost(int64, optional, tag = "1")]
    pub start: Option<i64>,
    #[prost(int64, optional, tag = "2")]
    pub end: Option<i64>,
    #[prost(int64, optional, tag = "3")]
    pub correlation: Option<i64>,
    #[prost(uint32, optional, tag = "4")]
    pub ordinal: Option<u32>,
    #[prost(int64, optional, tag = "5")]
    pub context: Option<i64>,
    #[prost(int64, optional, tag = "6")]
    pub stream: Option<i64>,
    #[prost(uint32, tag = "7")]
    pub kind: u32,
    #[prost(int64, optional, tag = "8")]
    pub process: Option<i64>,
    #[prost(int64, optional, tag = "9")]
    pub green_context: Option<i64>,
    #[prost(message, optional, tag = "101")]
    pub kernel: Option<KernelMessage>,
    #[prost(message, optional, tag = "102")]
    pub copy: Option<CopyMessage>,
    #[prost(message, optional, tag = "103")]
    pub memset: Option<MemsetMessage>,
    #[prost(message, optional, tag = "105")]
    pub synchronization: Option<UnreadMessage>,
    #[prost(message, optional, tag = "106")]
    pub event_record: Option<UnreadMessage>,
    #[prost(message, optional, tag = "107")]
    pub graph: Option<GraphMessage>,
}

#[derive(Clone, PartialEq, Message)]
pub struct KernelMessage {
    #[prost(int64, optional, tag = "1")]
    pub name: Option<i64>,
    #[prost(int64, optional, tag = "2")]
    pub short_name: Option<i64>,
    #[prost(uint32, optional, tag = "10")]
    pub grid_x: Option<u32>,
    #[prost(uint32, optional, tag = "11")]
    pub grid_y: Option<u32>,
    #[prost(uint32, optional, tag = "12")]
    pub grid_z: Option<u32>,
    #[prost(uint32, optional, tag = "13")]
    pub block_x: Option<u32>,
    #[prost(uint32, optional, tag = "14")]
    pub block_y: Option<u32>,
    #[prost(uint32, optional, tag = "15")]
    pub block_z: Option<u32>,
    #[prost(uint32, optional, tag = "16")]
    pub static_shared_bytes: Option<u32>,
    #[prost(uint32, optional, tag = "17")]
    pub dynamic_shared_bytes: Option<u32>,
    #[prost(uint32, optional, tag = "21")]
    pub registers: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct CopyMessage {
    #[prost(int64, optional, tag = "1")]
    pub bytes: Option<i64>,
    #[prost(uint32, optional, tag = "2")]
    pub direction: Option<u32>,
    #[prost(uint32, optional, tag = "4")]
    pub source_memory: Option<u32>,
    #[prost(uint32, optional, tag = "5")]
    pub destination_memory: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct MemsetMessage {
    #[prost(int64, optional, tag = "1")]
    pub bytes: Option<i64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct GraphMessage {
    #[prost(int64, optional, tag = "1")]
    pub id: Option<i64>,
}

/// A part of which only the presence matters.
#[derive(Clone, PartialEq, Message)]
pub struct UnreadMessage {}

/// A call of any traced library, which `class` tells.
#[derive(Clone, PartialEq, Message)]
pub struct CallMessage {
    #[prost(int64, optional, tag = "1")]
    pub start: Option<i64>,
    #[prost(int64, optional, tag = "2")]
    pub end: Option<i64>,
    #[prost(int64, optional, tag = "3")]
    pub correlation: Option<i64>,
    #[prost(int64, optional, tag = "6")]
    pub class: Option<i64>,
    #[prost(int64, optional, tag = "7")]
    pub name: Option<i64>,
    #[prost(int64, optional, tag = "13")]
    pub thread: Option<i64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct NvtxMessage {
    #[prost(int64, optional, tag = "1")]
    pub event_type: Option<i64>,
    #[prost(int64, optional, tag = "2")]
    pub start: Option<i64>,
    #[prost(bytes = "bytes", tag = "7")]
    pub text: Bytes,
    #[prost(int64, optional, tag = "9")]
    pub thread: Option<i64>,
    #[prost(int64, optional, tag = "10")]
    pub end: Option<i64>,
    #[prost(int64, optional, tag = "12")]
    pub registered_text: Option<i64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct SwitchMessage {
    #[prost(int64, optional, tag = "1")]
    pub tag: Option<i64>,
    #[prost(int64, optional, tag = "3")]
    pub sequence: Option<i64>,
    #[prost(int64, optional, tag = "4")]
    pub context: Option<i64>,
    #[prost(int64, optional, tag = "6")]
    pub time: Option<i64>,
    #[prost(int64, optional, tag = "7")]
    pub process: Option<i64>,
    #[prost(uint32, optional, tag = "8")]
    pub gpu_id: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ProcessMessage {
    #[prost(int64, optional, tag = "2")]
    pub id: Option<i64>,
    #[prost(bytes = "bytes", tag = "5")]
    pub program: Bytes,
    #[prost(bytes = "bytes", tag = "6")]
    pub name: Bytes,
    #[prost(int64, optional, tag = "13")]
    pub environment: Option<i64>,
}

/// A line that the profiler logged about a process.
#[derive(Clone, PartialEq, Message)]
pub struct DiagnosticMessage {
    #[prost(bytes = "bytes", tag = "4")]
    pub text: Bytes,
    #[prost(int64, tag = "5")]
    pub process: i64,
}

/// A row of numbers, such as one sample of all of a GPU's metrics.
#[derive(Clone, PartialEq, Message)]
pub struct GenericEvent {
    #[prost(int64, tag = "1")]
    pub type_id: i64,
    #[prost(int64, optional, tag = "2")]
    pub time: Option<i64>,
    /// Little-endian numbers, at the offsets of its type's columns.
    #[prost(bytes = "bytes", tag = "3")]
    pub row: Bytes,
}
