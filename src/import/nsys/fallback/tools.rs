//! Where `nsys` may be.

use std::path::{Path, PathBuf};

/// Under each, `*` stands for the rest of a folder's name.
const INSTALL_FOLDERS: [&str; 8] = [
    "/opt/nvidia/nsight-systems*/*",
    "/opt/nvidia/nsight-compute/*",
    "/opt/nvidia/hpc_sdk/*/*/profilers/Nsight_Systems",
    "/usr/local/cuda*",
    "/usr/local/cuda*/nsight-*",
    "/usr/local/NVIDIA-Nsight-Compute*",
    "/usr/lib/nsight-*",
    "C:/Program Files/NVIDIA Corporation/Nsight*",
];
const PLACES_IN_INSTALL: [&str; 3] = ["bin", "target-*", "host/target-*"];

/// The one that the user chose, or else all that can be found: on the PATH first, and then the newest first.
pub fn candidates(chosen: Option<&Path>) -> Vec<PathBuf> {
    let from_variable = std::env::var_os("GPULANES_NSYS")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from);
    if let Some(chosen) = chosen.map(Path::to_owned).or(from_variable) {
        return vec![chosen];
    }

    let file_name = format!("nsys{}", std::env::consts::EXE_SUFFIX);
    let mut found = Vec::new();
    for folder in folders_to_search() {
        if let Ok(tool) = folder.join(&file_name).canonicalize()
            && tool.is_file()
            && !found.contains(&tool)
        {
            found.push(tool);
        }
    }
    found
}

fn folders_to_search() -> Vec<PathBuf> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders: Vec<_> = std::env::split_paths(&search_path)
        .filter(|folder| folder.is_absolute())
        .collect();

    // Nsight Compute carries an nsys, and conda or a toolkit puts it beside the `bin` that is on the PATH.
    let mut installs = Vec::new();
    for folder in &folders {
        installs.push(folder.clone());
        installs.push(folder.with_file_name("nsight-*"));
    }
    installs.extend(INSTALL_FOLDERS.map(PathBuf::from));

    for install in installs.iter().filter(|pattern| pattern.is_absolute()) {
        for place in PLACES_IN_INSTALL {
            folders.extend(expand(&install.join(place)));
        }
    }
    folders
}

fn expand(pattern: &Path) -> Vec<PathBuf> {
    let mut paths = vec![PathBuf::new()];
    for part in pattern {
        paths = match part.to_str().and_then(|part| part.strip_suffix('*')) {
            Some(start) => entries_starting_with(start, &paths),
            None => paths.iter().map(|path| path.join(part)).collect(),
        };
    }
    paths
}

/// Last name first, which is the newest version.
fn entries_starting_with(start: &str, folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut matching = Vec::new();
    for folder in folders {
        let Ok(entries) = folder.read_dir() else {
            continue;
        };
        for entry in entries.flatten() {
            if entry.file_name().to_string_lossy().starts_with(start) {
                matching.push(entry.path());
            }
        }
    }

    matching.sort_by(|a, b| b.cmp(a));
    matching
}
