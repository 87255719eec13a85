//! What a report and its export both hold, as they hold it. A value that the file lacks is `None`.

use rustc_hash::FxHashMap;

use crate::model::{LaunchShape, Ns};

/// The file's strings include whole environments, so only those that name something may leave this table.
pub type Strings = FxHashMap<StringId, String>;
pub type StringId = i64;

/// The string with that id, unless it is an environment, to which damage can make a name lead.
pub fn name_in(strings: &Strings, id: StringId) -> Option<&str> {
    // Each variable ends with a zero byte, which no name has.
    strings
        .get(&id)
        .map(String::as_str)
        .filter(|string| !string.contains('\0'))
}

/// From the top: 16 bits for the machine, 24 for the pid and 24 for the thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(pub i64);

impl GlobalId {
    const PART: i64 = 0xFF_FFFF;

    pub fn pid(self) -> u32 {
        (self.0 >> 24 & Self::PART) as u32
    }

    pub fn thread(self) -> i64 {
        self.0 & Self::PART
    }

    /// The id of the process that this thread belongs to.
    pub fn process(self) -> Self {
        Self(self.0 & !Self::PART)
    }
}

/// What is known before any event is read.
#[derive(Default)]
pub struct Setup {
    /// The UTC time of the capture's start.
    pub anchor: Option<Ns>,
    /// How many minutes local time was ahead of UTC.
    pub zone_minutes: Option<i64>,
    pub host: Option<String>,
    pub gpus: Vec<ListedGpu>,
    pub old_gpu_views: Vec<OldGpuView>,
    pub gpu_views: Vec<GpuView>,
    pub contexts: Vec<Context>,
    pub streams: Vec<ListedStream>,
}

pub struct ListedGpu {
    pub id: u32,
    /// CUDA's number for it, as nsys itself saw it.
    pub ordinal: Option<u32>,
    pub name: Option<String>,
    pub uuid: Option<String>,
    pub bus: Option<String>,
    pub sm_count: Option<u32>,
    pub hertz: Option<f64>,
    pub capability: Option<(u32, u32)>,
}

/// A GPU as one process saw it, up to nsys 2021.1.
pub struct OldGpuView {
    pub pid: Option<u32>,
    pub ordinal: Option<u32>,
    pub name: Option<String>,
    pub bus: Option<String>,
    pub sm_count: Option<u32>,
    pub capability: Option<(u32, u32)>,
}

/// A GPU as one process saw it, from nsys 2021.5.
pub struct GpuView {
    pub pid: Option<u32>,
    pub ordinal: Option<u32>,
    pub gpu_id: Option<u32>,
    pub uuid: Option<String>,
    pub sm_count: Option<u32>,
}

pub struct Context {
    pub pid: Option<u32>,
    pub id: Option<i64>,
    pub is_green: bool,
    pub sm_count: Option<u32>,
}

pub struct ListedStream {
    pub pid: Option<u32>,
    pub id: Option<i64>,
    /// A signed 32-bit number, stored unsigned.
    pub priority: Option<i64>,
}

#[derive(Clone, Copy)]
pub struct Times {
    pub start: Option<Ns>,
    pub end: Option<Ns>,
}

/// When and where a piece of GPU work ran.
#[derive(Clone, Copy)]
pub struct Placement {
    pub times: Times,
    pub process: Option<GlobalId>,
    /// CUDA's number for the GPU, within that process.
    pub ordinal: Option<u32>,
    pub context: Option<i64>,
    pub green_context: Option<i64>,
    pub stream: Option<i64>,
    pub correlation: Option<i64>,
}

#[derive(Clone, Copy)]
pub enum GpuWork {
    Kernel(Kernel),
    Graph {
        id: Option<i64>,
    },
    Copy {
        bytes: Option<i64>,
        direction: Option<u32>,
    },
    Memset {
        bytes: Option<i64>,
    },
}

#[derive(Clone, Copy)]
pub struct Kernel {
    pub name: Option<StringId>,
    pub short_name: Option<StringId>,
    pub grid: Option<[u32; 3]>,
    pub block: Option<[u32; 3]>,
    pub registers: Option<u32>,
    pub static_shared_bytes: Option<u32>,
    pub dynamic_shared_bytes: Option<u32>,
}

impl Kernel {
    pub fn shape(&self) -> Option<LaunchShape> {
        let both_shared = self.static_shared_bytes.zip(self.dynamic_shared_bytes);
        let shared_bytes = both_shared.map(|(fixed, dynamic)| fixed.saturating_add(dynamic));
        Some(LaunchShape {
            grid: self.grid?,
            block: self.block?,
            registers: self.registers,
            shared_bytes,
        })
    }
}

/// A call of the CUDA runtime or driver.
#[derive(Clone, Copy)]
pub struct Call {
    pub times: Times,
    pub thread: Option<GlobalId>,
    pub name: Option<StringId>,
    pub correlation: Option<i64>,
    pub class: Option<i64>,
}

/// A range, a mark, or the naming of something. It has either a text or a registered string.
pub struct NvtxEvent {
    pub times: Times,
    pub thread: Option<GlobalId>,
    pub event_type: Option<i64>,
    pub text: Option<String>,
    pub registered_text: Option<StringId>,
}

pub struct MpiCall {
    pub times: Times,
    pub thread: Option<GlobalId>,
    pub name: Option<StringId>,
    pub bytes: Option<i64>,
}

#[derive(Clone, Copy)]
pub struct Switch {
    pub tag: Option<i64>,
    pub time: Option<Ns>,
    pub sequence: Option<i64>,
    pub gpu_id: Option<u32>,
    pub process: Option<GlobalId>,
    pub context: Option<i64>,
}

/// Any process on the machine, traced or not.
pub struct ListedProcess {
    pub id: Option<GlobalId>,
    pub name: Option<String>,
    /// Only a report has it.
    pub environment: Option<StringId>,
}
