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
    if let Some(chosen) = chosen
        .map(Path::to_owned)
        .or_else(|| std::env::var_os("GPULANES_NSYS").filter(|path| !path.is_empty()).map(PathBuf::from))
    {
        return vec![chosen];
    }
    let on_path: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .collect();
    // Nsight Compute carries an nsys, and conda or a toolkit puts it beside the `bin` that is on the PATH.
    let beside = on_path.iter().flat_map(|folder| [folder.clone(), folder.with_file_name("nsight-*")]);
    let installs = beside.chain(INSTALL_FOLDERS.map(PathBuf::from)).filter(|pattern| pattern.is_absolute());
    let inside = installs
        .flat_map(|install| PLACES_IN_INSTALL.map(|place| install.join(place)))
        .flat_map(|pattern| expand(&pattern));
    let mut found = Vec::new();
    for tool in
        on_path.iter().cloned().chain(inside).map(|folder| folder.join(format!("nsys{}", std::env::consts::EXE_SUFFIX)))
    {
        let real = tool.canonicalize().ok().filter(|real| real.is_file() && !found.contains(real));
        found.extend(real);
    }
    found
}

fn expand(pattern: &Path) -> Vec<PathBuf> {
    pattern.iter().fold(vec![PathBuf::new()], |folders, part| {
        let Some(start) = part.to_str().and_then(|part| part.strip_suffix('*')) else {
            return folders.into_iter().map(|folder| folder.join(part)).collect();
        };
        let entries = folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        let mut matching: Vec<_> = entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(start))
            .map(|entry| entry.path())
            .collect();
        matching.sort_by(|a, b| b.cmp(a));
        matching
    })
}
