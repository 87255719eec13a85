//! Lists the places where libcupti may be, best first.
//!
//! Nothing is loaded here, since some versions crash when they are called without a driver.

use std::collections::HashSet;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Below a toolkit, a conda environment or /usr.
const TOOLKIT_FOLDERS: [&str; 8] = [
    "extras/CUPTI/lib64",
    "lib64",
    "lib",
    "lib/x86_64-linux-gnu",
    "lib/aarch64-linux-gnu",
    "targets/x86_64-linux/lib",
    // Arm servers have the first, and a Jetson the second.
    "targets/sbsa-linux/lib",
    "targets/aarch64-linux/lib",
];
/// Below site-packages.
const WHEEL_FOLDERS: [&str; 2] = ["nvidia/cu13/lib", "nvidia/cuda_cupti/lib"];

/// Red Hat and its kin keep compiled packages in the second.
const PYTHON_PARENTS: [&str; 2] = ["lib", "lib64"];
const PACKAGE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];
/// The variables that name a Python environment or a toolkit.
const PREFIX_VARIABLES: [&str; 5] = [
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "CUDA_HOME",
    "CUDA_PATH",
    "CUDA_ROOT",
];
const LIBRARY_STEM: &str = "libcupti.so.";
/// Toolkits also have names with a year in the version's place, which say nothing.
const POSSIBLE_MAJORS: Range<u32> = 11..100;

/// The newest major version of CUPTI that suits a driver and GPUs of these compute capabilities.
pub fn newest_major(
    driver_major: Option<u32>,
    capabilities: impl IntoIterator<Item = (u32, u32)>,
) -> Option<u32> {
    const TURING: (u32, u32) = (7, 5);
    const LAST_FOR_GPUS_BEFORE_TURING: u32 = 12;

    let driver_major = driver_major?;
    if capabilities.into_iter().any(|found| found < TURING) {
        return Some(driver_major.min(LAST_FOR_GPUS_BEFORE_TURING));
    }
    Some(driver_major)
}

/// The libraries to try, best first.
///
/// `loaded` are the files mapped into the process, and `newest_major` is the newest version that
/// suits the machine.
pub fn candidates(
    loaded: &[PathBuf],
    variable: impl Fn(&str) -> Option<OsString>,
    newest_major: Option<u32>,
) -> Vec<PathBuf> {
    // Two copies in one process would both claim the driver.
    if let Some(in_use) = loaded.iter().find(|file| is_named(file, "libcupti")) {
        return vec![in_use.clone()];
    }

    let paths_in = |name: &str| match variable(name) {
        Some(value) => std::env::split_paths(&value).collect(),
        None => Vec::new(),
    };
    let prefixes = install_prefixes(loaded, paths_in);

    // Every wheel comes before any toolkit. A package that is imported later gets the copy that is
    // loaded here, so that had best be its own.
    let mut folders = wheel_folders(loaded, &prefixes);
    for prefix in &prefixes {
        folders.extend(TOOLKIT_FOLDERS.map(|folder| prefix.join(folder)));
    }
    folders.extend(paths_in("LD_LIBRARY_PATH"));
    // A relative entry would load whatever lies in the working folder.
    folders.retain(|folder| folder.is_absolute());

    let mut libraries = Vec::new();
    for folder in without_repeats(folders) {
        libraries.extend(children_starting_with(&folder, LIBRARY_STEM));
    }
    libraries.retain(|library| major_of(library).is_some());

    let mut libraries = without_repeats(libraries);
    if let Some(newest) = newest_major {
        // One that is too new comes last, only to explain the failure.
        let misfit = |own: u32| (own > newest, own.abs_diff(newest));
        libraries.sort_by_key(|library| major_of(library).map(misfit));
    }
    libraries
}

/// The folders in which a toolkit or a Python environment may be installed, best first.
fn install_prefixes(loaded: &[PathBuf], paths_in: impl Fn(&str) -> Vec<PathBuf>) -> Vec<PathBuf> {
    let mut prefixes = Vec::new();

    // A CUDA library lies one to three folders below its toolkit.
    for file in loaded {
        if is_named(file, "libcudart") || is_named(file, "libcublas") {
            prefixes.extend(file.ancestors().skip(2).take(3).map(Path::to_owned));
        }
    }

    for name in PREFIX_VARIABLES {
        prefixes.extend(paths_in(name));
    }
    for programs in paths_in("PATH") {
        if let Some(prefix) = programs.parent() {
            prefixes.push(prefix.to_owned());
        }
    }
    for home in paths_in("HOME") {
        prefixes.push(home.join(".local"));
    }

    prefixes.push("/usr/local/cuda".into());
    prefixes.push("/opt/cuda".into());
    prefixes.extend(children_starting_with(Path::new("/usr/local"), "cuda-"));
    prefixes.push("/usr".into());
    without_repeats(prefixes)
}

/// Where pip would have put libcupti: first beside the packages in use, then in each prefix.
fn wheel_folders(loaded: &[PathBuf], prefixes: &[PathBuf]) -> Vec<PathBuf> {
    let mut package_folders = Vec::new();
    for ancestor in loaded.iter().flat_map(|file| file.ancestors()) {
        if PACKAGE_FOLDERS.iter().any(|name| ancestor.ends_with(name)) {
            package_folders.push(ancestor.to_owned());
        }
    }
    for prefix in prefixes {
        for libraries in PYTHON_PARENTS {
            for python in children_starting_with(&prefix.join(libraries), "python3") {
                package_folders.extend(PACKAGE_FOLDERS.map(|name| python.join(name)));
            }
        }
    }

    let mut folders = Vec::new();
    for packages in package_folders {
        folders.extend(WHEEL_FOLDERS.map(|folder| packages.join(folder)));
    }
    folders
}

/// The CUDA version in a name such as `libcupti.so.12`.
pub fn major_of(library: &Path) -> Option<u32> {
    let version = library.file_name()?.to_str()?.strip_prefix(LIBRARY_STEM)?;
    let major = version.split('.').next()?.parse().ok();
    major.filter(|major| POSSIBLE_MAJORS.contains(major))
}

/// The files in the text of /proc/PID/maps.
pub fn mapped_files(maps: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for line in maps.lines() {
        if let Some(path_start) = line.find('/') {
            files.push(PathBuf::from(&line[path_start..]));
        }
    }
    without_repeats(files)
}

/// A wheel may add a hash to the stem, as in `libcupti-ae79a72e.so.12`.
fn is_named(file: &Path, stem: &str) -> bool {
    let Some(name) = file.file_name().and_then(|name| name.to_str()) else {
        return false;
    };
    name.strip_prefix(stem)
        .is_some_and(|rest| rest.starts_with(['.', '-']))
}

/// In reverse order of their names, so that the highest version comes first.
fn children_starting_with(folder: &Path, start: &str) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };

    let mut paths = Vec::new();
    for entry in entries.flatten() {
        let name = entry.file_name();
        if name.as_encoded_bytes().starts_with(start.as_bytes()) {
            paths.push(entry.path());
        }
    }
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

/// Keeps the first of each path.
fn without_repeats(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn install(root: &Path, name: &str) -> PathBuf {
        let library = root.join(name);
        std::fs::create_dir_all(library.parent().unwrap()).unwrap();
        std::fs::write(&library, "").unwrap();
        library
    }

    /// The candidates below `root`, in a process whose conda environment is `root/conda`.
    fn found_in(root: &Path, loaded: &[&str], newest_major: Option<u32>) -> Vec<PathBuf> {
        let loaded: Vec<_> = loaded.iter().map(|name| root.join(name)).collect();
        let variable = |name: &str| match name {
            "CONDA_PREFIX" => Some(root.join("conda").into()),
            _ => None,
        };

        let mut found = candidates(&loaded, variable, newest_major);
        found.retain(|library| library.starts_with(root));
        found
    }

    #[test]
    fn a_gpu_before_turing_rules_out_cupti_13() {
        assert_eq!(newest_major(Some(13), [(9, 0), (7, 0)]), Some(12));
        assert_eq!(newest_major(Some(13), [(7, 5)]), Some(13));
        assert_eq!(newest_major(Some(11), [(7, 0)]), Some(11));
    }

    #[test]
    fn a_wheel_below_lib64_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let name = "conda/lib64/python3.9/site-packages/nvidia/cuda_cupti/lib/libcupti.so.12";
        let wheel = install(folder.path(), name);

        assert_eq!(found_in(folder.path(), &[], Some(12)), [wheel]);
    }

    #[test]
    fn the_toolkit_of_each_architecture_is_found() {
        for target in ["x86_64-linux", "sbsa-linux", "aarch64-linux"] {
            let folder = tempfile::tempdir().unwrap();
            let name = format!("conda/targets/{target}/lib/libcupti.so.12");
            let library = install(folder.path(), &name);

            assert_eq!(found_in(folder.path(), &[], Some(12)), [library]);
        }
    }

    #[test]
    fn a_loaded_copy_wins_and_then_the_one_that_fits_the_driver() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        let wheel = install(
            root,
            "env/lib/python3.12/site-packages/nvidia/cu13/lib/libcupti.so.13",
        );
        let old = install(root, "conda/lib/libcupti.so.11.8");
        let toolkit = install(root, "cuda/extras/CUPTI/lib64/libcupti.so.12");
        install(root, "cuda/extras/CUPTI/lib64/libcupti.so.2024.1.1");

        let loaded = [
            "env/lib/python3.12/site-packages/torch/_C.so",
            "cuda/lib64/libcudart.so.12",
        ];
        assert_eq!(found_in(root, &loaded, Some(12)), [&*toolkit, &old, &wheel]);
        assert_eq!(found_in(root, &loaded, Some(13)), [&*wheel, &toolkit, &old]);
        assert_eq!(found_in(root, &[], None), [&*old]);

        let in_use = "x/libcupti-ae79a72e.so.12";
        assert_eq!(found_in(root, &[in_use], Some(13)), [root.join(in_use)]);
    }
}
