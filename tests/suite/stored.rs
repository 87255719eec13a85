//! Reading `.gpulanes` files: old, new, damaged and cut off.

use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};

use crate::fixtures::*;

/// Saved from invented data by the first release that could. It must open like this for good, so
/// never remake it.
pub const VERSION_1: &[u8] = include_bytes!("../compatibility/version-1.gpulanes");
/// As the recorder leaves a file when it is killed.
pub const VERSION_1_KILLED: &[u8] = include_bytes!("../compatibility/version-1-killed.gpulanes");

// A chunk's header, as docs/file-format.md describes it. The checksum covers all that follows it.
const MAGIC: Range<usize> = 0..4;
const CHECKSUM: Range<usize> = 4..8;
const BODY_LENGTH: Range<usize> = 16..20;
const HEADER_LENGTH: usize = 21;

fn checksum_of(chunk: &[u8]) -> [u8; 4] {
    crc32fast::hash(&chunk[CHECKSUM.end..]).to_le_bytes()
}

/// Each chunk's unpacked body, read as docs/file-format.md says and not with the program's code.
pub fn bodies(path: &Path) -> Vec<Vec<u8>> {
    let database = rusqlite::Connection::open(path).unwrap();
    let select = "SELECT data FROM chunks WHERE sequence >= 0 ORDER BY sequence";
    let mut query = database.prepare(select).unwrap();

    let mut bodies = Vec::new();
    for chunk in query.query_map([], |row| row.get(0)).unwrap() {
        let chunk: Vec<u8> = chunk.unwrap();
        assert_eq!(&chunk[MAGIC], b"GLCK");
        assert_eq!(chunk[CHECKSUM], checksum_of(&chunk));
        bodies.push(zstd::decode_all(&chunk[HEADER_LENGTH..]).unwrap());
    }
    bodies
}

/// A body's JSON, whose length comes before it as a varint, and the columns after it.
fn split_body(body: &[u8]) -> (Value, &[u8]) {
    let digit_count = body.iter().position(|&byte| byte < 0x80).unwrap() + 1;
    let (digits, rest) = body.split_at(digit_count);

    let mut length = 0;
    for &digit in digits.iter().rev() {
        length = length << 7 | usize::from(digit & 0x7f);
    }

    let (json, columns) = rest.split_at(length);
    (serde_json::from_slice(json).unwrap(), columns)
}

/// Each chunk's JSON.
pub fn tables(path: &Path) -> Vec<Value> {
    bodies(path).iter().map(|body| split_body(body).0).collect()
}

/// Compares two summaries, of which the actual one may have more keys, as later releases add some.
#[track_caller]
fn assert_contains(actual: &Value, expected: &Value, path: &str) {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            for (key, value) in expected {
                // Messages may be reworded, and rules for findings added.
                if key != "message" && key != "findings" {
                    assert_contains(&actual[key], value, &format!("{path}.{key}"));
                }
            }
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            for (actual, expected) in actual.iter().zip(expected) {
                assert_contains(actual, expected, path);
            }
        }
        _ => assert_eq!(actual, expected, "{path}"),
    }
}

#[test]
fn a_saved_version_1_file_opens_whole() {
    let expected = include_str!("../compatibility/version-1.json");
    let expected = serde_json::from_str(expected).unwrap();
    let folder = Folder::new();
    folder.write("saved", VERSION_1);

    assert_contains(&folder.summary("saved"), &expected, "saved");

    let shown = [
        "Both ranks start here",
        "56 SMs · exclusive",
        "green context, 16 SMs · priority -2",
        "NVTX ranges",
        "GPU 0 · Time busy",
    ];
    assert_has(&folder.figure_texts("saved"), &shown);
}

#[test]
fn a_killed_version_1_recording_opens_whole() {
    let expected = include_str!("../compatibility/version-1-killed.json");
    let expected = serde_json::from_str(expected).unwrap();
    let folder = Folder::new();
    folder.write("killed", VERSION_1_KILLED);

    assert_contains(&folder.summary("killed"), &expected, "killed");
}

#[test]
fn a_gzipped_file_opens_like_a_plain_one() {
    let folder = Folder::new();
    folder.write("saved", VERSION_1);
    folder.write("packed/saved", gzip(VERSION_1));

    let packed = folder.summary("packed");

    assert_eq!(packed["gpus"], folder.summary("saved")["gpus"]);
}

#[test]
fn a_newer_version_is_refused_clearly() {
    // The last byte of SQLite's `user_version`.
    const VERSION_BYTE: usize = 63;
    let mut newer = VERSION_1.to_vec();
    newer[VERSION_BYTE] = 200;
    let folder = Folder::new();
    folder.write("new", newer);

    let said = folder.complaint("summary new", 1);

    assert!(said.contains("new: is in format version 200"), "{said}");
    assert!(said.contains("Install a newer gpulanes"), "{said}");
}

#[test]
fn a_file_cut_anywhere_gives_its_whole_chunks_with_a_warning() {
    let folder = Folder::new();
    let mut most_samples = 0;
    let mut opened_count = 0;

    for length in (0..=VERSION_1_KILLED.len()).step_by(512) {
        folder.write("cut", &VERSION_1_KILLED[..length]);
        let Ok(summary) = open(&folder.path("cut")) else {
            assert_eq!(most_samples, 0, "a shorter cut than {length} opened");
            continue;
        };

        let counters = summary.gpus.iter().flat_map(|gpu| &gpu.counters);
        let samples: u64 = counters.map(|counter| counter.samples).sum();
        assert!(samples >= most_samples, "cut at {length}");

        let warnings = &summary.sources[0].warnings;
        let is_warned = warnings.iter().any(|warning| warning.kind == "truncated");
        assert!(is_warned, "cut at {length}");

        most_samples = samples;
        opened_count += 1;
    }

    assert!(opened_count > 5);
    assert!(most_samples > 0);
}

fn has_warning(summary: &Value, kind: &str) -> bool {
    warnings(summary, 0).iter().any(|&(found, _)| found == kind)
}

#[test]
fn a_damaged_page_loses_at_most_its_own_chunks_and_says_so() {
    const PAGE_LENGTH: usize = 4_096;
    const SQLITE_HEADER_LENGTH: usize = 100;
    let folder = Folder::new();
    let whole = folder.write("whole", VERSION_1_KILLED).summary("whole");
    let page_count = VERSION_1_KILLED.len() / PAGE_LENGTH;
    let mut losses = 0;

    for page in 0..page_count - 1 {
        let start = (page * PAGE_LENGTH).max(SQLITE_HEADER_LENGTH);
        let end = (page + 1) * PAGE_LENGTH;
        let mut bytes = VERSION_1_KILLED.to_vec();
        bytes[start..end].fill(0xa5);

        let summary = folder.write("damaged", bytes).summary("damaged");

        let has_lost_data = summary["gpus"] != whole["gpus"];
        let is_warned = has_warning(&summary, "malformed");
        assert_eq!(is_warned, has_lost_data, "page {page}");
        losses += usize::from(is_warned);
    }

    assert!(losses > 0);
}

/// The reverse of `split_body`. The varint always has four digits, of which the last is zero.
fn join_body(table: &Value, columns: &[u8]) -> Vec<u8> {
    let json = table.to_string().into_bytes();
    let low_digits = [0, 7, 14].map(|shift| (json.len() >> shift) as u8 | 0x80);
    [&low_digits[..], &[0], &json, columns].concat()
}

fn replace_body(chunk: &mut Vec<u8>, body: &[u8]) {
    chunk.truncate(HEADER_LENGTH);
    chunk[BODY_LENGTH].copy_from_slice(&(body.len() as u32).to_le_bytes());
    chunk.extend(zstd::bulk::compress(body, 1).unwrap());

    let checksum = checksum_of(chunk);
    chunk[CHECKSUM].copy_from_slice(&checksum);
}

/// Rewrites each chunk's JSON, and leaves its columns.
fn edit_tables(path: &Path, edit: impl Fn(&mut Value)) {
    let database = rusqlite::Connection::open(path).unwrap();
    let select = "SELECT data FROM chunks WHERE sequence = ?";
    let update = "UPDATE chunks SET data = ? WHERE sequence = ?";

    for (sequence, body) in (0_i64..).zip(bodies(path)) {
        let (mut table, columns) = split_body(&body);
        edit(&mut table);

        let stored = database.query_row(select, [sequence], |row| row.get(0));
        let mut chunk = stored.unwrap();
        replace_body(&mut chunk, &join_body(&table, columns));
        database.execute(update, (chunk, sequence)).unwrap();
    }
}

#[test]
fn a_warning_of_a_later_release_is_kept_and_costs_no_data() {
    let folder = Folder::new();
    let whole = folder.write("file", VERSION_1).summary("file");
    edit_tables(&folder.path("file"), |table| {
        let warning = json!({ "kind": "fan-stalled", "count": 3, "message": "The fan stalled" });
        table["facts"]["newer_warnings"] = json!([warning]);
    });

    let summary = folder.summary("file");

    assert_eq!(summary["gpus"], whole["gpus"]);
    assert!(!has_warning(&summary, "malformed"));

    let warnings = summary["sources"][0]["warnings"].as_array().unwrap();
    let newer = warnings
        .iter()
        .find(|warning| warning["kind"] == "newer-release");
    let causes = &newer.unwrap()["causes"];
    let kept = json!({ "count": 3, "message": "The fan stalled" });
    assert_eq!(causes[0], kept);

    let advice = causes[1]["message"].as_str().unwrap();
    assert!(advice.contains("Install a newer gpulanes"), "{advice}");
}

#[test]
fn tracks_and_events_of_a_later_release_open_as_ranges() {
    let folder = Folder::new();
    folder.write("file", VERSION_1);

    edit_tables(&folder.path("file"), |table| {
        for stored_type in table["types"].as_array_mut().unwrap() {
            stored_type["kind"] = json!("Fault");
        }
        for track in table["tracks"].as_array_mut().unwrap() {
            track["key"]["kind"] = json!({ "Faults": track["key"]["kind"] });
        }
    });

    assert!(folder.summary("file").to_string().contains("newer-release"));
    assert_has(&folder.figure_texts("file"), &["Both ranks start here"]);
}
