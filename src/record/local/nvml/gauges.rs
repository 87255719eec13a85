//! The series that are read every interval.

use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::{Clock, TemperatureSensor};
use nvml_wrapper::enums::gpm::GpmMetricId;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::gpm::gpm_metrics_get;
use nvml_wrapper::{Device, GpmSample};

use super::probe::Probe;
use super::{Target, raw};
use crate::model::{CounterKind, MILLISECOND, Ns};
use crate::record::local::report::Series;

const MEBIBYTE: f64 = 1_048_576.0;
const MEMORY: Series = Series::new(CounterKind::MemoryUsed, "Memory used", "MiB");
const SHARED_MEMORY: Series = Series::new(CounterKind::MemoryUsed, "System memory used", "MiB");
const POWER: Series = Series::new(CounterKind::Power, "Power", "W");
const TEMPERATURE: Series = Series::new(CounterKind::Temperature, "Temperature", "°C");
const SM_CLOCK: Series = Series::new(CounterKind::Clock, "SM clock", "MHz");
const MEMORY_CLOCK: Series = Series::new(CounterKind::Clock, "Memory clock", "MHz");

const fn throttle(name: &'static str) -> Series {
    Series::new(CounterKind::Throttle, name, "%")
}

const THROTTLED: Series = throttle("Throttled");
/// Idleness and clock settings lower the clocks too, but hold nothing back.
const THROTTLE_REASONS: [(ThrottleReasons, Series); 6] = [
    (
        ThrottleReasons::SW_POWER_CAP,
        throttle("Throttled: power cap"),
    ),
    (
        ThrottleReasons::HW_SLOWDOWN,
        throttle("Throttled: hardware slowdown"),
    ),
    (
        ThrottleReasons::SYNC_BOOST,
        throttle("Throttled: sync boost"),
    ),
    (
        ThrottleReasons::SW_THERMAL_SLOWDOWN,
        throttle("Throttled: heat, by software"),
    ),
    (
        ThrottleReasons::HW_THERMAL_SLOWDOWN,
        throttle("Throttled: heat, by hardware"),
    ),
    (
        ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN,
        throttle("Throttled: power brake"),
    ),
];

const GPM: &str = "SM activity and other GPM metrics";
const GPM_METRICS: [(GpmMetricId, Series); 4] = [
    (
        GpmMetricId::SmUtil,
        Series::new(CounterKind::SmActive, "SMs active", "%"),
    ),
    (
        GpmMetricId::SmOccupancy,
        Series::new(CounterKind::Other, "SM occupancy", "%"),
    ),
    (
        GpmMetricId::AnyTensorUtil,
        Series::new(CounterKind::Other, "Tensor cores active", "%"),
    ),
    (
        GpmMetricId::DramBwUtil,
        Series::new(CounterKind::Other, "DRAM bandwidth", "%"),
    ),
];
/// GPM needs its two samples over 100 ms apart.
const SHORTEST_GPM_PERIOD: Ns = 150 * MILLISECOND;

#[derive(Default)]
pub struct Gauges {
    /// A reason gets a series when it first occurs.
    reasons_seen: Option<ThrottleReasons>,
    gpm: Option<(Ns, GpmSample<'static>)>,
    shares_memory: bool,
}

impl Gauges {
    pub fn sample(&mut self, probe: &mut Probe, target: &Target) {
        let device = &target.device;
        self.sample_memory(probe, target);
        if !target.is_split {
            self.sample_gpm(probe, target);
        }
        // The rest is the whole card's.
        if target.slot.instance.is_none() {
            probe.gauge(POWER, || {
                device
                    .power_usage()
                    .map(|milliwatts| f64::from(milliwatts) / 1_000.0)
            });
            probe.gauge(TEMPERATURE, || {
                device.temperature(TemperatureSensor::Gpu).map(f64::from)
            });
            probe.gauge(SM_CLOCK, || device.clock_info(Clock::SM).map(f64::from));
            probe.gauge(MEMORY_CLOCK, || {
                device.clock_info(Clock::Memory).map(f64::from)
            });
            self.sample_throttling(probe, device);
        }
    }

    fn sample_memory(&mut self, probe: &mut Probe, target: &Target) {
        probe.gauge(MEMORY, || {
            let memory = target.device.memory_info().and_then(|memory| {
                if memory.total == 0 {
                    Err(NvmlError::NotSupported)
                } else {
                    Ok(memory.used as f64 / MEBIBYTE)
                }
            });
            // A chip that shares the CPU's memory has none of its own to report.
            self.shares_memory = matches!(memory, Err(NvmlError::NotSupported))
                && target.card.is_none()
                && !target.is_split;
            memory
        });
        if self.shares_memory {
            probe.gauge(SHARED_MEMORY, || {
                system_memory_used().ok_or(NvmlError::NotSupported)
            });
        }
    }

    fn sample_throttling(&mut self, probe: &mut Probe, device: &Device) {
        let Some(reasons) = probe.ask("Throttle reasons", || device.current_throttle_reasons())
        else {
            return;
        };
        let seen = *self
            .reasons_seen
            .insert(self.reasons_seen.map_or(reasons, |seen| seen | reasons));
        let (now, percent) = (probe.now(), |is_on| if is_on { 100.0 } else { 0.0 });
        probe.put(
            THROTTLED,
            now,
            percent(
                THROTTLE_REASONS
                    .iter()
                    .any(|(reason, _)| reasons.contains(*reason)),
            ),
        );
        for (reason, series) in THROTTLE_REASONS
            .into_iter()
            .filter(|(reason, _)| seen.contains(*reason))
        {
            probe.put(series, now, percent(reasons.contains(reason)));
        }
    }

    fn sample_gpm(&mut self, probe: &mut Probe, target: &Target) {
        if self
            .gpm
            .as_ref()
            .is_some_and(|(time, _)| probe.now() - time < SHORTEST_GPM_PERIOD)
        {
            return;
        }
        let (card, earlier) = (
            target.card.as_ref().unwrap_or(&target.device),
            self.gpm.take(),
        );
        let sample = probe.ask(GPM, || match target.slot.instance {
            _ if earlier.is_none() && !card.gpm_support()? => Err(NvmlError::NotSupported),
            Some(_) => card.gpm_mig_sample(raw::gpu_instance_id(&target.device)?),
            None => card.gpm_sample(),
        });
        self.gpm = sample.map(|sample| (probe.now(), sample));
        let Some(((since, first), (_, second))) = earlier.as_ref().zip(self.gpm.as_ref()) else {
            return;
        };
        let metrics = probe.ask(GPM, || {
            gpm_metrics_get(card.nvml(), first, second, &GPM_METRICS.map(|(id, _)| id))
        });
        for (metric, (_, series)) in metrics.into_iter().flatten().zip(GPM_METRICS) {
            // It is the mean since the first sample, and so is shown from then on.
            probe
                .ask(series.name, || metric)
                .into_iter()
                .for_each(|metric| probe.put(series, *since, metric.value));
        }
    }
}

fn system_memory_used() -> Option<f64> {
    let text = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes = |key| {
        text.lines().find_map(|line| {
            line.strip_prefix(key)?
                .split_whitespace()
                .next()?
                .parse::<f64>()
                .ok()
        })
    };
    Some((kibibytes("MemTotal:")? - kibibytes("MemAvailable:")?) / 1_024.0)
}
