//! Jetson's GPU load, from sysfs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::nvml::TIME_BUSY;
use super::report::{Report, Reporter, Slot};
use crate::model::GpuInfo;

pub const DEVFREQ: &str = "/sys/class/devfreq";
/// What the GPU's device is called on one Jetson or another.
const GPU_NAMES: [&str; 6] = ["gpu", "gm20b", "gp10b", "gv11b", "ga10b", "gb10b"];

/// The file with the load.
pub fn find(devfreq: &Path) -> Option<PathBuf> {
    let is_gpu = |name: &str| name.split(['.', '-']).any(|part| GPU_NAMES.contains(&part));
    let gpus = devfreq
        .read_dir()
        .ok()?
        .flatten()
        .filter(|entry| is_gpu(&entry.file_name().to_string_lossy()));
    gpus.map(|entry| entry.path().join("device/load"))
        .filter(|load| read_percent(load).is_some())
        .min()
}

/// The file counts in tenths of a percent.
fn read_percent(load: &Path) -> Option<f64> {
    let tenths: u32 = std::fs::read_to_string(load).ok()?.trim().parse().ok()?;
    (tenths <= 1_000).then(|| f64::from(tenths) / 10.0)
}

pub fn sample(load: &Path, slot: Slot, interval: Duration, reporter: &Reporter) {
    let name = Some("NVIDIA Jetson".into());
    reporter.send(Report::Gpu(
        slot,
        GpuInfo {
            index: Some(slot.index),
            name,
            ..GpuInfo::default()
        },
    ));
    reporter.repeat(interval, || {
        let reading = (
            TIME_BUSY,
            reporter.epoch.elapsed(),
            read_percent(load).unwrap_or(f64::NAN),
        );
        reporter.send(Report::Samples(slot, vec![reading]));
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::local::epoch::Epoch;

    #[test]
    fn the_gpus_load_is_found_and_sampled_in_percent() {
        let devfreq = tempfile::tempdir().unwrap();
        assert_eq!(find(devfreq.path()), None);
        for (device, load) in [("15340000.vic", "1000\n"), ("17000000.ga10b", "425\n")] {
            let folder = devfreq.path().join(device).join("device");
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join("load"), load).unwrap();
        }
        let (load, (sender, reports)) = (
            find(devfreq.path()).unwrap(),
            std::sync::mpsc::sync_channel(0),
        );
        let slot = Slot {
            index: 0,
            instance: None,
        };
        std::thread::spawn(move || {
            sample(
                &load,
                slot,
                Duration::ZERO,
                &Reporter::new(Epoch::now(), sender),
            )
        });
        let Some(Report::Samples(_, readings)) = reports.iter().nth(1) else {
            panic!("no samples")
        };
        assert_eq!((readings[0].0, readings[0].2), (TIME_BUSY, 42.5));
    }
}
