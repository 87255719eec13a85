//! Prepares what the program embeds: the CUPTI agent, the manual, and the viewer that exported
//! pages hold.
//!
//! Cargo cannot depend on a cdylib, so this calls rustc itself for the agent.

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/store/web_page.rs"]
mod web_page;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const VIEWER_VARIABLE: &str = "GPULANES_VIEWER";

const AGENT_FOLDER: &str = "src/record/local/agent";

const MANUAL_FOLDER: &str = "docs";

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

    let embedded = Path::new(&cargo_variable("OUT_DIR")).join("viewer.html");
    fs::write(embedded, viewer_to_embed()).expect("Cargo's OUT_DIR can be written to");

    let pages = Path::new(&cargo_variable("OUT_DIR")).join("manual_pages.rs");
    fs::write(pages, manual_pages()).expect("Cargo's OUT_DIR can be written to");
}

/// A Rust expression that pairs the file name of each page of the manual with its text.
fn manual_pages() -> String {
    println!("cargo::rerun-if-changed={MANUAL_FOLDER}");
    let folder = Path::new(&cargo_variable("CARGO_MANIFEST_DIR")).join(MANUAL_FOLDER);

    let mut pairs = Vec::new();
    for entry in fs::read_dir(folder).expect("the package holds its manual") {
        let path = entry.expect("the manual's folder can be listed").path();
        let name = path.file_name().unwrap_or_default();

        if path.extension().is_some_and(|extension| extension == "md") {
            pairs.push(format!("({name:?}, include_str!({path:?}))"));
        }
    }

    pairs.sort();
    format!("&[{}]", pairs.join(", "))
}

/// It is empty if the build is to have no viewer.
fn viewer_to_embed() -> String {
    // That build is the viewer.
    if cargo_variable("CARGO_CFG_TARGET_ARCH") == "wasm32" {
        return String::new();
    }

    println!("cargo::rerun-if-env-changed={VIEWER_VARIABLE}");
    let path = env::var(VIEWER_VARIABLE).unwrap_or_default();
    if path.is_empty() {
        return String::new();
    }
    println!("cargo::rerun-if-changed={path}");

    let page = fs::read_to_string(&path).unwrap_or_else(|error| {
        panic!("{VIEWER_VARIABLE} names {path}, which cannot be read: {error}. Give its full path")
    });
    let Some((before, after)) = web_page::around_contents(&page) else {
        panic!("{VIEWER_VARIABLE} names {path}, which is not what scripts/build-web.sh writes");
    };
    [before, after].concat()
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
