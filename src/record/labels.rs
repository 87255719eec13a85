//! The devices, queries and processes that the recorder's warnings and reasons are about.

/// A card or one of its MIG instances, as NVML numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SampledDevice {
    pub index: u32,
    pub instance: Option<u32>,
}

impl SampledDevice {
    pub fn card(index: u32) -> Self {
        Self {
            index,
            instance: None,
        }
    }

    pub fn is_card(self) -> bool {
        self.instance.is_none()
    }
}

/// A question to the driver. Each can fail, or be turned off, without the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NvmlQuery {
    /// The value of the series with this name.
    Series(&'static str),
    ComputeProcesses,
    GraphicsProcesses,
    MpsClients,
    TimeShares,
    ThrottleReasons,
    /// NVML's GPU performance monitoring, which measures SM activity.
    Gpm,
    NvlinkTraffic,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProcessLabel {
    pub pid: u32,
    pub name: Option<String>,
}
