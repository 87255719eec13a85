//! Builds the fakes, and sets up a command to find them as it would the real libraries and programs.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fakes");

/// With `bin/program`, `lib`, `old` (an older driver), and `cuda` (a toolkit that has only CUPTI).
pub static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    for source in [
        "fake.h",
        "records.h",
        "cuda.c",
        "cupti.c",
        "nvml.c",
        "program.c",
        "tear.c",
        "mod.rs",
    ] {
        std::fs::read(Path::new(SOURCES).join(source))
            .unwrap()
            .hash(&mut hasher);
    }
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fakes-{:x}", hasher.finish()));
    if !built.exists() {
        let draft = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let driver = draft.path().join("lib/libcuda.so.1").display().to_string();
        for (source, output, flags) in [
            (
                "cuda.c",
                "lib/libcuda.so.1",
                &["-shared", "-Wl,-soname,libcuda.so.1"][..],
            ),
            ("nvml.c", "lib/libnvidia-ml.so.1", &["-shared"]),
            (
                "nvml.c",
                "old/libnvidia-ml.so.1",
                &["-shared", "-DOLD_DRIVER"],
            ),
            (
                "cupti.c",
                "cuda/extras/CUPTI/lib64/libcupti.so.12",
                &["-shared", &driver],
            ),
            ("program.c", "bin/program", &[&driver]),
            ("tear.c", "lib/tear.so", &["-shared"]),
        ] {
            compile(source, &draft.path().join(output), flags);
        }
        // Another test process may have got there first.
        let _ = std::fs::rename(draft.path(), &built);
    }
    built
});

pub fn compile(source: &str, output: &Path, flags: &[&str]) {
    std::fs::create_dir_all(output.parent().unwrap()).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-O2", "-fPIC", "-Wall", "-Wextra", "-o"])
        .arg(output)
        .arg(Path::new(SOURCES).join(source))
        .args(flags);
    let result = cc
        .args(["-ldl", "-pthread"])
        .output()
        .expect("a C compiler is installed");
    assert!(
        result.status.success(),
        "{}",
        String::from_utf8_lossy(&result.stderr)
    );
}

/// The variables of a machine whose state is kept in `folder`.
pub fn environment(folder: &Path) -> Vec<(&'static str, OsString)> {
    std::fs::create_dir_all(folder.join(".processes")).unwrap();
    let path = [
        BUILT.join("bin"),
        SOURCES.into(),
        "/usr/bin".into(),
        "/bin".into(),
    ];
    vec![
        ("PATH", std::env::join_paths(path).unwrap()),
        ("LD_LIBRARY_PATH", BUILT.join("lib").into()),
        ("CUDA_HOME", BUILT.join("cuda").into()),
        ("CUDA_MPS_PIPE_DIRECTORY", folder.join(".pipe").into()),
        ("FAKE_PROCESSES", folder.join(".processes").into()),
        ("HOME", folder.into()),
    ]
}
