//! What can be wrong with a report, so that it is not read directly.

use crate::text::count;

/// Each message completes "The report ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReportFault {
    #[error("is cut off")]
    CutOff,
    #[error("is not laid out as expected ({0})")]
    Layout(#[from] LayoutFault),
    #[error("fails a self-check ({0})")]
    Contents(#[from] ContentFault),
}

/// Why a report cannot be taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayoutFault {
    #[error("a record cannot be decoded")]
    Undecodable,
    #[error("its table of contents lies outside it")]
    ContentsOutsideFile,
    #[error("a section lies outside it")]
    SectionOutsideFile,
    #[error("it lacks the sections that hold events")]
    NoEventSections,
    #[error("its compression is not LZ4")]
    UnknownCompression,
    #[error("one part of it is over 2 GiB")]
    PartTooLarge,
    #[error("its events do not begin as expected")]
    NoFramesMagic,
    #[error("its events do not end where its strings begin")]
    StringsMisplaced,
    #[error("its NVTX payloads do not begin where it says")]
    PayloadsMisplaced,
    #[error("it has data after its last known frame")]
    DataAfterLastFrame,
    #[error("a frame reaches past the end of its section")]
    FramePastSection,
    #[error("a compressed block claims an impossible size")]
    ImpossibleBlockSize,
    #[error("a compressed block does not unpack to its stated size")]
    WrongBlockSize,
    #[error("a compressed block does not hold exactly one frame")]
    BlockNotOneFrame,
    #[error("a compressed block holds more records than it has room for")]
    BlockTooDense,
    #[error("it does not hold as many strings as it says")]
    WrongStringCount,
    #[error("it does not hold as many thread names as it says")]
    WrongThreadNameCount,
    #[error("it does not hold as many events as it says")]
    WrongEventCount,
    #[error("an event is not one type and one payload")]
    MalformedEvent,
    #[error("a GPU activity is not of the kind that it says")]
    WrongActivityKind,
    #[error("a sample of GPU metrics is not whole")]
    PartialMetricSample,
}

/// Why what a report holds cannot be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ContentFault {
    #[error("an event has no time, or ends before it starts")]
    UntimedEvent,
    #[error("GPU work lies outside the capture")]
    WorkOutsideCapture,
    #[error("GPU work names no process")]
    WorkWithoutProcess,
    #[error("a kernel ran in a context that is not listed")]
    UnlistedContext,
    #[error("a kernel has a launch shape that CUDA does not allow")]
    ImpossibleLaunchShape,
    #[error("a CUDA call has the name of something else")]
    MisnamedCall,
    #[error("an event has an environment for its name")]
    EnvironmentAsName,
    #[error("a kernel's name is none of its strings")]
    KernelNameNotAString,
    #[error("the kernels' short names do not fit their full names")]
    ShortNamesDoNotFit,
    #[error("a kernel has no launch call")]
    KernelWithoutLaunch,
    #[error("a kernel starts before its launch call")]
    KernelBeforeLaunch,
    #[error("no kernel has a launch call")]
    NoKernelLaunched,
    #[error(
        "the profiler counted {} CUDA events of pid {pid}, and {} were found",
        count(*.stated),
        count(*.found)
    )]
    WrongCudaEventCount { pid: u32, stated: u64, found: u64 },
}

/// Fails with `fault` unless the condition holds.
#[inline]
pub fn require(holds: bool, fault: impl Into<ReportFault>) -> Result<(), ReportFault> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

impl From<prost::DecodeError> for ReportFault {
    fn from(_: prost::DecodeError) -> Self {
        LayoutFault::Undecodable.into()
    }
}
