//! Files with more records than may be in memory. A low limit makes a small file such a one.

use egui::Key;
use gpulanes::internal::{BulkKernel, write_kernels};

use crate::fixtures::window::Window;
use crate::fixtures::{Folder, sorted_rows};

const MILLISECOND: i64 = 1_000_000;
const KERNEL_COUNT: i64 = 3_000;
const LIMIT: &str = "--most-records 3000";

/// Three processes take turns to launch, every 10 ms. Only the first two ever overlap.
fn folder_with_large_file() -> Folder {
    let kernel = |number: i64| {
        let process = (number % 3) as usize;
        let start = (10 * number + 1) * MILLISECOND;
        let length = [15, 8, 4][process] * MILLISECOND;
        BulkKernel {
            gpu: 0,
            process,
            stream: 7,
            name: process,
            blocks: 8,
            correlation: number as u32 + 1,
            call: [start - 9_000, start - 5_000],
            run: [start, start + length],
        }
    };

    let folder = Folder::new();
    let names = ["gather", "multiply", "scatter"].map(String::from);
    let kernels = (0..KERNEL_COUNT).map(kernel);
    write_kernels(&folder.path("large.gpulanes"), 1, &names, kernels).unwrap();
    folder
}

#[test]
fn a_summary_in_pieces_has_exact_totals_and_says_what_it_lacks() {
    let folder = folder_with_large_file();

    let summary = folder.summary(&format!("large.gpulanes {LIMIT}"));

    let gpu = &summary["gpus"][0];
    assert_eq!(gpu["kernel_count"], KERNEL_COUNT);
    assert_eq!(gpu["busy_ns"], 22_000 * MILLISECOND);
    assert_eq!(gpu["overlap_ns"], 5_000 * MILLISECOND);
    assert_eq!(gpu["pairs"].as_array().unwrap().len(), 1);
    assert!(gpu["processes"][0]["launch_wait_median_ns"].is_null());
    assert!(summary["findings_of"].is_object());

    let said = folder.complaint(&format!("summary large.gpulanes {LIMIT}"), 0);
    assert!(said.contains("are read in pieces"), "{said}");
    assert!(
        folder
            .summary("large.gpulanes")
            .get("findings_of")
            .is_none()
    );
}

#[test]
fn a_table_takes_a_range_that_fits_and_refuses_one_that_does_not() {
    let folder = folder_with_large_file();
    let range = "large.gpulanes --csv --from 10s --to 13s";

    let in_part = folder.stdout(&format!("kernels {range} {LIMIT}"));
    assert_eq!(in_part, folder.stdout(&format!("kernels {range}")));

    let said = folder.complaint(&format!("kernels large.gpulanes {LIMIT}"), 1);
    assert!(said.contains("Choose a shorter range"), "{said}");
    let said = folder.complaint(&format!("export large.gpulanes -o all.json {LIMIT}"), 1);
    assert!(said.contains("Choose a shorter range"), "{said}");
}

#[test]
fn an_export_in_pieces_has_the_same_rows() {
    let folder = folder_with_large_file();

    folder.stdout(&format!("export large.gpulanes -o pieces.csv {LIMIT}"));
    folder.stdout("export large.gpulanes -o whole.csv");

    let [pieces, whole] = ["pieces.csv", "whole.csv"].map(|name| {
        let csv = std::fs::read_to_string(folder.path(name)).unwrap();
        sorted_rows(&csv, "pid kind name start_ns end_ns")
    });
    assert_eq!(pieces.len() as i64, 2 * KERNEL_COUNT);
    assert_eq!(pieces, whole);
}

/// Spoils the chunk that has this many before it.
fn damage(folder: &Folder, name: &str, earlier_count: usize) {
    let mut bytes = std::fs::read(folder.path(name)).unwrap();
    let is_chosen = |&start: &usize| usize::from(bytes[start + 8]) == earlier_count;

    let mut starts = memchr::memmem::find_iter(&bytes, b"GLCK");
    let start = starts.find(is_chosen).unwrap();
    bytes[start + 30] ^= 1;
    folder.write(name, bytes);
}

#[test]
fn a_small_source_that_is_lost_is_missed_as_in_a_whole_file() {
    let folder = folder_with_large_file();
    folder.nsys("small").overlapping_pair();
    folder.stdout("export small large.gpulanes -o both.gpulanes");
    damage(&folder, "both.gpulanes", 0);

    let in_parts = folder.summary(&format!("both.gpulanes {LIMIT}"));

    let warnings = &in_parts["sources"][0]["warnings"];
    assert!(
        warnings.to_string().contains("1 whole source"),
        "{warnings}"
    );
    assert_eq!(
        in_parts["sources"],
        folder.summary("both.gpulanes")["sources"]
    );
}

#[test]
fn files_that_are_opened_together_are_summarised_in_pieces_together() {
    let folder = folder_with_large_file();
    folder.stdout("export large.gpulanes --to 20s -o first.gpulanes");

    let both = folder.summary(&format!(
        "large.gpulanes first.gpulanes --offset first.gpulanes=1h {LIMIT}"
    ));

    let counts = both["gpus"].as_array().unwrap().iter();
    let count: i64 = counts
        .map(|gpu| gpu["kernel_count"].as_i64().unwrap())
        .sum();
    assert_eq!(count, KERNEL_COUNT + 2_000);
}

#[test]
fn a_figure_of_an_overview_says_so_and_names_no_pair() {
    let folder = folder_with_large_file();

    let of_overview = folder
        .figure_texts(&format!("large.gpulanes {LIMIT}"))
        .join(" ");
    assert!(of_overview.contains("Its figures are approximate"));
    assert!(!of_overview.contains("overlap most"));

    let range = "--from 10s --to 10.1s";
    let of_detail = folder
        .figure_texts(&format!("large.gpulanes {LIMIT} {range}"))
        .join(" ");
    assert!(of_detail.contains("gather") && !of_detail.contains("approximate"));
}

#[test]
fn the_window_goes_from_the_overview_to_the_events_and_back() {
    let folder = folder_with_large_file();
    let mut window = Window::open_with_limit(&folder, &["large.gpulanes"], 3_000);
    assert!(window.shows("Its figures are approximate"));

    window.click("Zoom in to events").settle();
    assert!(!window.app().lacks_detail());

    window.go_to(25_000 * MILLISECOND..25_300 * MILLISECOND);
    window.key(Key::Num2).wait_for("Row of gather");
    assert!(!window.app().lacks_detail());

    window.select_range(25_000 * MILLISECOND..25_100 * MILLISECOND);
    window.go_to(1_000 * MILLISECOND..1_300 * MILLISECOND);
    window
        .click("Go to the selection")
        .wait_for("Row of gather");

    window
        .key(Key::Home)
        .wait_for("Its figures are approximate");
}
