//! Compiles the CUPTI agent for the target, to be embedded. Cargo cannot depend on a cdylib, so this calls rustc.

use std::env;
use std::path::Path;
use std::process::Command;

const AGENT: &str = "src/record/local/agent";

fn main() {
    println!("cargo::rustc-check-cfg=cfg(agent)");
    println!("cargo::rerun-if-changed={AGENT}");
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"));
    if variable("CARGO_CFG_TARGET_OS") != "linux" {
        return;
    }
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([
        "--edition=2024",
        "--crate-type=cdylib",
        "--crate-name=gpulanes_agent",
        "--cfg=agent",
    ]);
    rustc.args([
        "--target",
        &variable("TARGET"),
        "-Copt-level=2",
        "-Clto",
        "-Cstrip=symbols",
    ]);
    // A panic must be caught and not abort the traced program, and the agent's threads outlive any dlclose.
    rustc.args([
        "-Cpanic=unwind",
        "-Clink-arg=-Wl,-z,nodelete",
        "-Ctarget-feature=-crt-static",
    ]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc
        .arg(Path::new(AGENT).join("mod.rs"))
        .arg("-o")
        .arg(Path::new(&variable("OUT_DIR")).join("agent.so"));
    assert!(
        rustc.status().is_ok_and(|status| status.success()),
        "the CUPTI agent does not compile"
    );
}
