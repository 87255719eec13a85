//! The checks of `gpulanes doctor`.

use std::path::{Path, PathBuf};

use nvml_wrapper::Nvml;
use rustix::fs::{Access, access};

use super::agent::find;
use super::{injection, mps, nvml, tegra};
use crate::record::{Check, Health};
use crate::text::{counted, quantity};

fn check(subject: &'static str, health: Health, finding: impl Into<String>, remedy: &str) -> Check {
    Check {
        subject,
        health,
        finding: finding.into(),
        remedy: remedy.into(),
    }
}

fn text_of(path: &str) -> String {
    std::fs::read_to_string(path).unwrap_or_default()
}

pub fn examine(cupti: Option<&Path>) -> Vec<Check> {
    let (opened, is_jetson) = (
        nvml::open(),
        tegra::find(Path::new(tegra::DEVFREQ)).is_some(),
    );
    let nvml = opened.as_ref().ok().copied();
    let mut checks = vec![driver(&opened, is_jetson)];
    checks.extend(nvml.map(gpus));
    checks.extend([self::cupti(cupti, nvml.and_then(nvml::cuda_major)), agent()]);
    checks.extend(daemons(
        nvml.and_then(|nvml| nvml.device_count().ok()).unwrap_or(1) as usize,
    ));
    checks.extend([
        permissions(is_jetson),
        container(),
        wsl(&text_of("/proc/sys/kernel/osrelease")),
    ]);
    checks
}

fn driver(opened: &Result<&Nvml, nvml::Unavailable>, is_jetson: bool) -> Check {
    match opened {
        Ok(nvml) => {
            let cuda = nvml.sys_cuda_driver_version().map(|version| {
                format!(
                    ", for CUDA up to {}.{}",
                    version / 1_000,
                    version % 1_000 / 10
                )
            });
            let version = nvml
                .sys_driver_version()
                .unwrap_or_else(|_| "not known".into());
            check(
                "Driver",
                Health::Fine,
                format!("Version {version}{}.", cuda.unwrap_or_default()),
                "",
            )
        }
        Err(_) if is_jetson => check(
            "Driver",
            Health::Limited,
            "This Jetson has no NVML, so only its GPU load is sampled.",
            "JetPack 7 adds more series.",
        ),
        Err(nvml::Unavailable { cause, remedy }) => check(
            "Driver",
            Health::Broken,
            format!("Nothing can be recorded: {cause}."),
            &format!("{remedy}."),
        ),
    }
}

fn gpus(nvml: &'static Nvml) -> Check {
    let (mut names, mut is_limited) = (Vec::new(), false);
    for index in 0..nvml.device_count().unwrap_or(0) {
        names.push(
            match nvml
                .device_by_index(index)
                .and_then(|device| Ok((device.name()?, nvml::instances_of(&device).len())))
            {
                Ok((name, 0)) => format!("GPU {index} is {name}."),
                Ok((name, instances)) => {
                    format!(
                        "GPU {index} is {name}, in {}, for which the driver gives no time busy.",
                        counted(instances, "MIG instance")
                    )
                }
                Err(error) => {
                    is_limited = true;
                    format!("GPU {index} cannot be opened ({error}).")
                }
            },
        );
    }
    match (names.is_empty(), is_limited) {
        (true, _) => check(
            "NVML",
            Health::Broken,
            "It shows no GPU.",
            "On a cluster, ask the scheduler for one; in a container, pass one in.",
        ),
        (_, true) => check(
            "NVML",
            Health::Limited,
            names.join(" "),
            "`nvidia-smi` and `dmesg` say more. A lost GPU needs a reset or a reboot.",
        ),
        _ => check("NVML", Health::Fine, names.join(" "), ""),
    }
}

fn cupti(chosen: Option<&Path>, driver_major: Option<u32>) -> Check {
    let package = match driver_major {
        Some(major @ ..=12) => format!("nvidia-cuda-cupti-cu{major}"),
        _ => "nvidia-cuda-cupti".into(),
    };
    let remedy = format!(
        "Run `pip install {package}`, install the CUDA toolkit, or name the library with --cupti."
    );
    let limited = |finding: String| check("CUPTI", Health::Limited, finding, &remedy);
    let found = || {
        find::candidates(&[], |name| std::env::var_os(name), driver_major)
            .into_iter()
            .next()
    };
    let Some(library): Option<PathBuf> = chosen.map(Path::to_owned).or_else(found) else {
        return limited(
            "No libcupti was found, so a command gets kernel lanes only if it brings its own, as PyTorch does.".into(),
        );
    };
    let (shown, bytes) = (
        library.display(),
        std::fs::read(&library).unwrap_or_default(),
    );
    // It is read and not loaded, since some versions crash without a driver.
    if !bytes.starts_with(b"\x7fELF")
        || memchr::memmem::find(&bytes, b"cuptiActivityGetNextRecord").is_none()
    {
        return limited(format!("{shown} cannot be read, or is not libcupti."));
    }
    match find::major_of(&library).zip(driver_major) {
        Some((own, driver)) if own > driver => limited(format!(
            "{shown} is for CUDA {own}, and the driver runs only up to {driver}."
        )),
        _ => check(
            "CUPTI",
            Health::Fine,
            format!("{shown}, unless a program has loaded its own."),
            "",
        ),
    }
}

fn agent() -> Check {
    match (injection::other_profiler(), injection::unpack()) {
        (Some(other), _) => {
            let remedy = format!(
                "Run gpulanes outside that profiler, or unset {}.",
                injection::CUDA_VARIABLE
            );
            check(
                "Agent",
                Health::Limited,
                format!(
                    "CUDA is set to load another profiler, {other}, so there will be no kernels."
                ),
                &remedy,
            )
        }
        (_, Err(cause)) => check(
            "Agent",
            Health::Limited,
            "There will be no kernels.",
            &format!("Here {cause}."),
        ),
        (_, Ok((folder, _))) => {
            let place = folder.path().parent().unwrap_or(folder.path()).display();
            check(
                "Agent",
                Health::Fine,
                format!("It can be unpacked in {place}."),
                "",
            )
        }
    }
}

fn daemons(gpu_count: usize) -> Vec<Check> {
    let directories = mps::usual_directories();
    let examine = |directory: &PathBuf| {
        let (mut daemon, place) = (mps::Daemon::new(directory), directory.display());
        match daemon.state(gpu_count) {
            Err(mps::Failure::Absent) => None,
            Err(failure) => Some(check(
                "MPS",
                Health::Limited,
                format!("The daemon in {place} {failure}, so servers' caps will not be known."),
                "Put the driver's nvidia-cuda-mps-control on PATH, and check that `echo get_server_list | nvidia-cuda-mps-control` answers.",
            )),
            Ok(state) => {
                let (version, servers) = (
                    if daemon.has_named_servers { 3 } else { 2 },
                    counted(state.servers.len(), "server"),
                );
                let cap = state.default_cap.map_or(String::new(), |cap| {
                    format!(" and a default cap of {}", quantity(cap, "%"))
                });
                Some(check(
                    "MPS",
                    Health::Fine,
                    format!("The daemon in {place} (interface v{version}) has {servers}{cap}."),
                    "",
                ))
            }
        }
    };
    let mut checks: Vec<_> = directories.iter().filter_map(examine).collect();
    if checks.is_empty() {
        let places: Vec<_> = directories
            .iter()
            .map(|directory| directory.to_string_lossy())
            .collect();
        let finding = format!(
            "No daemon answers in {}, so processes take turns on the GPU.",
            places.join(" or ")
        );
        let remedy = "To use MPS, start it with `nvidia-cuda-mps-control -d`. If it runs elsewhere, set CUDA_MPS_PIPE_DIRECTORY.";
        checks.push(check("MPS", Health::Fine, finding, remedy));
    }
    checks
}

fn permissions(is_jetson: bool) -> Check {
    let (is_root, subject) = (rustix::process::geteuid().is_root(), "Permissions");
    let hides_processes =
        |mount: &str| mount.starts_with("proc /proc ") && mount.contains("hidepid=");
    if access("/dev/nvidiactl", Access::READ_OK | Access::WRITE_OK)
        .is_err_and(|error| error != rustix::io::Errno::NOENT)
    {
        check(
            subject,
            Health::Broken,
            "This user may not open /dev/nvidiactl.",
            "Join the group that owns it, and log in again.",
        )
    } else if is_root {
        check(
            subject,
            Health::Fine,
            "This is root, which recording does not need.",
            "",
        )
    } else if is_jetson {
        check(
            subject,
            Health::Limited,
            "On Jetson, CUPTI traces kernels only for root.",
            "Record commands with sudo.",
        )
    } else if text_of("/proc/mounts").lines().any(hides_processes) {
        check(
            subject,
            Health::Limited,
            "/proc hides other users' processes, so they have no names.",
            "Ask the administrator, or record as their user.",
        )
    } else {
        check(
            subject,
            Health::Fine,
            "No root is needed. A cap that another user's MPS client sets for itself cannot be read.",
            "",
        )
    }
}

fn container() -> Check {
    let is_marked = ["/.dockerenv", "/run/.containerenv", "/.singularity.d"]
        .iter()
        .any(|marker| Path::new(marker).exists());
    if !is_marked
        && ["container", "KUBERNETES_SERVICE_HOST"]
            .iter()
            .all(|name| std::env::var_os(name).is_none())
    {
        return check("Container", Health::Fine, "None was detected.", "");
    }
    check(
        "Container",
        Health::Limited,
        "This is a container. Processes outside it may be missing or unnamed, and an older driver gives the host's pids.",
        "Start it with `--pid=host`, and for MPS with `--ipc=host` and the daemon's pipe directory mounted.",
    )
}

fn wsl(kernel_release: &str) -> Check {
    if !kernel_release.to_lowercase().contains("microsoft") {
        return check("WSL", Health::Fine, "This is not WSL.", "");
    }
    check(
        "WSL",
        Health::Limited,
        "Under WSL the driver may give no time busy or processes, there is no MPS, and some drivers crash in NVML.",
        "Update the Windows driver, and record a command to get its kernels.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wsl_is_known_by_its_kernel() {
        assert_eq!(
            wsl("5.15.167.4-microsoft-standard-WSL2\n").health,
            Health::Limited
        );
        assert_eq!(wsl("6.1.0-37-amd64\n").health, Health::Fine);
    }
}
