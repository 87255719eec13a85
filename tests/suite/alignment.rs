//! How the clocks of several sources are lined up.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::mps_logs::CONTROL;
use crate::smi::LOG;

fn alignment(summary: &Value, source: usize) -> &Value {
    &summary["sources"][source]["alignment"]
}

/// Makes the trace say what its host's clock read at 15:06:40 UTC.
fn set_local_time(trace: &Nsys, time: &str) {
    trace.sql(&format!(
        "UPDATE TARGET_INFO_SESSION_START_TIME
         SET utcTime = '2025-06-15T15:06:40', localTime = '2025-06-15T{time}'"
    ));
}

#[test]
fn one_run_in_two_files_overlaps_as_it_does_in_one() {
    let folder = Folder::new();
    folder.nsys("a").kernel(101, 7, "k", 1_000, 5_000_003);
    folder
        .nsys("b")
        .kernel(102, 7, "k", 1, 9_000_000)
        .sql("UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + 2000001");

    let summary = folder.summary("a b");
    assert_eq!(column(&summary["gpus"], "overlap_ns"), json!([3_000_001]));
    assert_eq!(
        alignment(&summary, 1),
        &json!({"method": "wall-clock", "offset_ns": 2_000_001, "uncertainty_ns": 1})
    );

    let moved = folder.summary("a b --offset b=-1.5ms");
    assert_eq!(moved["gpus"][0]["overlap_ns"], 4_500_001);
    assert_eq!(alignment(&moved, 1)["method"], "manual");
}

#[test]
fn a_zone_is_inferred_where_only_one_fits() {
    let folder = Folder::new();
    folder.nsys("trace").overlapping_pair();
    folder.write("log", LOG.replace(" 15:06", " 20:36"));

    let summary = folder.summary("trace log");

    assert_eq!(
        alignment(&summary, 1),
        &json!({"method": "inferred-timezone", "offset_ns": 0, "uncertainty_ns": 1_000_000})
    );
}

/// A log from 16:00 to 18:00, which two zones would lay over a trace from 15:06 UTC.
fn two_hour_log() -> String {
    LOG.replace("15:06:40", "16:00:00")
        .replace("15:06:41", "17:00:00")
        .replace("15:06:42", "18:00:00")
}

fn first_offset_in_seconds(summary: &Value) -> i64 {
    alignment(summary, 0)["offset_ns"].as_i64().unwrap() / SECOND
}

#[test]
fn several_fitting_zones_are_no_inference() {
    let folder = Folder::new();
    folder.nsys("trace").overlapping_pair();
    folder.write("log", two_hour_log());

    let summary = folder.summary("trace log");

    assert_eq!(alignment(&summary, 1)["method"], "assumed-timezone");
    let said = summary["sources"][1]["warnings"].to_string();
    assert_has(&[said], &["UTC+01:00, UTC+02:00 would fit"]);
}

#[test]
fn the_traces_own_zone_decides_between_fitting_zones() {
    let folder = Folder::new();
    set_local_time(folder.nsys("zoned").overlapping_pair(), "17:06:40");
    folder.write("log", two_hour_log());

    let summary = folder.summary("zoned log");

    assert_eq!(first_offset_in_seconds(&summary), 4_000);
}

#[test]
fn a_declared_zone_decides_between_fitting_zones() {
    let folder = Folder::new();
    folder.nsys("trace").overlapping_pair();
    folder.write("log", two_hour_log());

    let summary = folder.summary("trace log --timezone +01:00");

    assert_eq!(first_offset_in_seconds(&summary), 400);
}

#[test]
fn sources_hours_apart_are_said_to_be() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    folder.nsys("b").overlapping_pair().sql(
        "UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + 3 * 3600e9;
         UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = CAST(utcEpochNs AS INTEGER)",
    );

    let apart = folder.summary("a b");
    assert_eq!(warnings(&apart, 1), [("far-apart", 1)]);

    let texts = folder.figure_texts("a b");
    assert_has(&texts, &["The sources lie far apart", "conv2d"]);

    let moved_together = folder.summary("a b --offset b=-3h");
    assert_eq!(warnings(&moved_together, 1), []);
}

#[test]
fn a_trace_without_an_anchor_settles_nothing() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(101, 7, "k", 1, SECOND)
        .mps_clues("");
    folder
        .nsys("b")
        .kernel(102, 7, "k", 1, SECOND)
        .mps_clues("")
        .sql("DROP TABLE TARGET_INFO_SESSION_START_TIME");

    let summary = folder.summary("a b");

    assert_eq!(sharing(&summary), ("unknown", "none"));
    assert_eq!(warnings(&summary, 1), [("no-anchor", 1)]);
}

#[test]
fn uncertainty_is_known_only_on_one_host() {
    let folder = Folder::new();
    folder.nsys("trace").overlapping_pair();
    folder
        .nsys("elsewhere")
        .kernel(7, 7, "k", 1, SECOND)
        .sql("UPDATE TARGET_INFO_GPU SET uuid = replace(uuid, '1', 'a')");
    folder.write("log", mps_log(CONTROL));

    let summary = folder.summary("log trace elsewhere");

    let alignments = column(&summary["sources"], "alignment");
    let uncertainties = column(&alignments, "uncertainty_ns");
    assert_eq!(uncertainties, json!([1_000_000, 1, null]));
}

#[test]
fn two_runs_lined_up_by_hand_did_not_run_together() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(1, 7, "k", SECOND, 2 * SECOND)
        .mps_clues("");
    folder
        .nsys("b")
        .kernel(2, 7, "k", 3_601 * SECOND, 3_602 * SECOND)
        .mps_clues("");

    let summary = folder.summary("a b --offset b=-1h");

    assert_eq!(sharing(&summary), ("unknown", "none"));
}

#[test]
fn a_zone_other_than_the_hosts_and_a_copied_trace_are_pointed_out() {
    let folder = Folder::new();
    set_local_time(folder.nsys("trace").overlapping_pair(), "15:06:40");
    folder.write("log", mps_log(CONTROL).replace(" 15:", " 14:"));
    folder.write("copy", gzip(std::fs::read(folder.path("trace")).unwrap()));

    let summary = folder.summary("trace log copy");

    assert_eq!(warnings(&summary, 1), [("conflicting-timezone", 1)]);
    assert_eq!(warnings(&summary, 2), [("duplicate", 1)]);
}
