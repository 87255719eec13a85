//! The series that are read once every interval: memory, SM activity, power, heat and clocks.

use nvml_wrapper::Device;
use nvml_wrapper::enum_wrappers::device::{Clock, TemperatureSensor};
use nvml_wrapper::error::NvmlError;

use super::device::OpenDevice;
use super::gpm::GpmSampler;
use super::probe::Probe;
use super::throttling::ThrottleSampler;
use crate::model::CounterKind;
use crate::record::local::series::{MEMORY_USED, SampledSeries, mebibytes};

const SYSTEM_MEMORY_USED: SampledSeries =
    SampledSeries::new(CounterKind::MemoryUsed, "System memory used", "MiB");
const POWER: SampledSeries = SampledSeries::new(CounterKind::Power, "Power", "W");
const TEMPERATURE: SampledSeries =
    SampledSeries::new(CounterKind::Temperature, "Temperature", "°C");
const SM_CLOCK: SampledSeries = SampledSeries::new(CounterKind::Clock, "SM clock", "MHz");
const MEMORY_CLOCK: SampledSeries = SampledSeries::new(CounterKind::Clock, "Memory clock", "MHz");

#[derive(Default)]
pub struct GaugeSampler {
    gpm: GpmSampler,
    throttling: ThrottleSampler,
    /// Whether the chip shares the CPU's memory, and so has none of its own to report.
    shares_system_memory: bool,
}

impl GaugeSampler {
    pub fn sample(&mut self, probe: &mut Probe, device: &OpenDevice) {
        self.sample_memory(probe, device);
        if !device.is_split {
            self.gpm.sample(probe, device);
        }
        if device.id.is_card() {
            self.sample_whole_card(probe, &device.handle);
        }
    }

    /// A MIG instance has no values of its own for these series.
    fn sample_whole_card(&mut self, probe: &mut Probe, card: &Device) {
        probe.sample_gauge(POWER, || {
            let milliwatts = card.power_usage()?;
            Ok(f64::from(milliwatts) / 1_000.0)
        });
        probe.sample_gauge(TEMPERATURE, || {
            card.temperature(TemperatureSensor::Gpu).map(f64::from)
        });
        probe.sample_gauge(SM_CLOCK, || card.clock_info(Clock::SM).map(f64::from));
        probe.sample_gauge(MEMORY_CLOCK, || {
            card.clock_info(Clock::Memory).map(f64::from)
        });
        self.throttling.sample(probe, card);
    }

    fn sample_memory(&mut self, probe: &mut Probe, device: &OpenDevice) {
        let is_unsplit_card = device.parent_card.is_none() && !device.is_split;

        probe.sample_gauge(MEMORY_USED, || {
            let used = device_memory_used(&device.handle);
            self.shares_system_memory =
                is_unsplit_card && matches!(used, Err(NvmlError::NotSupported));
            used
        });

        if self.shares_system_memory {
            probe.sample_gauge(SYSTEM_MEMORY_USED, || {
                system_memory_used().ok_or(NvmlError::NotSupported)
            });
        }
    }
}

/// In MiB.
fn device_memory_used(device: &Device) -> Result<f64, NvmlError> {
    let memory = device.memory_info()?;
    if memory.total == 0 {
        return Err(NvmlError::NotSupported);
    }
    Ok(mebibytes(memory.used))
}

/// In MiB.
fn system_memory_used() -> Option<f64> {
    let meminfo = std::fs::read_to_string("/proc/meminfo").ok()?;
    let total = kibibytes_in(&meminfo, "MemTotal:")?;
    let available = kibibytes_in(&meminfo, "MemAvailable:")?;
    Some((total - available) / 1_024.0)
}

/// Reads a line such as `MemTotal:  8000000 kB`.
fn kibibytes_in(meminfo: &str, key: &str) -> Option<f64> {
    let value = meminfo.lines().find_map(|line| line.strip_prefix(key))?;
    value.split_whitespace().next()?.parse().ok()
}
