//! PCIe and NVLink traffic. Each PCIe query takes the driver 20 ms.

use nvml_wrapper::Device;
use nvml_wrapper::enum_wrappers::device::PcieUtilCounter;

use super::probe::Probe;
use super::raw;
use crate::model::{CounterKind, Ns, SECOND};
use crate::record::local::report::Series;

const PCIE: [(PcieUtilCounter, Series); 2] = [
    (
        PcieUtilCounter::Send,
        Series::new(CounterKind::Pcie, "PCIe sent", "MB/s"),
    ),
    (
        PcieUtilCounter::Receive,
        Series::new(CounterKind::Pcie, "PCIe received", "MB/s"),
    ),
];
const NVLINK: [Series; 2] = [
    Series::new(CounterKind::Nvlink, "NVLink sent", "MB/s"),
    Series::new(CounterKind::Nvlink, "NVLink received", "MB/s"),
];

#[derive(Default)]
pub struct Traffic {
    nvlink_totals: Option<(Ns, [u64; 2])>,
}

impl Traffic {
    pub fn sample(&mut self, probe: &mut Probe, device: &Device) {
        for (direction, series) in PCIE {
            probe.gauge(series, || {
                device
                    .pcie_throughput(direction)
                    .map(|kilobytes| f64::from(kilobytes) / 1_000.0)
            });
        }
        let totals = probe
            .ask("NVLink traffic", || raw::nvlink_kibibytes(device))
            .map(|totals| (probe.now(), totals));
        let Some(((since, before), (now, after))) =
            std::mem::replace(&mut self.nvlink_totals, totals).zip(totals)
        else {
            return;
        };
        let seconds = (now - since) as f64 / SECOND as f64;
        for (direction, series) in NVLINK.into_iter().enumerate() {
            // A counter that was reset says nothing.
            let kibibytes = after[direction]
                .checked_sub(before[direction])
                .map_or(f64::NAN, |sent| sent as f64);
            probe.put(series, since, kibibytes * 1_024.0 / 1e6 / seconds);
        }
    }
}
