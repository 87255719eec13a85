//! Figures that would mislead if they were taken the plain way.

use serde_json::{Value, json};

use crate::fixtures::*;

const MS: i64 = 1_000_000;

/// In `log`, three quick samples of 0 % share the first second, and one of 100 % has the next to
/// itself.
fn folder_with_uneven_log() -> Folder {
    let log = "\
timestamp, index, utilization.gpu [%]
2025/06/15 15:06:40.000, 0, 0 %
2025/06/15 15:06:40.400, 0, 0 %
2025/06/15 15:06:40.800, 0, 0 %
2025/06/15 15:06:41.000, 0, 100 %
2025/06/15 15:06:42.000, 0, 0 %
";
    let folder = Folder::new();
    folder.write("log", log);
    folder
}

#[test]
fn the_mean_in_tables_weighs_each_sample_by_its_time() {
    let folder = folder_with_uneven_log();

    let counter = &folder.summary("log --from 0s --to 2s")["gpus"][0]["counters"][0];
    assert_eq!(counter["mean"], 25);
    assert_eq!(counter["time_weighted_mean"], 50);

    let table = folder.stdout("summary log --from 0s --to 2s");
    assert_has(&[table], &["Mean over time", " 50 %"]);
}

#[test]
fn a_range_within_one_sample_has_only_a_mean_over_time() {
    let folder = folder_with_uneven_log();

    let counter = &folder.summary("log --from 1.2s --to 1.4s")["gpus"][0]["counters"][0];

    assert_eq!(counter["mean"], Value::Null);
    assert_eq!(counter["time_weighted_mean"], 100);
}

#[test]
fn a_long_copy_is_no_idle_gap() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(1, 7, "k", MS, 2 * MS)
        .copy(1, 3 * MS, 150 * MS)
        .kernel(1, 7, "k", 151 * MS, 152 * MS)
        .kernel(1, 7, "k", 157 * MS, 158 * MS);

    let gap = &folder.summary("a")["gpus"][0]["longest_idle"];

    assert_eq!(gap, &json!({"start_ns": 152 * MS, "end_ns": 157 * MS}));
}

#[test]
fn an_idle_gap_ends_at_a_copy_in_a_long_pause() {
    let folder = Folder::new();
    folder
        .nsys("b")
        .kernel(1, 7, "k", MS, 2 * MS)
        .copy(1, 900 * MS, 920 * MS)
        .kernel(1, 7, "k", SECOND, 2 * SECOND);

    let gap = &folder.summary("b")["gpus"][0]["longest_idle"];

    assert_eq!(gap, &json!({"start_ns": 2 * MS, "end_ns": 900 * MS}));
}

#[test]
fn a_total_that_the_range_clips_says_so() {
    let folder = Folder::new();
    folder.nsys("a").kernel(1, 7, "k", MS, 11 * MS);

    let clipped = folder.stdout("kernels a --from 2ms --to 3ms");
    assert_has(&[clipped], &["1.00 ms*", "* The range cuts a run."]);

    let beside_csv = folder.complaint("kernels a --csv --from 2ms --to 3ms", 0);
    assert_has(&[beside_csv], &["the range cuts some runs"]);

    let whole = folder.stdout("kernels a --from 0ms --to 20ms");
    assert!(!whole.contains('*'), "{whole}");
}

#[test]
fn an_extract_keeps_an_open_end_open_and_knows_nothing_outside_its_range() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .overlapping_pair()
        .range(101, "all", 0, 9 * SECOND);

    for range in ["--to 2.5s", "--from 2.5s"] {
        folder.stdout(&format!("export a {range} -o part.gpulanes --force"));
        assert_eq!(
            folder.summary("part.gpulanes")["gpus"],
            folder.summary(&format!("a {range}"))["gpus"],
            "{range}"
        );
    }

    let before = "part.gpulanes --from 0s --to 0.5s";
    assert_eq!(folder.summary(before)["gpus"][0]["kernel_count"], 0);
    assert_has(
        &[folder.stdout(&format!("summary {before}"))],
        &["No kernel is known in this range."],
    );
}
