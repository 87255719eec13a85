//! Samples from NVML. Each GPU has a thread for its quick queries and one for its slow ones, so none holds up another.

mod busy;
mod gauges;
mod probe;
mod processes;
mod raw;
mod traffic;

use std::path::Path;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, Nvml};

pub use busy::TIME_BUSY;

use super::report::{Report, Reporter, Slot};
use super::tegra;
use crate::model::{BusAddress, GpuInfo, WarningKind, normalize_uuid};
use probe::Probe;

const PROCESS_PERIOD: Duration = Duration::from_millis(250);
const SLOW_PERIOD: Duration = Duration::from_secs(1);
/// Without persistence mode, starting the driver on many GPUs takes seconds.
const LONGEST_INIT: Duration = Duration::from_secs(60);

pub struct Hardware {
    pub gpu_count: usize,
    /// The newest major version of CUDA that the driver runs.
    pub cuda_major: Option<u32>,
}

/// Why NVML cannot be used, and what to do about it.
pub struct Unavailable {
    pub cause: String,
    pub remedy: &'static str,
}

/// It is never shut down, since a thread may be stuck in it.
pub fn open() -> Result<&'static Nvml, Unavailable> {
    static OPEN: Mutex<Option<&'static Nvml>> = Mutex::new(None);
    let (sender, outcome) = mpsc::channel();
    thread::spawn(move || {
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        let nvml = open.map_or_else(|| Nvml::init().map(|nvml| &*Box::leak(Box::new(nvml))), Ok);
        *open = nvml.as_ref().ok().copied();
        let _ = sender.send(nvml);
    });
    outcome.recv_timeout(LONGEST_INIT).unwrap_or(Err(NvmlError::Timeout)).map_err(|error| {
        let (cause, remedy) = match error {
            NvmlError::LibloadingError(_) | NvmlError::LibraryNotFound => (
                "no NVIDIA driver was found (libnvidia-ml.so.1 does not load)".into(),
                "Install the driver, or start the container with `--gpus all`. To watch another machine's GPU, use `gpulanes --remote HOST`",
            ),
            NvmlError::DriverNotLoaded => (
                "the NVIDIA driver is not loaded".into(),
                "Check that `nvidia-smi` works. After installing a driver, reboot; on a cluster, run on a GPU node",
            ),
            NvmlError::LibRmVersionMismatch => {
                ("the NVIDIA driver and its library differ in version".into(), "Reboot, as is needed after a driver update")
            }
            NvmlError::NoPermission | NvmlError::OperatingSystem => (
                "this user may not use the NVIDIA driver".into(),
                "Join the group that owns /dev/nvidiactl, or ask the scheduler for a GPU",
            ),
            other => (format!("the NVIDIA driver does not start ({other})"), "Check that `nvidia-smi` works"),
        };
        Unavailable { cause, remedy }
    })
}

pub fn cuda_major(nvml: &Nvml) -> Option<u32> {
    nvml.sys_cuda_driver_version()
        .ok()
        .and_then(|version| u32::try_from(version / 1_000).ok())
}

pub fn start(interval: Duration, reporter: &Reporter) -> Result<Hardware> {
    let (nvml, jetson) = (open(), tegra::find(Path::new(tegra::DEVFREQ)));
    let count = nvml
        .as_ref()
        .map_or(0, |nvml| nvml.device_count().unwrap_or(0));
    match &nvml {
        _ if count > 0 || jetson.is_some() => {}
        Ok(_) => bail!(
            "the NVIDIA driver shows no GPU. On a cluster, ask the scheduler for one; `gpulanes doctor` has details"
        ),
        Err(Unavailable { cause, remedy }) => {
            bail!("{cause}. {remedy}; `gpulanes doctor` has details")
        }
    }
    let nvml = nvml.ok();
    // Newer Jetsons have a partial NVML, whose last GPU is the integrated one.
    let jetson_index = jetson.is_some().then(|| count.saturating_sub(1));
    for (nvml, index) in nvml
        .into_iter()
        .flat_map(|nvml| (0..count).map(move |index| (nvml, index)))
    {
        let reporter = reporter.clone();
        thread::spawn(move || {
            sample_card(
                nvml,
                index,
                interval,
                jetson_index != Some(index),
                &reporter,
            )
        });
    }
    if let Some((load, index)) = jetson.zip(jetson_index) {
        let reporter = reporter.clone();
        thread::spawn(move || {
            tegra::sample(
                &load,
                Slot {
                    index,
                    instance: None,
                },
                interval,
                &reporter,
            )
        });
    }
    Ok(Hardware {
        gpu_count: count.max(1) as usize,
        cuda_major: nvml.and_then(cuda_major),
    })
}

/// A card, or a MIG instance with its card.
struct Target {
    slot: Slot,
    device: Device<'static>,
    card: Option<Device<'static>>,
    /// Whether it is a card that is split into instances.
    is_split: bool,
}

fn sample_card(
    nvml: &'static Nvml,
    index: u32,
    interval: Duration,
    reads_busy: bool,
    reporter: &Reporter,
) {
    let slot = Slot {
        index,
        instance: None,
    };
    reporter.send(Report::Gpu(
        slot,
        GpuInfo {
            index: Some(index),
            ..GpuInfo::default()
        },
    ));
    let device = match nvml.device_by_index(index) {
        Ok(device) => device,
        Err(error) => {
            let text = format!("GPU {index} cannot be opened ({error}), and is not recorded");
            reporter.send(Report::Warning(WarningKind::GpuLost, text));
            return reporter.repeat(SLOW_PERIOD, || Probe::new(slot, reporter).send());
        }
    };
    let card = describe(&device, slot);
    reporter.send(Report::Gpu(slot, card.clone()));
    let instances = instances_of(&device);
    let is_split = !instances.is_empty();
    for (number, instance) in instances {
        let (slot, reporter) = (
            Slot {
                index,
                instance: Some(number),
            },
            reporter.clone(),
        );
        let mut info = describe(&instance, slot);
        info.capability = card.capability;
        if info.mig_profile().is_none() {
            info.name = Some(format!(
                "{} MIG instance",
                card.name.as_deref().unwrap_or("GPU")
            ));
        }
        reporter.send(Report::Gpu(slot, info));
        let target = Target {
            slot,
            device: instance,
            card: nvml.device_by_index(index).ok(),
            is_split: false,
        };
        thread::spawn(move || sample(&target, interval, true, &reporter));
    }
    sample(
        &Target {
            slot,
            device,
            card: None,
            is_split,
        },
        interval,
        reads_busy,
        reporter,
    );
}

pub fn instances_of(card: &Device<'static>) -> Vec<(u32, Device<'static>)> {
    let is_split = card.mig_mode().is_ok_and(|mode| mode.current == 1);
    let count = if is_split {
        card.mig_device_count().unwrap_or(0)
    } else {
        0
    };
    (0..count)
        .filter_map(|number| Some((number, card.mig_device_by_index(number).ok()?)))
        .collect()
}

fn describe(device: &Device, slot: Slot) -> GpuInfo {
    let capability = device
        .cuda_compute_capability()
        .ok()
        .map(|found| (found.major as u32, found.minor as u32));
    // NVML counts the SMs of MIG instances only.
    let from_cores = || {
        let cores_per_sm = match capability? {
            (6, 0) | (7, _) | (8, 0) => 64,
            (5..=12, _) => 128,
            _ => return None,
        };
        device
            .num_cores()
            .ok()
            .filter(|cores| cores % cores_per_sm == 0)
            .map(|cores| cores / cores_per_sm)
    };
    let sm_count = match slot.instance {
        Some(_) => device
            .attributes()
            .ok()
            .map(|attributes| attributes.multiprocessor_count),
        None => from_cores(),
    };
    GpuInfo {
        index: Some(slot.index),
        name: device.name().ok(),
        uuid: device.uuid().ok().and_then(|uuid| normalize_uuid(&uuid)),
        bus: device
            .pci_info()
            .ok()
            .and_then(|pci| BusAddress::parse(&pci.bus_id)),
        sm_count: sm_count.filter(|&count| count > 0),
        capability,
        instance: slot.instance,
        ..GpuInfo::default()
    }
}

fn sample(target: &Target, interval: Duration, reads_busy: bool, reporter: &Reporter) {
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut probe = Probe::new(target.slot, reporter);
            let (mut traffic, mut shares) = (
                traffic::Traffic::default(),
                processes::TimeShares::default(),
            );
            reporter.repeat(interval.max(SLOW_PERIOD), || {
                shares.sample(&mut probe, &target.device);
                if target.card.is_none() {
                    traffic.sample(&mut probe, &target.device);
                }
                probe.send_aside();
            });
        });
        let mut probe = Probe::new(target.slot, reporter);
        let (mut busy, mut gauges) = (busy::TimeBusy::default(), gauges::Gauges::default());
        let (mut lists, mut listed_at) = (processes::Lists::default(), None::<Instant>);
        reporter.repeat(interval, || {
            if reads_busy {
                busy.sample(&mut probe, &target.device);
            }
            gauges.sample(&mut probe, target);
            // A split card's lists repeat those of its instances, and need root.
            if !target.is_split
                && listed_at.is_none_or(|last| last.elapsed() + interval / 2 >= PROCESS_PERIOD)
            {
                listed_at = Some(Instant::now());
                lists.sample(&mut probe, &target.device);
            }
            probe.send();
        });
    });
}
