//! Samples PCIe and NVLink traffic. These queries are slow: for each of PCIe, the driver counts
//! bytes for 20 ms.

use nvml_wrapper::Device;
use nvml_wrapper::enum_wrappers::device::PcieUtilCounter;

use super::probe::Probe;
use super::raw::{self, NvlinkTotals};
use crate::model::{CounterKind, Ns, SECOND};
use crate::record::labels::NvmlQuery;
use crate::record::local::series::SampledSeries;

const PCIE_SENT: SampledSeries = SampledSeries::new(CounterKind::Pcie, "PCIe sent", "MB/s");
const PCIE_RECEIVED: SampledSeries = SampledSeries::new(CounterKind::Pcie, "PCIe received", "MB/s");
const NVLINK_SENT: SampledSeries = SampledSeries::new(CounterKind::Nvlink, "NVLink sent", "MB/s");
const NVLINK_RECEIVED: SampledSeries =
    SampledSeries::new(CounterKind::Nvlink, "NVLink received", "MB/s");

#[derive(Default)]
pub struct TrafficSampler {
    latest_nvlink: Option<NvlinkReading>,
}

struct NvlinkReading {
    time: Ns,
    totals: NvlinkTotals,
}

impl TrafficSampler {
    pub fn sample(&mut self, probe: &mut Probe, card: &Device) {
        sample_pcie(probe, card, PCIE_SENT, PcieUtilCounter::Send);
        sample_pcie(probe, card, PCIE_RECEIVED, PcieUtilCounter::Receive);
        self.sample_nvlink(probe, card);
    }

    /// NVLink has only running totals, so a rate needs two readings in a row.
    fn sample_nvlink(&mut self, probe: &mut Probe, card: &Device) {
        let earlier = self.latest_nvlink.take();
        let Some(totals) = probe.ask(NvmlQuery::NvlinkTraffic, || raw::nvlink_totals(card)) else {
            return;
        };
        let time = probe.now();
        self.latest_nvlink = Some(NvlinkReading { time, totals });

        let Some(earlier) = earlier else { return };
        let seconds = (time - earlier.time) as f64 / SECOND as f64;
        let sent = nvlink_rate(earlier.totals.sent_kib, totals.sent_kib, seconds);
        let received = nvlink_rate(earlier.totals.received_kib, totals.received_kib, seconds);

        probe.add_sample(NVLINK_SENT, earlier.time, sent);
        probe.add_sample(NVLINK_RECEIVED, earlier.time, received);
    }
}

/// A reading says nothing about the rest of the second, so it holds only while it was taken.
fn sample_pcie(
    probe: &mut Probe,
    card: &Device,
    series: SampledSeries,
    direction: PcieUtilCounter,
) {
    let began = probe.now();
    let query = NvmlQuery::Series(series.name);
    let Some(kilobytes_per_second) = probe.ask(query, || card.pcie_throughput(direction)) else {
        return;
    };

    probe.add_sample(series, began, f64::from(kilobytes_per_second) / 1_000.0);
    probe.add_sample(series, probe.now(), f64::NAN);
}

/// In MB/s. A total that has fallen was reset, and leaves a gap.
fn nvlink_rate(earlier_kib: u64, later_kib: u64, seconds: f64) -> f64 {
    match later_kib.checked_sub(earlier_kib) {
        Some(kibibytes) => kibibytes as f64 * 1_024.0 / 1e6 / seconds,
        None => f64::NAN,
    }
}
