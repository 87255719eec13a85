//! Lost data is never idle time.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::stored::{VERSION_1_KILLED, tables};

/// The events in a full chunk.
const FULL: i64 = 1 << 18;
/// Enough for three chunks.
const KERNELS: i64 = 2 * FULL + 1_000;
/// A kernel of 6 ns starts this often.
const PERIOD: i64 = 10;

fn add_kernels(trace: &Nsys, pid: i64, count: i64) {
    let name = trace.string("k");
    trace.sql(&format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
         INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, globalPid, demangledName)
         SELECT n * {PERIOD}, n * {PERIOD} + 6, 0, 7, {}, {name} FROM numbers",
        nsys::global_id(pid)
    ));
}

/// Makes `changed` from a copy of `bytes`.
fn change(folder: &Folder, bytes: &[u8], edit: impl FnOnce(&Connection)) -> Value {
    folder.write("changed", bytes);
    edit(&Connection::open(folder.path("changed")).unwrap());
    folder.summary("changed")
}

fn damage(database: &Connection, sequence: i64) {
    database
        .execute(
            "UPDATE chunks SET data = substr(data, 1, 100) WHERE sequence = ?",
            [sequence],
        )
        .unwrap();
}

/// As the first release wrote its files.
fn remove_index(database: &Connection) {
    for sequence in [0, 2] {
        let query = "SELECT data FROM chunks WHERE sequence = ?";
        let mut data: Vec<u8> = database
            .query_row(query, [sequence], |row| row.get(0))
            .unwrap();

        let mut body = zstd::decode_all(&data[21..]).unwrap();
        let key = memchr::memmem::find(&body, br#""index":[{"#).unwrap();
        body[key + 1] = b'_';

        data.truncate(21);
        data.extend(zstd::encode_all(&body[..], 1).unwrap());
        let checksum = crc32fast::hash(&data[8..]);
        data[4..8].copy_from_slice(&checksum.to_le_bytes());
        database
            .execute(
                "UPDATE chunks SET data = ? WHERE sequence = ?",
                (data, sequence),
            )
            .unwrap();
    }
}

/// `summary` is that of the file `changed`.
#[track_caller]
fn assert_json_keeps_what_is_lost(folder: &Folder, summary: &Value) {
    folder.stdout("export changed -o again.json");
    let again = folder.summary("again.json");

    for key in ["lost_ns", "idle_ns"] {
        assert_eq!(
            column(&again["gpus"], key),
            column(&summary["gpus"], key),
            "{key}"
        );
    }
    assert_eq!(sharing(&again), sharing(summary));
}

fn longest_idle_ns(gpu: &Value) -> i64 {
    let gap = &gpu["longest_idle"];
    gap["end_ns"].as_i64().unwrap_or(0) - gap["start_ns"].as_i64().unwrap_or(0)
}

#[test]
fn a_damaged_chunk_of_a_saved_file_is_lost_time() {
    let folder = Folder::new();
    add_kernels(&folder.nsys("a"), 1, KERNELS);
    folder.stdout("export a -o whole.gpulanes");
    let whole = std::fs::read(folder.path("whole.gpulanes")).unwrap();

    for (sequence, lost_kernels) in [(0, FULL), (2, KERNELS - 2 * FULL), (1, FULL)] {
        let summary = change(&folder, &whole, |database| damage(database, sequence));
        let gpu = &summary["gpus"][0];
        assert_eq!(gpu["kernel_count"], KERNELS - lost_kernels);
        assert_eq!(
            gpu["lost_ns"],
            lost_kernels * PERIOD - 4,
            "chunk {sequence}"
        );
        assert_eq!(longest_idle_ns(gpu), 4);
    }

    // The middle chunk is the damaged one now.
    assert_has(&folder.figure_texts("changed"), &["data lost"]);
    assert_has(
        &[folder.stdout("summary changed --from 3ms --to 4ms")],
        &["No kernel is known", "lost for 1.00 ms"],
    );
    folder.stdout("export changed -o mended.gpulanes");
    assert_eq!(
        folder.summary("mended.gpulanes")["gpus"][0]["lost_ns"],
        FULL * PERIOD - 4
    );

    let without_index = |sequence| {
        change(&folder, &whole, |database| {
            remove_index(database);
            damage(database, sequence);
        })
    };
    assert_eq!(without_index(1)["gpus"][0]["lost_ns"], FULL * PERIOD + 4);
    // Other streams may have been in the first chunk, at any time.
    assert_eq!(without_index(0)["gpus"][0]["idle_ns"], 0);
}

#[test]
fn chunks_that_a_recorder_could_not_write_are_lost_time_and_the_copy_is_not_blamed() {
    let folder = Folder::new();
    let whole = folder.write("whole", VERSION_1_KILLED).summary("whole");
    let chunks = tables(&folder.path("whole"));
    let gap = format!(
        "--from {}ns --to {}ns",
        chunks[1]["span"]["start"], chunks[2]["span"]["end"]
    );
    let length =
        chunks[2]["span"]["end"].as_i64().unwrap() - chunks[1]["span"]["start"].as_i64().unwrap();

    let summary = change(&folder, VERSION_1_KILLED, |database| {
        database
            .execute("DELETE FROM chunks WHERE sequence IN (1, 2)", [])
            .unwrap();
    });
    let warnings = summary["sources"][0]["warnings"].to_string();
    assert!(warnings.contains("The recorder could not write 2 chunks"));
    assert!(!warnings.contains("Copy it again"));
    assert!(summary["gpus"][0]["lost_ns"].as_i64() > whole["gpus"][0]["lost_ns"].as_i64());

    let gpu = &folder.summary(&format!("changed {gap}"))["gpus"][0];
    assert_eq!(gpu["lost_ns"], length);
    assert_eq!(
        [&gpu["idle_ns"], &gpu["longest_idle"]],
        [&Value::Null; 2],
        "all its kernels were in those chunks"
    );

    let damaged = change(&folder, VERSION_1_KILLED, |database| damage(database, 1));
    assert!(
        damaged["sources"][0]["warnings"]
            .to_string()
            .contains("Copy it again")
    );
}

#[test]
fn a_cut_trace_may_lack_kernels_from_any_of_its_gaps() {
    let operator =
        r#"{"ph": "X", "cat": "cpu_op", "name": "step", "pid": 1, "tid": 1, "ts": 0, "dur": 100}"#;
    let trace = kineto_trace(
        1,
        &[
            operator.into(),
            kineto_kernel("a", "10", "10"),
            kineto_kernel("a", "80", "10"),
            kineto_kernel("b", "40", "10"),
        ],
    );
    let cut = &trace[..trace.find(r#""name": "b""#).unwrap()];

    let folder = Folder::new();
    folder.write("cut", cut).stdout("export cut -o again.json");
    for file in ["cut", "again.json"] {
        let gpu = &folder.summary(&format!("{file} --from 0us --to 100us"))["gpus"][0];
        assert_eq!([&gpu["lost_ns"], &gpu["idle_ns"]], [100_000, 0], "{file}");
    }

    let cut_after_events = &trace[..trace.find("baseTime").unwrap()];
    assert_eq!(summary_of(cut_after_events)["gpus"][0]["idle_ns"], 50_000);
}

#[test]
fn a_warning_does_not_hide_behind_an_earlier_one_of_its_kind() {
    let broken = r#"{"ph": "X", "cat": "kernel", "name": "broken" "ts": 1}"#;
    let trace = kineto_trace(
        1,
        &[
            kineto_kernel("a", "10", "10"),
            broken.into(),
            kineto_kernel("b", "80", "10"),
        ],
    );
    let folder = Folder::new();
    folder
        .write("first", &trace)
        .write("second", &trace)
        .stdout("export first second -o both.gpulanes");

    let bytes = std::fs::read(folder.path("both.gpulanes")).unwrap();
    let summary = change(&folder, &bytes, |database| damage(database, 0));
    assert_eq!(warnings(&summary, 0), [("malformed", 2)]);
    assert_eq!(
        column(&summary["sources"][0]["warnings"][0]["causes"], "count"),
        json!([1, 1])
    );

    let stderr = folder.complaint("summary changed", 0);
    let lines: Vec<_> = stderr.lines().collect();
    assert!(
        matches!(lines[..], [a, b] if a.contains("not valid JSON") && b.contains("1 chunk damaged")),
        "{stderr}"
    );
}

#[test]
fn a_process_whose_kernels_are_all_lost_leaves_the_verdict_open() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    add_kernels(trace.process(1, "first").process(2, "second"), 1, FULL);
    trace.kernel(2, 7, "k", PERIOD, FULL * PERIOD);
    drop(trace);
    folder.stdout("export a -o whole.gpulanes");

    let whole = std::fs::read(folder.path("whole.gpulanes")).unwrap();
    let summary = change(&folder, &whole, |database| damage(database, 1));
    assert_eq!(sharing(&summary), ("unknown", "none"));
    assert_eq!(
        column(&summary["gpus"][0]["processes"], "alone_ns"),
        json!([6, null])
    );
    assert_eq!(warnings(&summary, 0), [("malformed", 1), ("truncated", 1)]);
    assert_has(
        &[folder.stdout("summary changed")],
        &["Kernels of second are lost"],
    );
    assert_json_keeps_what_is_lost(&folder, &summary);
}

#[test]
fn a_process_is_not_the_only_one_beside_kernels_that_are_lost_at_another_time() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    add_kernels(trace.process(1, "first").process(2, "second"), 1, FULL);
    trace.kernel(2, 7, "k", 2 * FULL * PERIOD, 3 * FULL * PERIOD);
    drop(trace);
    folder.stdout("export a -o whole.gpulanes");

    let whole = std::fs::read(folder.path("whole.gpulanes")).unwrap();
    let summary = change(&folder, &whole, |database| damage(database, 1));
    assert_eq!(sharing(&summary), ("unknown", "none"));

    let wanted = [
        "Only first is known to have run kernels, but data of second is lost.",
        "Busy for at least",
    ];
    assert_has(&[folder.stdout("summary changed")], &wanted);
}

#[test]
fn a_source_that_is_lost_whole_is_missed_on_the_gpu_that_it_shared() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(1, 7, "k", 100, 200)
        .kernel(1, 7, "k", 900, 1_000);
    folder.nsys("b").kernel(2, 7, "k", 150, 800);
    folder
        .nsys("elsewhere")
        .kernel(3, 7, "k", 100, 1_000)
        .sql("UPDATE TARGET_INFO_GPU SET uuid = replace(uuid, '1', '7')");
    folder.stdout("export a b elsewhere -o whole.gpulanes");

    let whole = std::fs::read(folder.path("whole.gpulanes")).unwrap();
    let summary = change(&folder, &whole, |database| damage(database, 1));
    assert_eq!(column(&summary["gpus"], "lost_ns"), json!([650, 0]));
    assert_eq!(summary["gpus"][0]["idle_ns"], 100);
    assert_eq!(sharing(&summary).0, "unknown");
    assert_json_keeps_what_is_lost(&folder, &summary);
    assert_has(
        &[summary["sources"][0]["warnings"].to_string()],
        &["lost 1 whole source that it held beside this one"],
    );

    let without_last = change(&folder, &whole, |database| damage(database, 2));
    assert_has(
        &[without_last["sources"][0]["warnings"].to_string()],
        &["The saved file's end is damaged or cut off"],
    );
}

#[test]
fn time_together_is_a_lower_bound_where_kernels_are_lost() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    add_kernels(trace.mps_clues(""), 1, KERNELS);
    trace.kernel(2, 7, "k", 0, KERNELS * PERIOD);
    drop(trace);
    folder.stdout("export a -o whole.gpulanes");

    let whole = std::fs::read(folder.path("whole.gpulanes")).unwrap();
    change(&folder, &whole, |database| damage(database, 1));
    assert_has(
        &[folder.stdout("summary changed")],
        &["ran together for at least 1.58 ms"],
    );
}

#[test]
fn lost_turns_are_not_idle_time() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    add_kernels(&trace, 1, FULL);
    trace
        .turn(1, PERIOD, PERIOD + 6)
        .turn(2, PERIOD + 6, 2 * PERIOD)
        .turn(2, 100 * PERIOD + 6, 101 * PERIOD);
    drop(trace);
    folder.stdout("export a -o whole.gpulanes");

    let whole = std::fs::read(folder.path("whole.gpulanes")).unwrap();
    let summary = change(&folder, &whole, |database| damage(database, 1));
    assert_eq!(summary["gpus"][0]["lost_ns"], 100 * PERIOD);
    assert_eq!(summary["gpus"][0]["idle_ns"], 4 * (FULL - 1 - 100));
    assert_json_keeps_what_is_lost(&folder, &summary);
}
