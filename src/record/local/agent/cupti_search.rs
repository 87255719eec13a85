//! Where libcupti may be. Nothing is loaded here: some versions crash when they are called without a driver.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Below a toolkit, a conda environment or /usr.
const TOOLKIT_FOLDERS: [&str; 7] = [
    "extras/CUPTI/lib64",
    "lib64",
    "lib",
    "lib/x86_64-linux-gnu",
    "lib/aarch64-linux-gnu",
    "targets/x86_64-linux/lib",
    "targets/sbsa-linux/lib",
];
/// Below site-packages.
const WHEEL_FOLDERS: [&str; 2] = ["nvidia/cu13/lib", "nvidia/cuda_cupti/lib"];

/// The libraries to try, best first.
///
/// `loaded` are the files mapped into the process, and `driver_major` the newest CUDA that the driver runs.
pub fn candidates(
    loaded: &[PathBuf],
    variable: impl Fn(&str) -> Option<OsString>,
    driver_major: Option<u32>,
) -> Vec<PathBuf> {
    // Two copies in one process would both claim the driver.
    if let Some(in_use) = loaded.iter().find(|file| is_named(file, "libcupti")) {
        return vec![in_use.clone()];
    }
    let paths =
        |name| variable(name).map_or(Vec::new(), |value| std::env::split_paths(&value).collect());
    let cuda_libraries = loaded
        .iter()
        .filter(|file| is_named(file, "libcudart") || is_named(file, "libcublas"));
    let mut folders = Vec::new();
    for ancestor in loaded.iter().flat_map(|file| file.ancestors()) {
        if ancestor.ends_with("site-packages") || ancestor.ends_with("dist-packages") {
            folders.extend(WHEEL_FOLDERS.map(|folder| ancestor.join(folder)));
        }
    }
    let mut prefixes: Vec<_> = cuda_libraries
        .flat_map(|file| file.ancestors().skip(2).take(3))
        .map(Path::to_owned)
        .collect();
    prefixes.extend(
        [
            "VIRTUAL_ENV",
            "CONDA_PREFIX",
            "CUDA_HOME",
            "CUDA_PATH",
            "CUDA_ROOT",
        ]
        .into_iter()
        .flat_map(paths),
    );
    prefixes.extend(
        paths("PATH")
            .iter()
            .filter_map(|folder| folder.parent())
            .map(Path::to_owned),
    );
    prefixes.extend(paths("HOME").iter().map(|home| home.join(".local")));
    prefixes.extend(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
    prefixes.extend(
        children(Path::new("/usr/local"), "cuda-")
            .into_iter()
            .chain(["/usr".into()]),
    );
    let prefixes = without_repeats(prefixes);
    // Every wheel before any toolkit: a package that is imported later gets the copy loaded here, so it had best be its own.
    for python in prefixes
        .iter()
        .flat_map(|prefix| children(&prefix.join("lib"), "python3"))
    {
        for packages in ["site-packages", "dist-packages"] {
            folders.extend(WHEEL_FOLDERS.map(|folder| python.join(packages).join(folder)));
        }
    }
    folders.extend(
        prefixes
            .iter()
            .flat_map(|prefix| TOOLKIT_FOLDERS.map(|folder| prefix.join(folder))),
    );
    folders.extend(paths("LD_LIBRARY_PATH"));
    // A relative entry would load whatever lies in the working folder.
    folders.retain(|folder| folder.is_absolute());
    let libraries = without_repeats(folders)
        .into_iter()
        .flat_map(|folder| children(&folder, "libcupti.so."));
    let mut found = without_repeats(
        libraries
            .filter(|library| major_of(library).is_some())
            .collect(),
    );
    // It is the driver that CUPTI has to fit. One that is newer comes last, and only to explain the failure.
    found.sort_by_key(|library| {
        major_of(library)
            .zip(driver_major)
            .map(|(own, driver)| (own > driver, own.abs_diff(driver)))
    });
    found
}

/// The CUDA version in a name such as `libcupti.so.12`. Toolkits also have names with a year, which say nothing.
pub fn major_of(library: &Path) -> Option<u32> {
    let version = library
        .file_name()?
        .to_str()?
        .strip_prefix("libcupti.so.")?;
    version
        .split('.')
        .next()?
        .parse()
        .ok()
        .filter(|major| (11..100).contains(major))
}

/// The files in the text of /proc/PID/maps.
pub fn mapped_files(maps: &str) -> Vec<PathBuf> {
    without_repeats(
        maps.lines()
            .filter_map(|line| Some(PathBuf::from(&line[line.find('/')?..])))
            .collect(),
    )
}

fn is_named(file: &Path, stem: &str) -> bool {
    let rest = file
        .file_name()
        .and_then(|name| name.to_str()?.strip_prefix(stem));
    rest.is_some_and(|rest| rest.starts_with(['.', '-']))
}

/// Those whose names start so, the highest version first.
fn children(folder: &Path, start: &str) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| {
            entry
                .file_name()
                .as_encoded_bytes()
                .starts_with(start.as_bytes())
        })
        .map(|entry| entry.path())
        .collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

fn without_repeats(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loaded_copy_wins_and_then_the_one_that_fits_the_driver() {
        let root = tempfile::tempdir().unwrap();
        let [wheel, old, toolkit] = [
            "env/lib/python3.12/site-packages/nvidia/cu13/lib/libcupti.so.13",
            "conda/lib/libcupti.so.11.8",
            "cuda/extras/CUPTI/lib64/libcupti.so.12",
        ]
        .map(|name| root.path().join(name));
        for library in [
            &wheel,
            &old,
            &toolkit,
            &toolkit.with_file_name("libcupti.so.2024.1.1"),
        ] {
            std::fs::create_dir_all(library.parent().unwrap()).unwrap();
            std::fs::write(library, "").unwrap();
        }
        let ours = |loaded: &[&str], driver| {
            let loaded: Vec<_> = loaded.iter().map(|name| root.path().join(name)).collect();
            let variable =
                |name: &str| (name == "CONDA_PREFIX").then(|| root.path().join("conda").into());
            let mut found = candidates(&loaded, variable, driver);
            found.retain(|library| library.starts_with(root.path()));
            found
        };
        let loaded = [
            "env/lib/python3.12/site-packages/torch/_C.so",
            "cuda/lib64/libcudart.so.12",
        ];
        assert_eq!(ours(&loaded, Some(12)), [&*toolkit, &old, &wheel]);
        assert_eq!(ours(&loaded, Some(13)), [&*wheel, &toolkit, &old]);
        assert_eq!(ours(&[], None), [&*old]);
        assert_eq!(
            ours(&["x/libcupti-ae79a72e.so.12"], Some(13)),
            [root.path().join("x/libcupti-ae79a72e.so.12")]
        );
    }
}
