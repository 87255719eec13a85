//! The web page in Chromium. These tests write the files, and those of `tests/web` drive the page.
//!
//! They need `scripts/build-web.sh` and `npm install --prefix tests/web` to have run.

use std::path::Path;
use std::process::Command;

use gpulanes::internal::{BulkKernel, write_kernels};

use crate::corpus::corpus;
use crate::fixtures::*;
use crate::reports::busy_report;

const MILLION: u32 = 1_000_000;

fn run_in_chromium(test_file: &str, folder: &Folder) {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/web");

    let mut node = Command::new("node");
    node.arg("--test-reporter=spec").arg(tests.join(test_file));
    node.current_dir(folder.path(""));
    node.env("GPULANES_PROGRAM", program_path());
    let output = node.output().unwrap();

    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stdout}{stderr}");
}

fn small_files() -> Folder {
    let report = busy_report().bytes();
    let kernel = kineto_kernel("</script><b>bold</b>", "10", "5");

    let folder = Folder::new();
    folder.write("run.nsys-rep", &report);
    folder.write("cut.nsys-rep", &report[..report.len() / 2]);
    folder.write("trace.json", kineto_trace(7, &[kernel]));
    folder
}

fn write_million_kernels(folder: &Folder) {
    let kernels = (0..MILLION).map(|number| {
        let start = 10_000 * i64::from(number);
        BulkKernel {
            gpu: 0,
            process: number as usize % 2,
            stream: 7,
            name: 0,
            blocks: 8,
            correlation: number + 1,
            call: [start, start + 1_000],
            run: [start + 2_000, start + 9_000],
        }
    });

    let path = folder.path("million.gpulanes");
    write_kernels(&path, 1, &["gemm".into()], kernels).unwrap();
}

/// It unpacks to gigabytes, so that no load of it ends before a test has cancelled it.
fn write_endless_trace(folder: &Folder) {
    let kernel = kineto_kernel("gemm", "10", "5");
    let piece = gzip(format!("{kernel},\n").repeat(20_000));

    let mut packed = gzip("[");
    packed.extend(piece.repeat(1_000));
    folder.write("endless.json.gz", packed);
}

#[test]
#[ignore = "needs Chromium and the built page"]
fn files_are_opened_and_looked_at() {
    run_in_chromium("reading.test.mjs", &small_files());
}

#[test]
#[ignore = "needs Chromium and the built page"]
fn links_are_followed_and_copied() {
    run_in_chromium("links.test.mjs", &small_files());
}

#[test]
#[ignore = "needs Chromium and the built page"]
fn files_are_exported_and_opened_again() {
    run_in_chromium("sending.test.mjs", &small_files());
}

#[test]
#[ignore = "needs Chromium and the built page"]
fn large_files_are_opened_or_refused() {
    let folder = small_files();
    write_million_kernels(&folder);
    write_endless_trace(&folder);

    run_in_chromium("limits.test.mjs", &folder);
}

#[test]
#[ignore = "needs Chromium, the built page and the corpus"]
fn the_corpus_is_read_as_on_the_desktop() {
    run_in_chromium("corpus.test.mjs", &corpus());
}
