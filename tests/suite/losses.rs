//! Lost data is never idle time.

use std::ops::Range;
use std::sync::LazyLock;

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

/// The bytes of a chunk before its compressed body.
const CHUNK_HEADER_SIZE: usize = 21;
/// Where a chunk's header has the checksum, which covers everything after it.
const CHECKSUM: Range<usize> = 4..8;

/// A saved file with `KERNELS` kernels of one process. It is slow to make, so tests share it.
static THREE_CHUNKS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = Folder::new();
    add_kernels(&folder.nsys("a"), 1, KERNELS);
    saved(&folder, "a")
});

fn add_kernels(trace: &Nsys, pid: i64, count: i64) {
    let name = trace.string("k");
    let global_pid = nsys::global_id(pid);
    trace.sql(&format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
         INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, globalPid, demangledName)
         SELECT n * {PERIOD}, n * {PERIOD} + 6, 0, 7, {global_pid}, {name} FROM numbers"
    ));
}

/// The bytes of a `.gpulanes` file that holds `files`.
fn saved(folder: &Folder, files: &str) -> Vec<u8> {
    folder.stdout(&format!("export {files} -o whole.gpulanes"));
    std::fs::read(folder.path("whole.gpulanes")).unwrap()
}

/// Writes a saved file as `changed`, edits it, and gives its summary.
fn write_changed(folder: &Folder, whole: &[u8], edit: impl FnOnce(&Connection)) -> Value {
    folder.write("changed", whole);
    edit(&Connection::open(folder.path("changed")).unwrap());
    folder.summary("changed")
}

/// Writes a saved file as `changed`, with one chunk cut short, and gives its summary.
fn write_damaged(folder: &Folder, whole: &[u8], chunk: i64) -> Value {
    write_changed(folder, whole, |database| damage(database, chunk))
}

fn damage(database: &Connection, chunk: i64) {
    let cut_short = "UPDATE chunks SET data = substr(data, 1, 100) WHERE sequence = ?";
    database.execute(cut_short, [chunk]).unwrap();
}

/// Hides that a chunk is a slice of time, by renaming the key. Version 1 cut its chunks by track,
/// which for a single track is the same.
fn make_version_1(database: &Connection, chunk: i64) {
    let select = "SELECT data FROM chunks WHERE sequence = ?";
    let mut data: Vec<u8> = database
        .query_row(select, [chunk], |row| row.get(0))
        .unwrap();

    let mut body = zstd::decode_all(&data[CHUNK_HEADER_SIZE..]).unwrap();
    let key = memchr::memmem::find(&body, br#""saved":{"#).unwrap();
    body[key + 1] = b'_';

    data.truncate(CHUNK_HEADER_SIZE);
    data.extend(zstd::encode_all(&body[..], 1).unwrap());
    let checksum = crc32fast::hash(&data[CHECKSUM.end..]);
    data[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());

    let update = "UPDATE chunks SET data = ? WHERE sequence = ?";
    database.execute(update, (data, chunk)).unwrap();
}

/// `summary` is that of the file `changed`.
#[track_caller]
fn assert_json_keeps_what_is_lost(folder: &Folder, summary: &Value) {
    folder.stdout("export changed -o again.json");
    let again = folder.summary("again.json");

    for key in ["lost_ns", "idle_ns"] {
        let expected = column(&summary["gpus"], key);
        assert_eq!(column(&again["gpus"], key), expected, "{key}");
    }
    assert_eq!(sharing(&again), sharing(summary));
}

fn longest_idle_ns(gpu: &Value) -> i64 {
    let gap = &gpu["longest_idle"];
    gap["end_ns"].as_i64().unwrap_or(0) - gap["start_ns"].as_i64().unwrap_or(0)
}

/// The warnings of the first source.
fn warning_text(summary: &Value) -> String {
    summary["sources"][0]["warnings"].to_string()
}

#[test]
fn a_damaged_chunk_of_a_saved_file_is_lost_time() {
    let folder = Folder::new();

    // A chunk's slice ends where the next kernel starts, and the last one with its last kernel.
    let last_kernels = KERNELS - 2 * FULL;
    for (chunk, lost_kernels, lost_time) in [
        (0, FULL, FULL * PERIOD),
        (1, FULL, FULL * PERIOD),
        (2, last_kernels, last_kernels * PERIOD - 4),
    ] {
        let summary = write_damaged(&folder, &THREE_CHUNKS, chunk);

        let gpu = &summary["gpus"][0];
        assert_eq!(gpu["kernel_count"], KERNELS - lost_kernels);
        assert_eq!(gpu["lost_ns"], lost_time, "chunk {chunk}");
        assert_eq!(longest_idle_ns(gpu), 4);
    }
}

#[test]
fn lost_time_is_drawn_and_told_and_saved_again() {
    let folder = Folder::new();
    write_damaged(&folder, &THREE_CHUNKS, 1);

    assert_has(&folder.figure_texts("changed"), &["data lost"]);

    let within_the_loss = folder.stdout("summary changed --from 3ms --to 4ms");
    assert_has(
        &[within_the_loss],
        &["No kernel is known", "lost for 1.00 ms"],
    );

    folder.stdout("export changed -o mended.gpulanes");
    let mended = folder.summary("mended.gpulanes");
    assert_eq!(mended["gpus"][0]["lost_ns"], FULL * PERIOD);
}

#[test]
fn a_damaged_chunk_is_lost_time_in_a_saved_file_of_version_1() {
    let folder = Folder::new();
    let with_damage_in = |chunk| {
        write_changed(&folder, &THREE_CHUNKS, |database| {
            for each in 0..3 {
                make_version_1(database, each);
            }
            damage(database, chunk);
        })
    };

    assert_eq!(with_damage_in(1)["gpus"][0]["lost_ns"], FULL * PERIOD + 4);
    // Other streams may have been in the first chunk, at any time.
    assert_eq!(with_damage_in(0)["gpus"][0]["idle_ns"], 0);
}

#[test]
fn chunks_that_a_recorder_could_not_write_are_lost_time_and_the_copy_is_not_blamed() {
    let folder = Folder::new();
    let whole = folder.write("whole", VERSION_1_KILLED).summary("whole");
    let chunks = tables(&folder.path("whole"));
    let gap_start = chunks[1]["span"]["start"].as_i64().unwrap();
    let gap_end = chunks[2]["span"]["end"].as_i64().unwrap();

    let summary = write_changed(&folder, VERSION_1_KILLED, |database| {
        let delete = "DELETE FROM chunks WHERE sequence IN (1, 2)";
        database.execute(delete, []).unwrap();
    });

    let said = warning_text(&summary);
    assert!(said.contains("The recorder could not write 2 chunks"));
    assert!(!said.contains("Copy it again"));
    assert!(summary["gpus"][0]["lost_ns"].as_i64() > whole["gpus"][0]["lost_ns"].as_i64());

    let in_gap = folder.summary(&format!("changed --from {gap_start}ns --to {gap_end}ns"));
    let gpu = &in_gap["gpus"][0];
    assert_eq!(gpu["lost_ns"], gap_end - gap_start);
    // All the GPU's kernels were in those chunks.
    assert_eq!(gpu["idle_ns"], Value::Null);
    assert_eq!(gpu["longest_idle"], Value::Null);
}

#[test]
fn a_damaged_chunk_of_a_recording_is_blamed_on_the_copy() {
    let summary = write_damaged(&Folder::new(), VERSION_1_KILLED, 1);

    assert_has(&[warning_text(&summary)], &["Copy it again"]);
}

#[test]
fn a_cut_trace_may_lack_kernels_from_any_of_its_gaps() {
    let operator =
        r#"{"ph": "X", "cat": "cpu_op", "name": "step", "pid": 1, "tid": 1, "ts": 0, "dur": 100}"#;
    let events = [
        operator.into(),
        kineto_kernel("a", "10", "10"),
        kineto_kernel("a", "80", "10"),
        kineto_kernel("b", "40", "10"),
    ];
    let trace = kineto_trace(1, &events);
    let cut_in_last_kernel = &trace[..trace.find(r#""name": "b""#).unwrap()];
    let cut_after_events = &trace[..trace.find("baseTime").unwrap()];

    let folder = Folder::new();
    folder.write("cut", cut_in_last_kernel);
    folder.stdout("export cut -o again.json");

    for file in ["cut", "again.json"] {
        let gpu = &folder.summary(&format!("{file} --from 0us --to 100us"))["gpus"][0];
        assert_eq!(gpu["lost_ns"], 100_000, "{file}");
        assert_eq!(gpu["idle_ns"], 0, "{file}");
    }

    assert_eq!(summary_of(cut_after_events)["gpus"][0]["idle_ns"], 50_000);
}

#[test]
fn a_warning_does_not_hide_behind_an_earlier_one_of_its_kind() {
    let broken = r#"{"ph": "X", "cat": "kernel", "name": "bro"ken", "ts": 1}"#;
    let events = [
        kineto_kernel("a", "10", "10"),
        broken.into(),
        kineto_kernel("b", "80", "10"),
    ];
    let folder = Folder::new();
    folder.write("first", kineto_trace(1, &events));
    folder.write("second", kineto_trace(2, &events));

    let summary = write_damaged(&folder, &saved(&folder, "first second"), 0);

    let causes = &summary["sources"][0]["warnings"][0]["causes"];
    assert_eq!(warnings(&summary, 0), [("malformed", 2)]);
    assert_eq!(column(causes, "count"), json!([1, 1]));

    let stderr = folder.complaint("summary changed", 0);
    let lines: Vec<_> = stderr.lines().collect();
    assert_eq!(lines.len(), 2, "{stderr}");
    assert!(lines[0].contains("not valid JSON"), "{stderr}");
    assert!(lines[1].contains("1 chunk damaged"), "{stderr}");
}

/// The process "first" fills chunk 0, so the one kernel of "second" is alone in chunk 1.
fn add_two_processes(trace: &Nsys, second_kernel: Range<i64>) {
    trace.process(1, "first").process(2, "second");
    add_kernels(trace, 1, FULL);
    trace.kernel(2, 7, "k", second_kernel.start, second_kernel.end);
}

#[test]
fn a_lost_kernel_that_outlasts_its_chunk_leaves_the_verdict_open() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace.process(1, "first").process(2, "second");
    add_kernels(&trace, 1, KERNELS);
    trace.kernel(2, 7, "k", (FULL + 5) * PERIOD, KERNELS * PERIOD);
    drop(trace);

    let summary = write_damaged(&folder, &saved(&folder, "a"), 1);

    assert_eq!(sharing(&summary), ("unknown", "none"));
    assert_eq!(summary["gpus"][0]["lost_ns"], (KERNELS - FULL - 1) * PERIOD);
    assert_eq!(warnings(&summary, 0), [("malformed", 1)]);
    assert_json_keeps_what_is_lost(&folder, &summary);
}

#[test]
fn a_process_is_not_the_only_one_beside_kernels_that_are_lost_at_another_time() {
    let folder = Folder::new();
    add_two_processes(&folder.nsys("a"), 2 * FULL * PERIOD..3 * FULL * PERIOD);

    let summary = write_damaged(&folder, &saved(&folder, "a"), 1);

    assert_eq!(sharing(&summary), ("unknown", "none"));

    let wanted = [
        "Only first is known to have run kernels, but data of second is lost.",
        "Busy for at least",
    ];
    assert_has(&[folder.stdout("summary changed")], &wanted);
}

/// A saved file with a chunk for each source: two on one GPU, and a third on another.
fn three_saved_sources(folder: &Folder) -> Vec<u8> {
    folder
        .nsys("a")
        .kernel(1, 7, "k", 100, 200)
        .kernel(1, 7, "k", 900, 1_000);
    folder.nsys("b").kernel(2, 7, "k", 150, 800);
    folder
        .nsys("elsewhere")
        .kernel(3, 7, "k", 100, 1_000)
        .sql("UPDATE TARGET_INFO_GPU SET uuid = replace(uuid, '1', '7')");

    saved(folder, "a b elsewhere")
}

#[test]
fn a_source_that_is_lost_whole_is_missed_on_the_gpu_that_it_shared() {
    let folder = Folder::new();
    let whole = three_saved_sources(&folder);

    let summary = write_damaged(&folder, &whole, 1);

    assert_eq!(column(&summary["gpus"], "lost_ns"), json!([650, 0]));
    assert_eq!(summary["gpus"][0]["idle_ns"], 100);
    assert_eq!(sharing(&summary).0, "unknown");
    assert_json_keeps_what_is_lost(&folder, &summary);

    let said = warning_text(&summary);
    assert_has(
        &[said],
        &["lost 1 whole source that it held beside this one"],
    );
}

#[test]
fn a_lost_last_source_is_a_damaged_end() {
    let folder = Folder::new();
    let whole = three_saved_sources(&folder);

    let summary = write_damaged(&folder, &whole, 2);

    let said = warning_text(&summary);
    assert_has(&[said], &["The saved file's end is damaged or cut off"]);
}

#[test]
fn time_together_is_a_lower_bound_where_kernels_are_lost() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace.mps_clues("");
    add_kernels(&trace, 1, KERNELS);
    trace.kernel(2, 7, "k", 0, KERNELS * PERIOD);
    drop(trace);

    write_damaged(&folder, &saved(&folder, "a"), 1);

    let text = folder.stdout("summary changed");
    assert_has(&[text], &["ran together for at least 1.58 ms"]);
}

#[test]
fn lost_turns_are_not_idle_time() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    add_kernels(&trace, 1, KERNELS);
    let start = (FULL + 5) * PERIOD;
    trace.turn(2, start, KERNELS * PERIOD);
    drop(trace);

    let summary = write_damaged(&folder, &saved(&folder, "a"), 1);

    // The lost turn lasted through all the gaps of the last chunk.
    assert_eq!(summary["gpus"][0]["lost_ns"], (KERNELS - FULL - 1) * PERIOD);
    assert_eq!(summary["gpus"][0]["idle_ns"], 4 * FULL);
    assert_json_keeps_what_is_lost(&folder, &summary);
}
