//! Checks what the system hides from a recorder: through permissions, a container or WSL.

use std::path::Path;

use rustix::fs::{Access, access};
use rustix::io::Errno;

use crate::record::check::Check;

const PERMISSIONS: &str = "Permissions";
const CONTAINER: &str = "Container";
const WSL: &str = "WSL";

const CONTAINER_FILES: [&str; 3] = ["/.dockerenv", "/run/.containerenv", "/.singularity.d"];
const CONTAINER_VARIABLES: [&str; 2] = ["container", "KUBERNETES_SERVICE_HOST"];

pub fn check_permissions(is_jetson: bool) -> Check {
    if is_driver_forbidden() {
        return Check::broken(PERMISSIONS, "This user may not open /dev/nvidiactl.")
            .with_remedy("Join the group that owns it, and log in again.");
    }

    if rustix::process::geteuid().is_root() {
        return Check::fine(PERMISSIONS, "This is root, which recording does not need.");
    }

    if is_jetson {
        let finding = "On Jetson, CUPTI traces kernels only for root.";
        return Check::limited(PERMISSIONS, finding).with_remedy("Record commands with sudo.");
    }

    if hides_other_users() {
        let finding = "/proc hides other users' processes, so they have no names.";
        return Check::limited(PERMISSIONS, finding)
            .with_remedy("Ask the administrator, or record as their user.");
    }

    Check::fine(
        PERMISSIONS,
        "No root is needed. A cap that another user's MPS client sets for itself cannot be read.",
    )
}

/// A missing device file is no matter of permissions, and is left to the check of the driver.
fn is_driver_forbidden() -> bool {
    let outcome = access("/dev/nvidiactl", Access::READ_OK | Access::WRITE_OK);
    outcome.is_err_and(|error| error != Errno::NOENT)
}

fn hides_other_users() -> bool {
    let mounts = std::fs::read_to_string("/proc/mounts").unwrap_or_default();
    mounts
        .lines()
        .any(|mount| mount.starts_with("proc /proc ") && mount.contains("hidepid="))
}

pub fn check_container() -> Check {
    let has_file = CONTAINER_FILES.iter().any(|file| Path::new(file).exists());
    let has_variable = CONTAINER_VARIABLES
        .iter()
        .any(|name| std::env::var_os(name).is_some());
    if !has_file && !has_variable {
        return Check::fine(CONTAINER, "None was detected.");
    }

    let finding = "This is a container. Processes outside it may be missing or unnamed, \
                   and an older driver gives the host's pids.";
    let remedy = "Start it with `--pid=host`, and for MPS with `--ipc=host` \
                  and the daemon's pipe directory mounted.";
    Check::limited(CONTAINER, finding).with_remedy(remedy)
}

pub fn check_wsl() -> Check {
    let kernel_release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    if !is_wsl(&kernel_release) {
        return Check::fine(WSL, "This is not WSL.");
    }

    let finding = "Under WSL the driver may give no time busy or processes, there is no MPS, \
                   and some drivers crash in NVML.";
    let remedy = "Update the Windows driver, and record a command to get its kernels.";
    Check::limited(WSL, finding).with_remedy(remedy)
}

fn is_wsl(kernel_release: &str) -> bool {
    kernel_release.to_lowercase().contains("microsoft")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wsl_is_known_by_its_kernel() {
        assert!(is_wsl("5.15.167.4-microsoft-standard-WSL2\n"));
        assert!(!is_wsl("6.1.0-37-amd64\n"));
    }
}
