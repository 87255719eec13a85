use serde_json::json;

use crate::fixtures::*;
use crate::smi::LOG;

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
        summary["sources"][1]["alignment"],
        json!({"method": "wall-clock", "offset_ns": 2_000_001, "uncertainty_ns": 1})
    );
    let moved = folder.summary("a b --offset b=-1.5ms");
    assert_eq!(
        (
            &moved["gpus"][0]["overlap_ns"],
            &moved["sources"][1]["alignment"]["method"]
        ),
        (&json!(4_500_001), &json!("manual"))
    );
}

#[test]
fn a_zone_is_inferred_where_only_one_fits() {
    let folder = Folder::new();
    folder.nsys("trace").overlapping_pair();
    let summary = folder
        .write("log", LOG.replace(" 15:06", " 20:36"))
        .summary("trace log");
    assert_eq!(
        summary["sources"][1]["alignment"],
        json!({"method": "inferred-timezone", "offset_ns": 0, "uncertainty_ns": 1_000_000})
    );
}

#[test]
fn several_fitting_zones_are_no_inference_unless_the_trace_knows_its_own() {
    let folder = Folder::new();
    folder.nsys("trace").overlapping_pair();
    folder.nsys("zoned").overlapping_pair().sql(
        "UPDATE TARGET_INFO_SESSION_START_TIME SET utcTime = '2025-06-15T15:06:40', localTime = '2025-06-15T17:06:40'",
    );
    folder.write(
        "log",
        LOG.replace("15:06:40", "16:00:00")
            .replace("15:06:41", "17:00:00")
            .replace("15:06:42", "18:00:00"),
    );
    let ambiguous = folder.summary("trace log");
    assert_eq!(
        ambiguous["sources"][1]["alignment"]["method"],
        "assumed-timezone"
    );
    assert!(
        ambiguous["sources"][1]["warnings"]
            .to_string()
            .contains("UTC+01:00, UTC+02:00 would fit")
    );
    let trace_start = |arguments| {
        folder.summary(arguments)["sources"][0]["alignment"]["offset_ns"]
            .as_i64()
            .unwrap()
            / SECOND
    };
    assert_eq!(
        (
            trace_start("zoned log"),
            trace_start("trace log --timezone +01:00")
        ),
        (4_000, 400)
    );
}

#[test]
fn sources_hours_apart_are_said_to_be() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    folder.nsys("b").overlapping_pair().sql("UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + 3 * 3600e9; UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = CAST(utcEpochNs AS INTEGER)");
    assert_eq!(warnings(&folder.summary("a b"), 1), [("far-apart", 1)]);
    assert_has(
        &folder.figure_texts("a b"),
        &["The sources lie far apart", "conv2d"],
    );
    assert_eq!(warnings(&folder.summary("a b --offset b=-3h"), 1), []);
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
    assert_eq!(
        (sharing(&summary), warnings(&summary, 1)),
        (("unknown", "none"), vec![("no-anchor", 1)])
    );
}

#[test]
fn uncertainty_is_known_only_on_one_host() {
    let folder = Folder::new();
    folder.nsys("trace").overlapping_pair();
    folder
        .nsys("elsewhere")
        .kernel(7, 7, "k", 1, SECOND)
        .sql("UPDATE TARGET_INFO_GPU SET uuid = replace(uuid, '1', 'a')");
    folder.write("log", mps_log(crate::mps_logs::CONTROL));
    let alignments = column(
        &folder.summary("log trace elsewhere")["sources"],
        "alignment",
    );
    assert_eq!(
        column(&alignments, "uncertainty_ns"),
        json!([1_000_000, 1, null])
    );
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
    assert_eq!(
        sharing(&folder.summary("a b --offset b=-1h")),
        ("unknown", "none")
    );
}

#[test]
fn a_zone_other_than_the_hosts_and_a_copied_trace_are_pointed_out() {
    let folder = Folder::new();
    folder.nsys("trace").overlapping_pair().sql(
        "UPDATE TARGET_INFO_SESSION_START_TIME SET utcTime = '2025-06-15T15:06:40', localTime = '2025-06-15T15:06:40'",
    );
    folder
        .write(
            "log",
            mps_log(crate::mps_logs::CONTROL).replace(" 15:", " 14:"),
        )
        .write("copy", gzip(std::fs::read(folder.path("trace")).unwrap()));
    let summary = folder.summary("trace log copy");
    assert_eq!(
        [1, 2].map(|source| warnings(&summary, source)),
        [[("conflicting-timezone", 1)], [("duplicate", 1)]]
    );
}
