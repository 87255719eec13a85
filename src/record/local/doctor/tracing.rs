//! Checks what tracing kernels needs: a libcupti that fits the driver, and a place for the agent.

use std::path::{Path, PathBuf};

use crate::record::check::Check;
use crate::record::local::agent::cupti_search;
use crate::record::local::injection::{CUDA_VARIABLE, other_profiler, unpack_agent};

const CUPTI: &str = "CUPTI";
const AGENT: &str = "Agent";

pub fn check_cupti(chosen: Option<&Path>, newest_major: Option<u32>) -> Check {
    let library = match chosen {
        Some(chosen) => Some(chosen.to_owned()),
        None => best_cupti(newest_major),
    };
    let Some(library) = library else {
        let finding = "No libcupti was found, so a command gets kernel lanes only if it brings \
                       its own, as PyTorch does.";
        return unusable_cupti(finding, newest_major);
    };

    let path = library.display();
    if !looks_like_cupti(&library) {
        let finding = format!("{path} cannot be read, or is not libcupti.");
        return unusable_cupti(&finding, newest_major);
    }

    if let Some(own) = cupti_search::major_of(&library)
        && let Some(newest) = newest_major
        && own > newest
    {
        let finding =
            format!("{path} is for CUDA {own}, and this driver or GPU needs {newest} or older.");
        return unusable_cupti(&finding, newest_major);
    }
    Check::fine(
        CUPTI,
        format!("{path}, unless a program has loaded its own."),
    )
}

/// The one that the agent would choose in a program that has loaded no CUDA library.
fn best_cupti(newest_major: Option<u32>) -> Option<PathBuf> {
    let candidates = cupti_search::candidates(&[], |name| std::env::var_os(name), newest_major);
    candidates.into_iter().next()
}

/// The file is read and not loaded, since some versions crash without a driver.
fn looks_like_cupti(library: &Path) -> bool {
    let bytes = std::fs::read(library).unwrap_or_default();
    bytes.starts_with(b"\x7fELF")
        && memchr::memmem::find(&bytes, b"cuptiActivityGetNextRecord").is_some()
}

fn unusable_cupti(finding: &str, newest_major: Option<u32>) -> Check {
    // The package's name has no version from CUDA 13 on.
    let package = match newest_major {
        Some(major @ ..=12) => format!("nvidia-cuda-cupti-cu{major}"),
        _ => "nvidia-cuda-cupti".into(),
    };

    Check::limited(CUPTI, finding).with_remedy(format!(
        "Run `pip install {package}`, install the CUDA toolkit, or name the library with --cupti."
    ))
}

pub fn check_agent() -> Check {
    if let Some(other) = other_profiler() {
        let finding =
            format!("CUDA is set to load another profiler, {other}, so there will be no kernels.");
        let remedy = format!("Run gpulanes outside that profiler, or unset {CUDA_VARIABLE}.");
        return Check::limited(AGENT, finding).with_remedy(remedy);
    }

    match unpack_agent() {
        Ok(unpacked) => {
            let folder = unpacked.folder.path();
            let place = folder.parent().unwrap_or(folder);
            Check::fine(AGENT, format!("It can be unpacked in {}.", place.display()))
        }
        Err(cause) => {
            Check::limited(AGENT, "There will be no kernels.").with_remedy(format!("Here {cause}."))
        }
    }
}
