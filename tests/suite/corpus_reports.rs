//! Real Nsight Systems reports, read with no nsys. They are in `more-corpus`, beside the folder in `GPULANES_CORPUS`.

use std::process::Output;

use memchr::memmem;
use serde_json::{Value, json};

use crate::corpus::corpus;
use crate::export::{ENDINGS, plain_text};
use crate::fixtures::*;

const CANARY: &str = "canary-must-never-be-shown";
/// The folders of the reports that hold no GPU work.
const WITHOUT_GPU_WORK: [&str; 2] = ["2021.2-qdrep-no-cuda", "2022.1-windows-no-thread-frame"];

/// A scratch folder that leads to the real reports, and in which the program finds no nsys.
pub struct Reports {
    pub folder: Folder,
}

impl Reports {
    pub fn new() -> Self {
        let folder = corpus();
        let more_corpus = folder
            .path("corpus")
            .canonicalize()
            .unwrap()
            .with_file_name("more-corpus");
        std::os::unix::fs::symlink(more_corpus, folder.path("more-corpus")).unwrap();
        Self { folder }
    }

    fn all(&self) -> Vec<String> {
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(self.folder.path("more-corpus")).sort_by_file_name() {
            let path = entry.unwrap().into_path();
            if path
                .extension()
                .is_some_and(|ending| ending == "nsys-rep" || ending == "qdrep")
            {
                files.push(
                    path.strip_prefix(self.folder.path(""))
                        .unwrap()
                        .to_str()
                        .unwrap()
                        .to_owned(),
                );
            }
        }
        files
    }

    pub fn with_gpu_work(&self) -> Vec<String> {
        let mut files = self.all();
        files.retain(|file| !WITHOUT_GPU_WORK.iter().any(|name| file.contains(name)));
        assert!(files.len() >= 18, "{files:?}");
        files
    }

    /// The report in the folder of that name.
    fn named(&self, name: &str) -> String {
        self.all()
            .into_iter()
            .find(|file| file.contains(name))
            .unwrap()
    }

    /// `arguments` are split at spaces, which a file's name may have too.
    fn run(&self, arguments: &str, file: &str) -> Output {
        let home = self.folder.path("empty-home");
        std::fs::create_dir_all(&home).unwrap();

        let mut command = program();
        command
            .env_clear()
            .env("PATH", "")
            .env("HOME", &home)
            .current_dir(self.folder.path(""));
        let output = command
            .args(arguments.split(' '))
            .arg(file)
            .output()
            .unwrap();

        // An nsys in a usual install folder would still be found, but its result would be cached.
        assert_eq!(
            home.read_dir().unwrap().count(),
            0,
            "{file} went through an nsys"
        );
        assert!(
            !String::from_utf8_lossy(&output.stdout).contains(CANARY),
            "{arguments} {file}"
        );
        assert!(
            !String::from_utf8_lossy(&output.stderr).contains(CANARY),
            "{arguments} {file}"
        );
        output
    }

    pub fn stdout(&self, arguments: &str, file: &str) -> String {
        let output = self.run(arguments, file);
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn summary(&self, file: &str) -> Value {
        serde_json::from_str(&self.stdout("summary --json", file)).unwrap()
    }

    /// The contents of the file `name`, as `command` writes it.
    pub fn written(&self, command: &str, name: &str, file: &str) -> String {
        self.stdout(&format!("{command} -o {name}"), file);
        plain_text(&self.folder, name)
    }

    /// The UTC time at which its Chrome trace starts.
    pub fn anchor(&self, file: &str) -> Option<i64> {
        let trace = self.written("export --force", "out.json", file);
        let (_, rest) = trace.split_once("\"baseTimeNanoseconds\": ")?;
        Some(rest.split_once(',').unwrap().0.parse().unwrap())
    }
}

/// The columns of `expected.tsv`.
fn totals(summary: &Value) -> Vec<i64> {
    let gpus = summary["gpus"].as_array().unwrap();
    let process_count: usize = gpus
        .iter()
        .map(|gpu| gpu["processes"].as_array().unwrap().len())
        .sum();

    let mut totals = vec![gpus.len() as i64, process_count as i64];
    for key in ["kernel_count", "kernel_sum_ns", "busy_ns", "overlap_ns"] {
        totals.push(gpus.iter().map(|gpu| gpu[key].as_i64().unwrap_or(0)).sum());
    }
    totals
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn totals_match_exactly() {
    let reports = Reports::new();
    let table = std::fs::read_to_string(reports.folder.path("more-corpus/expected.tsv")).unwrap();
    let rows: Vec<_> = table
        .lines()
        .filter(|row| row.starts_with("nsys-rep/"))
        .collect();
    assert!(rows.len() >= 17);

    for row in rows {
        let (file, cells) = row.split_once('\t').unwrap();
        let expected: Vec<i64> = cells
            .split('\t')
            .map(|cell| cell.parse().unwrap())
            .collect();
        assert_eq!(
            totals(&reports.summary(&format!("more-corpus/{file}"))),
            expected,
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn every_report_is_verified_and_draws_and_no_output_has_an_environment() {
    let reports = Reports::new();
    for file in reports.with_gpu_work() {
        let summary = reports.summary(&file);
        let doubts = ["unverified", "malformed", "untimed", "unknown-gpu"];
        assert!(
            warnings(&summary, 0)
                .iter()
                .all(|(kind, _)| !doubts.contains(kind)),
            "{}",
            summary["sources"]
        );
        assert_eq!(summary["sources"][0]["format"], "nsys-rep");

        let figure = reports.written("render --expand", "out.svg", &file);
        assert!(
            figure.contains(summary["gpus"][0]["name"].as_str().unwrap()),
            "{file}"
        );
        assert!(!figure.contains(CANARY), "{file}");

        // Every run is searched for the canary.
        reports.stdout("summary", &file);
        reports.stdout("kernels --csv", &file);
        for ending in ENDINGS {
            let exported = reports.written("export --force", &format!("out.{ending}"), &file);
            assert!(!exported.contains(CANARY), "{file} as {ending}");
        }
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn reports_without_gpu_work_say_so() {
    let reports = Reports::new();
    for name in WITHOUT_GPU_WORK {
        let output = reports.run("summary", &reports.named(name));
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{said}");
        assert_has(
            &[said],
            &[
                name,
                "is a whole Nsight Systems report, but holds no GPU work",
            ],
        );
    }
}

/// Renames the variable in the first frame, which is not compressed and holds the traced command and its environment.
fn without_cap_at_launch(mut report: Vec<u8>) -> Vec<u8> {
    let frames_start = memmem::find(&report, b"QDTEXT00").unwrap() + 8;
    let frame_size = prost::decode_length_delimiter(&report[frames_start..]).unwrap();
    let frame = &mut report[frames_start..][..frame_size];

    let places: Vec<_> = memmem::find_iter(frame, b"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE").collect();
    assert!(!places.is_empty());
    for place in places {
        frame[place] = b'X';
    }
    report
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn each_mps_client_has_its_cap_from_its_own_environment() {
    let reports = Reports::new();
    let original = reports.named("2024.6-mps-2procs-50pct");
    let bytes = std::fs::read(reports.folder.path(&original)).unwrap();
    reports.folder.write("edited", without_cap_at_launch(bytes));

    for file in [&original, "edited"] {
        let clients = &reports.summary(file)["gpus"][0]["processes"];
        assert_eq!(column(clients, "pid"), json!([42157, 42158]));
        assert_eq!(
            column(&column(clients, "mps"), "cap_percent"),
            json!([50, 50]),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn a_process_that_sees_16_of_80_sms_is_likely_capped() {
    let reports = Reports::new();
    let file = reports.named("2021.1-mps-client-sees-16-sms");

    let gpu = &reports.summary(&file)["gpus"][0];
    assert_eq!(gpu["sm_count"], 80);
    assert_eq!(
        gpu["processes"][0]["mps"],
        json!({"cap_percent": 20, "cap_sms": 16, "evidence": "inferred", "cap_evidence": "inferred"})
    );
    assert_has(
        &[reports.stdout("summary", &file)],
        &["80 SMs", "likely MPS client · cap 20 % ≈ 16 SMs"],
    );
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn the_new_clock_section_gives_the_anchor_of_its_own_versions_export() {
    let reports = Reports::new();
    let anchor = reports.anchor(&reports.named("2026.1-new-clock-section"));
    assert!(anchor.is_some());
    assert_eq!(
        anchor,
        reports.anchor("corpus/nsys-sqlite/2026.1-four-streams")
    );
}
