//! Samples the load of a Jetson's (Tegra's) integrated GPU, from sysfs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::messages::{LoopMessage, LoopSender};
use super::series::TIME_BUSY;
use crate::model::GpuInfo;
use crate::record::labels::SampledDevice;

const DEVFREQ_FOLDER: &str = "/sys/class/devfreq";
/// What the GPU's device is called on one Jetson or another.
const GPU_NAMES: [&str; 6] = ["gpu", "gm20b", "gp10b", "gv11b", "ga10b", "gb10b"];
/// The load file counts in tenths of a percent.
const FULL_LOAD: u32 = 1_000;

/// Gives nothing on a machine that is no Jetson.
pub fn find_load_file() -> Option<PathBuf> {
    find_load_file_in(Path::new(DEVFREQ_FOLDER))
}

fn find_load_file_in(devfreq: &Path) -> Option<PathBuf> {
    let mut load_files = Vec::new();
    for device in devfreq.read_dir().ok()?.flatten() {
        let load_file = device.path().join("device/load");
        if names_gpu(&device.file_name().to_string_lossy()) && read_percent(&load_file).is_some() {
            load_files.push(load_file);
        }
    }
    load_files.into_iter().min()
}

/// A device has a name such as `17000000.ga10b`.
fn names_gpu(name: &str) -> bool {
    name.split(['.', '-']).any(|part| GPU_NAMES.contains(&part))
}

fn read_percent(load_file: &Path) -> Option<f64> {
    let text = std::fs::read_to_string(load_file).ok()?;
    let tenths: u32 = text.trim().parse().ok()?;
    if tenths > FULL_LOAD {
        return None;
    }
    Some(f64::from(tenths) / 10.0)
}

/// Runs until the recording ends.
pub fn sample(load_file: &Path, device: SampledDevice, interval: Duration, sender: &LoopSender) {
    let info = GpuInfo {
        index: Some(device.index),
        name: Some("NVIDIA Jetson".into()),
        ..GpuInfo::default()
    };
    sender.send(LoopMessage::DeviceDescribed(device, info));

    sender.repeat(interval, || {
        let now = sender.clock.now();
        let percent = read_percent(load_file).unwrap_or(f64::NAN);
        let samples = vec![TIME_BUSY.sample(now, percent)];
        sender.send(LoopMessage::Samples(device, samples));
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::local::clock::RecordingClock;

    #[test]
    fn the_gpus_load_is_found_and_sampled_in_percent() {
        let devfreq = tempfile::tempdir().unwrap();
        assert_eq!(find_load_file_in(devfreq.path()), None);

        for (device, load) in [("15340000.vic", "1000\n"), ("17000000.ga10b", "425\n")] {
            let folder = devfreq.path().join(device).join("device");
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join("load"), load).unwrap();
        }
        let load_file = find_load_file_in(devfreq.path()).unwrap();

        let (channel, messages) = std::sync::mpsc::sync_channel(0);
        let sender = LoopSender::new(RecordingClock::start(), channel);
        let device = SampledDevice::card(0);
        std::thread::spawn(move || sample(&load_file, device, Duration::ZERO, &sender));

        let Some(LoopMessage::Samples(_, samples)) = messages.iter().nth(1) else {
            panic!("no samples follow the description")
        };
        assert_eq!(samples[0].series, TIME_BUSY);
        assert_eq!(samples[0].value, 42.5);
    }
}
