//! What a report and its export both hold, as they hold it. A value that the file lacks is `None`.
//!
//! Times count from the start of the capture. A GPU has two numbers: its *id* is nsys's own, and
//! its *ordinal* is CUDA's, which differs from process to process.

use rustc_hash::FxHashMap;

use crate::import::event_detail::CuptiLaunch;
use crate::model::{ArgumentBuffer, Ns};

pub type StringId = i64;

/// The file's strings. They include whole environments, which can hold secrets, so only those that
/// name something may go into a source.
pub struct StringTable(FxHashMap<StringId, String>);

impl StringTable {
    pub fn new(by_id: FxHashMap<StringId, String>) -> Self {
        Self(by_id)
    }

    /// The string with that id, unless it is an environment, to which damage can make a name lead.
    pub fn name(&self, id: StringId) -> Option<&str> {
        // Each variable ends with a zero byte, which no name has.
        self.get(id).filter(|string| !string.contains('\0'))
    }

    /// Any string, to be looked at but not kept.
    pub fn get(&self, id: StringId) -> Option<&str> {
        self.0.get(&id).map(String::as_str)
    }
}

/// A thread or a process. From the top: 16 bits for the machine, 24 for the pid, 24 for the thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(pub i64);

impl GlobalId {
    const PART_BITS: u32 = 24;
    const PART_MASK: i64 = (1 << Self::PART_BITS) - 1;

    pub fn pid(self) -> u32 {
        ((self.0 >> Self::PART_BITS) & Self::PART_MASK) as u32
    }

    /// Zero in the id of a process.
    pub fn thread(self) -> i64 {
        self.0 & Self::PART_MASK
    }

    /// The id of the process that this thread belongs to.
    pub fn process(self) -> Self {
        Self(self.0 & !Self::PART_MASK)
    }
}

/// What is known before any event is read.
#[derive(Default)]
pub struct CaptureSetup {
    /// The UTC time of the capture's start.
    pub anchor: Option<Ns>,
    /// How many minutes local time was ahead of UTC.
    pub zone_minutes: Option<i64>,
    pub host: Option<String>,
    pub gpus: Vec<ListedGpu>,
    pub old_gpu_views: Vec<OldGpuView>,
    pub gpu_views: Vec<GpuView>,
    pub contexts: Vec<ListedContext>,
    pub streams: Vec<ListedStream>,
}

/// A GPU of the machine.
pub struct ListedGpu {
    pub id: u32,
    /// CUDA's number for it, as nsys itself saw it.
    pub ordinal: Option<u32>,
    pub name: Option<String>,
    pub uuid: Option<String>,
    pub bus: Option<String>,
    pub sm_count: Option<u32>,
    /// Its rated clock.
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

/// A CUDA context. A green one has only some of its GPU's SMs.
pub struct ListedContext {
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

/// Any process on the machine, traced or not.
pub struct ListedProcess {
    pub id: Option<GlobalId>,
    pub name: Option<String>,
    /// Only a report has it.
    pub environment: Option<StringId>,
}

#[derive(Clone, Copy)]
pub struct RecordTimes {
    pub start: Option<Ns>,
    pub end: Option<Ns>,
}

/// When and where a piece of GPU work ran.
#[derive(Clone, Copy)]
pub struct WorkPlacement {
    pub times: RecordTimes,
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
    Kernel(KernelRecord),
    /// A CUDA graph that was traced as a whole, without its kernels.
    Graph {
        id: Option<i64>,
    },
    Copy {
        bytes: Option<i64>,
        direction: Option<u32>,
        /// The kinds of memory that it reads and writes.
        memories: [Option<u32>; 2],
    },
    Memset {
        bytes: Option<i64>,
    },
}

#[derive(Clone, Copy)]
pub struct KernelRecord {
    pub name: Option<StringId>,
    pub short_name: Option<StringId>,
    pub launch: CuptiLaunch,
}

/// A call of the CUDA runtime or driver.
#[derive(Clone, Copy)]
pub struct CudaCall {
    pub times: RecordTimes,
    pub thread: Option<GlobalId>,
    pub name: Option<StringId>,
    pub correlation: Option<i64>,
    pub class: Option<i64>,
}

impl CudaCall {
    // Other classes are the OS runtime, libraries and the profiler's overhead.
    pub const RUNTIME_CLASS: i64 = 0;
    pub const DRIVER_CLASS: i64 = 1;
    pub const BACKTRACE_CLASS: i64 = 67;

    /// A backtrace repeats a call that has a record of its own.
    pub fn is_backtrace(&self) -> bool {
        self.class == Some(Self::BACKTRACE_CLASS)
    }
}

/// A range, a mark, or the naming of something. It has either a text or a registered string.
pub struct NvtxEvent {
    pub times: RecordTimes,
    pub thread: Option<GlobalId>,
    pub event_type: Option<i64>,
    pub text: Option<String>,
    pub registered_text: Option<StringId>,
    pub arguments: ArgumentBuffer,
}

pub struct MpiCall {
    pub times: RecordTimes,
    pub thread: Option<GlobalId>,
    pub name: Option<StringId>,
    pub bytes: Option<i64>,
    pub arguments: ArgumentBuffer,
}

/// One step in the GPU's switch from one context to another.
#[derive(Clone, Copy)]
pub struct ContextSwitch {
    /// Which step it is.
    pub tag: Option<i64>,
    pub time: Option<Ns>,
    pub sequence: Option<i64>,
    pub gpu_id: Option<u32>,
    pub process: Option<GlobalId>,
    pub context: Option<i64>,
}
