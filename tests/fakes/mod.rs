//! Builds the fakes, and sets up a command to find them as it would the real libraries and
//! programs.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fakes");

/// A change to any of these files calls for another build.
const BUILD_INPUTS: [&str; 12] = [
    "fake.h",
    "records.h",
    "nvtx.h",
    "annotated.c",
    "eager.c",
    "kernel_module.c",
    "cuda.c",
    "cupti.c",
    "nvml.c",
    "program.c",
    "tear.c",
    "mod.rs",
];

/// The folder of the built fakes. It has `bin`, `lib`, `old` (an older driver), and `cuda`
/// (a toolkit that has only CUPTI).
pub static BUILT: LazyLock<PathBuf> = LazyLock::new(find_or_build);

fn find_or_build() -> PathBuf {
    let parent = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let built = parent.join(format!("fakes-{:x}", hash_of_inputs()));

    if !built.exists() {
        let draft = tempfile::tempdir_in(parent).unwrap();
        build_into(draft.path());
        // Another test process may have got there first.
        let _ = std::fs::rename(draft.path(), &built);
    }
    built
}

fn hash_of_inputs() -> u64 {
    let mut hasher = DefaultHasher::new();
    c_compiler().get_program().hash(&mut hasher);

    for name in BUILD_INPUTS {
        let contents = std::fs::read(Path::new(SOURCES).join(name)).unwrap();
        contents.hash(&mut hasher);
    }
    hasher.finish()
}

fn build_into(folder: &Path) {
    let driver = folder.join("lib/libcuda.so.1");
    compile("cuda.c", &driver, &["-shared", "-Wl,-soname,libcuda.so.1"]);

    let nvml = folder.join("lib/libnvidia-ml.so.1");
    compile("nvml.c", &nvml, &["-shared"]);

    let old_nvml = folder.join("old/libnvidia-ml.so.1");
    compile("nvml.c", &old_nvml, &["-shared", "-DOLD_DRIVER"]);

    let link_to_driver = driver.display().to_string();
    let cupti = folder.join("cuda/extras/CUPTI/lib64/libcupti.so.12");
    compile("cupti.c", &cupti, &["-shared", &link_to_driver]);
    compile("program.c", &folder.join("bin/program"), &[&link_to_driver]);

    compile(
        "annotated.c",
        &folder.join("bin/annotated"),
        &[&link_to_driver],
    );

    let eager = folder.join("lib/eager.so");
    compile("eager.c", &eager, &["-shared", &link_to_driver]);
    let kernel_module = folder.join("lib/kernel_module.so");
    compile("kernel_module.c", &kernel_module, &["-shared"]);
    compile("tear.c", &folder.join("lib/tear.so"), &["-shared"]);
}

/// The compiler for the machine that the tests were built for. A cross build names it in
/// `TARGET_CC`, as it does for the C code of dependencies.
pub fn c_compiler() -> Command {
    Command::new(option_env!("TARGET_CC").unwrap_or("cc"))
}

/// Compiles and links one file of [`SOURCES`].
pub fn compile(source: &str, output: &Path, flags: &[&str]) {
    std::fs::create_dir_all(output.parent().unwrap()).unwrap();

    let mut cc = c_compiler();
    cc.args(["-O2", "-fPIC", "-Wall", "-Wextra"]);
    cc.arg("-o").arg(output);
    cc.arg(Path::new(SOURCES).join(source));
    cc.args(flags).args(["-ldl", "-pthread"]);

    let result = cc.output().expect("a C compiler is installed");
    let stderr = String::from_utf8_lossy(&result.stderr);
    assert!(result.status.success(), "{stderr}");
}

/// The variables of a machine whose state is kept in `folder`.
pub fn environment(folder: &Path) -> Vec<(&'static str, OsString)> {
    let processes = folder.join(".processes");
    std::fs::create_dir_all(&processes).unwrap();

    let program_folders = [
        BUILT.join("bin"),
        SOURCES.into(),
        "/usr/bin".into(),
        "/bin".into(),
    ];
    vec![
        ("PATH", std::env::join_paths(program_folders).unwrap()),
        ("LD_LIBRARY_PATH", BUILT.join("lib").into()),
        ("CUDA_HOME", BUILT.join("cuda").into()),
        ("CUDA_MPS_PIPE_DIRECTORY", folder.join(".pipe").into()),
        ("FAKE_PROCESSES", processes.into()),
        ("HOME", folder.into()),
    ]
}
