//! Whole outputs for a fixture of each kind, so that a change to any word, figure or shape shows in review.
//!
//! After a deliberate change, `INSTA_UPDATE=always cargo test snapshots` rewrites the files in `snapshots/`.

use std::fmt::Write;

use crate::fixtures::*;
use crate::{mps_logs, reports, smi};

const MS: i64 = 1_000_000;

fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

/// What a command prints, warnings included.
fn transcript(folder: &Folder, arguments: &str) -> String {
    let output = folder.run(arguments);
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();

    format!("$ gpulanes {arguments}\n{stderr}{stdout}\n")
}

/// The scene's shapes in the order of painting, which an SVG figure has one to a line.
fn draw_list(folder: &Folder, inputs: &str) -> String {
    folder.stdout(&format!(
        "render -o figure.svg --width 640 --expand --details {inputs}"
    ));
    let svg = std::fs::read_to_string(folder.path("figure.svg")).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();

    let mut list = String::new();
    for shape in document.descendants() {
        let name = shape.tag_name().name();
        if !["rect", "path", "text"].contains(&name) {
            continue;
        }

        let is_clip = shape.parent().unwrap().has_tag_name("clipPath");
        list += if is_clip { "clip" } else { name };
        for attribute in shape.attributes() {
            write!(list, " {}", attribute.value()).unwrap();
        }
        if let Some(text) = shape.text() {
            write!(list, " {text:?}").unwrap();
        }
        list.push('\n');
    }
    list
}

fn assert_summary(name: &str, folder: &Folder, inputs: &str) {
    let mut text = String::new();
    for command in ["summary", "summary --json", "kernels"] {
        text += &transcript(folder, &format!("{command} {inputs}"));
    }

    assert_snapshot(&format!("{name}_summary"), &text);
}

fn assert_summary_and_draw_list(name: &str, folder: &Folder, inputs: &str) {
    assert_summary(name, folder, inputs);

    assert_snapshot(&format!("{name}_draw_list"), &draw_list(folder, inputs));
}

fn folder_with_sample(name: &str) -> Folder {
    let folder = Folder::new();
    copy_sample(&folder, name);
    folder
}

fn copy_sample(folder: &Folder, name: &str) {
    let path = format!(
        "{}/sample-traces/{name}.gpulanes",
        env!("CARGO_MANIFEST_DIR")
    );
    folder.write(name, std::fs::read(path).unwrap());
}

/// An export of two overlapping processes, with the logs of the MPS server that they joined.
fn folder_with_mps_logs() -> Folder {
    let folder = Folder::new();
    folder.nsys("pair").ampere().overlapping_pair();
    folder.write("control.log", mps_log(mps_logs::CONTROL));
    folder.write("server.log", mps_log(mps_logs::SERVER_2021));
    folder
}

#[test]
fn overlap_with_no_evidence() {
    let folder = Folder::new();
    folder
        .nsys("pair")
        .overlapping_pair()
        .copy(101, 900 * MS, 990 * MS)
        .range(101, "step", 950 * MS, 3_100 * MS);

    assert_summary_and_draw_list("no_evidence", &folder, "pair");
    assert_summary("range", &folder, "pair --from 1.5s --to 2.5s");
    assert_summary(
        "declared_caps",
        &folder,
        "pair --mps-cap 101=70 --mps-cap 102=50",
    );
}

#[test]
fn clients_in_mps_logs() {
    let folder = folder_with_mps_logs();

    assert_summary_and_draw_list(
        "mps_logs",
        &folder,
        "pair control.log server.log --timezone UTC",
    );
    assert_summary(
        "mps_logs_with_no_zone",
        &folder,
        "pair control.log server.log",
    );
    assert_summary("mps_logs_alone", &folder, "control.log server.log");
}

#[test]
fn clients_inferred_from_clues() {
    let folder = Folder::new();
    folder
        .nsys("pair")
        .overlapping_pair()
        .mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50 ./run");

    assert_summary_and_draw_list("mps_clues", &folder, "pair");
}

#[test]
fn turns_with_an_untraced_neighbour() {
    let folder = Folder::new();
    folder
        .nsys("turns")
        .process(101, "train")
        .process(202, "neighbour")
        .kernel(101, 7, "gemm", MS, 19 * MS)
        .turn(101, MS, 5 * MS)
        .turn(202, 5 * MS, 9 * MS)
        .turn(101, 9 * MS, 12 * MS)
        .turn(202, 12 * MS, 16 * MS)
        .turn(101, 16 * MS, 19 * MS);

    assert_summary_and_draw_list("untraced_neighbour", &folder, "turns");
}

#[test]
fn a_report_and_an_anonymous_extract_of_it() {
    let folder = Folder::new();
    folder.write("report", reports::busy_report().bytes());
    folder.stdout("export report --from 25ms --to 50ms --anonymize -o extract.gpulanes");

    assert_summary_and_draw_list("report", &folder, "report");
    assert_summary_and_draw_list("extract", &folder, "extract.gpulanes");
}

#[test]
fn traces_of_other_profilers() {
    let kernels = [
        kineto_kernel("gemm", "10.5", "20"),
        kineto_kernel("relu", "40", "2.25"),
    ];
    let folder = Folder::new();
    folder.write("pytorch", kineto_trace(101, &kernels));
    folder.write("chrome", others::CHROME);
    folder.write("nsys_csv", others::NSYS_CSV);
    folder.write("nvprof_csv", others::NVPROF_CSV);
    folder.write("nvprof", others::nvprof_database());
    folder.write("rocprof", others::ROCPROF);
    folder.write("rocprofv3", others::ROCPROFV3);
    folder.write("rocpd", others::rocpd_database());

    for name in ["pytorch", "chrome"] {
        assert_summary_and_draw_list(name, &folder, name);
    }
    for name in [
        "nsys_csv",
        "nvprof_csv",
        "nvprof",
        "rocprof",
        "rocprofv3",
        "rocpd",
    ] {
        assert_summary(name, &folder, name);
    }
}

#[test]
fn logs_of_monitors() {
    let folder = Folder::new();
    folder.write("query", smi::LOG);
    folder.write("pmon", others::PMON);
    folder.write("dmon", others::DMON);
    folder.write("dcgm", others::DCGM);
    folder.write("tegrastats", others::TEGRA);
    folder.write("table", others::TABLE);
    folder.write("apps", others::APPS);
    folder.write("mps_replies", others::REPLIES);

    for name in ["query", "pmon"] {
        assert_summary_and_draw_list(name, &folder, name);
    }
    for name in ["dmon", "dcgm", "tegrastats", "table", "apps", "mps_replies"] {
        assert_summary(name, &folder, name);
    }
}

#[test]
fn simulated_ways_of_sharing() {
    for name in ["time-sliced", "mps-70-70", "partitions-70-30"] {
        let inputs = format!("{name} --from 10ms --to 14ms");
        assert_summary_and_draw_list(name, &folder_with_sample(name), &inputs);
    }
    for name in ["mig", "missed-daemon", "capped-alone", "small-kernels"] {
        assert_summary(name, &folder_with_sample(name), name);
    }
}

#[test]
fn tables_of_runs_neighbours_and_instants() {
    let folder = folder_with_sample("time-sliced");
    copy_sample(&folder, "mps-70-30");

    let mut text = transcript(&folder, "compare time-sliced mps-70-30");
    text += &transcript(&folder, "kernels --neighbours mps-70-30");
    text += &transcript(&folder, "kernels --at 12ms mps-70-30");

    assert_snapshot("tables", &text);
}

#[cfg(feature = "gui")]
#[test]
fn every_tab_of_the_window() {
    use egui_kittest::kittest::{NodeT, Queryable};

    let folder = folder_with_mps_logs();
    let mut window = window::Window::open(&folder, &["pair", "control.log", "server.log"]);

    let mut text = String::new();
    for tab in [
        "Sharing",
        "Kernels",
        "Events",
        "SQL",
        "Sources",
        "Neighbours",
        "Compare",
    ] {
        window
            .0
            .get_all_by_role_and_label(egui::Role::Button, tab)
            .next()
            .unwrap()
            .click();
        window.settle();

        writeln!(text, "\n# {tab}").unwrap();
        for widget in window.0.query_all_by(|_| true) {
            let node = widget.accesskit_node();
            if let Some(words) = node.label().or_else(|| node.value()) {
                writeln!(text, "{:?} {words}", node.role()).unwrap();
            }
        }
    }

    let text = text.replace(folder.path("").to_str().unwrap(), "");
    assert_snapshot("window", &text);
}
