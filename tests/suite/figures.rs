//! Figures that would mislead if they were taken the plain way.

use serde_json::json;

use crate::fixtures::*;

const MS: i64 = 1_000_000;

#[test]
fn the_mean_in_tables_weighs_each_sample_by_its_time() {
    // Three quick samples of 0 % share the first second, and one of 100 % has the next to itself.
    let rows = [
        ("40.000", 0),
        ("40.400", 0),
        ("40.800", 0),
        ("41.000", 100),
        ("42.000", 0),
    ];
    let mut log = "timestamp, index, utilization.gpu [%]\n".to_owned();
    for (time, value) in rows {
        log += &format!("2025/06/15 15:06:{time}, 0, {value} %\n");
    }

    let folder = Folder::new();
    let counter =
        &folder.write("log", log).summary("log --from 0s --to 2s")["gpus"][0]["counters"][0];
    assert_eq!([&counter["mean"], &counter["time_weighted_mean"]], [25, 50]);
    assert_has(
        &[folder.stdout("summary log --from 0s --to 2s")],
        &["Mean over time", " 50 %"],
    );

    let within_one_sample = &folder.summary("log --from 1.2s --to 1.4s")["gpus"][0]["counters"][0];
    assert_eq!(
        [
            &within_one_sample["mean"],
            &within_one_sample["time_weighted_mean"]
        ],
        [&json!(null), &json!(100)]
    );
}

#[test]
fn a_long_copy_is_no_idle_gap() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace
        .kernel(1, 7, "k", MS, 2 * MS)
        .copy(1, 3 * MS, 150 * MS)
        .kernel(1, 7, "k", 151 * MS, 152 * MS);
    trace.kernel(1, 7, "k", 157 * MS, 158 * MS);
    drop(trace);

    let gpu = &folder.summary("a")["gpus"][0];
    assert_eq!(
        gpu["longest_idle"],
        json!({"start_ns": 152 * MS, "end_ns": 157 * MS})
    );

    folder
        .nsys("b")
        .kernel(1, 7, "k", MS, 2 * MS)
        .copy(1, 900 * MS, 920 * MS)
        .kernel(1, 7, "k", SECOND, 2 * SECOND);
    assert_eq!(
        folder.summary("b")["gpus"][0]["longest_idle"],
        json!({"start_ns": 2 * MS, "end_ns": 900 * MS})
    );
}

#[test]
fn a_total_that_the_range_clips_says_so() {
    let folder = Folder::new();
    folder.nsys("a").kernel(1, 7, "k", MS, 11 * MS);

    assert_has(
        &[folder.stdout("kernels a --from 2ms --to 3ms")],
        &["1.00 ms*", "* The range cuts a run."],
    );
    assert!(
        folder
            .complaint("kernels a --csv --from 2ms --to 3ms", 0)
            .contains("the range cuts some runs")
    );
    assert!(
        !folder
            .stdout("kernels a --from 0ms --to 20ms")
            .contains('*')
    );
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
