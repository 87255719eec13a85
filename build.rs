//! Compiles the CUPTI agent into a shared library, which the program embeds.
//!
//! Cargo cannot depend on a cdylib, so this calls rustc itself.

use std::env;
use std::path::Path;
use std::process::Command;

const AGENT_FOLDER: &str = "src/record/local/agent";

const RUSTC_FLAGS: &[&str] = &[
    "--edition=2024",
    "--crate-type=cdylib",
    "--crate-name=gpulanes_agent",
    "--cfg=agent",
    "-Copt-level=2",
    "-Clto",
    "-Cstrip=symbols",
    // A panic must be caught, and not abort the traced program.
    "-Cpanic=unwind",
    // The agent's threads outlive any `dlclose`.
    "-Clink-arg=-Wl,-z,nodelete",
    // A shared library cannot have a static C runtime, which some targets default to.
    "-Ctarget-feature=-crt-static",
];

fn main() {
    println!("cargo::rustc-check-cfg=cfg(agent)");
    println!("cargo::rerun-if-changed={AGENT_FOLDER}");

    if cargo_variable("CARGO_CFG_TARGET_OS") == "linux" {
        compile_agent();
    }
}

fn compile_agent() {
    let source = Path::new(AGENT_FOLDER).join("mod.rs");
    let library = Path::new(&cargo_variable("OUT_DIR")).join("agent.so");

    let mut rustc = Command::new(cargo_variable("RUSTC"));
    rustc.args(RUSTC_FLAGS);
    rustc.arg("--target").arg(cargo_variable("TARGET"));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    rustc.arg(source).arg("-o").arg(library);

    let has_compiled = rustc.status().is_ok_and(|status| status.success());
    assert!(has_compiled, "the CUPTI agent does not compile");
}

fn cargo_variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"))
}
