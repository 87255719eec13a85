//! Reading `.gpulanes` files: old, new, damaged and cut off.

use std::path::Path;

use serde_json::{Value, json};

use crate::fixtures::*;

/// Saved by the first release that could, from invented data. It must open like this for good, so never remake it.
pub const VERSION_1: &[u8] = include_bytes!("../compatibility/version-1.gpulanes");
/// As the recorder leaves a file when it is killed.
pub const VERSION_1_KILLED: &[u8] = include_bytes!("../compatibility/version-1-killed.gpulanes");

/// Each chunk's unpacked body, read as docs/file-format.md says and not with the program's code.
pub fn bodies(path: &Path) -> Vec<Vec<u8>> {
    let database = rusqlite::Connection::open(path).unwrap();
    let mut query = database
        .prepare("SELECT data FROM chunks WHERE sequence >= 0 ORDER BY sequence")
        .unwrap();
    let parse = |data: rusqlite::Result<Vec<u8>>| {
        let data = data.unwrap();
        assert_eq!(
            (&data[..4], &data[4..8]),
            (&b"GLCK"[..], &crc32fast::hash(&data[8..]).to_le_bytes()[..])
        );
        zstd::decode_all(&data[21..]).unwrap()
    };
    query
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(parse)
        .collect()
}

/// Each chunk's JSON.
pub fn tables(path: &Path) -> Vec<Value> {
    let parse = |body: Vec<u8>| {
        let digits = body.iter().position(|&byte| byte < 0x80).unwrap() + 1;
        let length = body[..digits]
            .iter()
            .rev()
            .fold(0, |length, &byte| length << 7 | usize::from(byte & 0x7f));
        serde_json::from_slice(&body[digits..digits + length]).unwrap()
    };
    bodies(path).into_iter().map(parse).collect()
}

/// Later releases may add keys.
#[track_caller]
fn assert_contains(actual: &Value, expected: &Value, path: &str) {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            // Messages may be reworded, and rules for findings added.
            for (key, value) in expected
                .iter()
                .filter(|(key, _)| !["message", "findings"].contains(&key.as_str()))
            {
                assert_contains(&actual[key], value, &format!("{path}.{key}"));
            }
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => actual
            .iter()
            .zip(expected)
            .for_each(|(actual, expected)| assert_contains(actual, expected, path)),
        _ => assert_eq!(actual, expected, "{path}"),
    }
}

#[test]
fn version_1_files_open_whole() {
    let folder = Folder::new();
    folder
        .write("saved", VERSION_1)
        .write("killed", VERSION_1_KILLED)
        .write("packed/saved", gzip(VERSION_1));
    for (name, expected) in [
        ("saved", include_str!("../compatibility/version-1.json")),
        (
            "killed",
            include_str!("../compatibility/version-1-killed.json"),
        ),
    ] {
        assert_contains(
            &folder.summary(name),
            &serde_json::from_str(expected).unwrap(),
            name,
        );
    }
    assert_eq!(
        folder.summary("packed")["gpus"],
        folder.summary("saved")["gpus"]
    );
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
fn a_newer_version_is_refused_clearly() {
    let mut newer = VERSION_1.to_vec();
    newer[63] = 200;
    let complaint = Folder::new()
        .write("new", newer)
        .complaint("summary new", 1);
    assert!(
        complaint.contains("new: is in format version 200"),
        "{complaint}"
    );
    assert!(
        complaint.contains("Install a newer gpulanes"),
        "{complaint}"
    );
}

#[test]
fn a_file_cut_anywhere_gives_its_whole_chunks_with_a_warning() {
    let (folder, mut most_samples, mut opened_count) = (Folder::new(), 0, 0);
    for length in (0..=VERSION_1_KILLED.len()).step_by(512) {
        folder.write("cut", &VERSION_1_KILLED[..length]);
        let Ok(summary) = open(&folder.path("cut")) else {
            assert_eq!(most_samples, 0, "a shorter cut than {length} opened");
            continue;
        };
        let samples: u64 = summary
            .gpus
            .iter()
            .flat_map(|gpu| &gpu.counters)
            .map(|counter| counter.samples)
            .sum();
        assert!(samples >= most_samples);
        assert!(
            summary.sources[0]
                .warnings
                .iter()
                .any(|warning| warning.kind == "truncated")
        );
        (most_samples, opened_count) = (samples, opened_count + 1);
    }
    assert!(opened_count > 5);
    assert!(most_samples > 0);
}

#[test]
fn a_damaged_page_loses_at_most_its_own_chunks_and_says_so() {
    let folder = Folder::new();
    let whole = folder.write("whole", VERSION_1_KILLED).summary("whole");
    let mut losses = 0;
    for page in 0..VERSION_1_KILLED.len() / 4_096 - 1 {
        let mut bytes = VERSION_1_KILLED.to_vec();
        bytes[(page * 4_096).max(100)..(page + 1) * 4_096].fill(0xa5);
        let summary = folder.write("damaged", bytes).summary("damaged");
        let is_warned = column(&summary["sources"][0]["warnings"], "kind")
            .as_array()
            .unwrap()
            .contains(&json!("malformed"));
        assert_eq!(is_warned, summary["gpus"] != whole["gpus"], "page {page}");
        losses += usize::from(is_warned);
    }
    assert!(losses > 0);
}

/// Rewrites each chunk's JSON, as docs/file-format.md describes it, and leaves its columns.
fn edit_tables(path: &Path, edit: impl Fn(&mut Value)) {
    let database = rusqlite::Connection::open(path).unwrap();

    for (sequence, (body, mut table)) in (0_i64..).zip(bodies(path).iter().zip(tables(path))) {
        let digits = body.iter().position(|&byte| byte < 0x80).unwrap() + 1;
        let mut values = serde_json::Deserializer::from_slice(&body[digits..]).into_iter::<Value>();
        values.next();
        let columns = &body[digits + values.byte_offset()..];

        edit(&mut table);
        let json = table.to_string().into_bytes();
        let length = [0, 7, 14].map(|shift| (json.len() >> shift) as u8 | 0x80);
        let body = [&length[..], &[0], &json, columns].concat();

        let query = "SELECT data FROM chunks WHERE sequence = ?";
        let mut data: Vec<u8> = database
            .query_row(query, [sequence], |row| row.get(0))
            .unwrap();
        data.truncate(21);
        data[16..20].copy_from_slice(&(body.len() as u32).to_le_bytes());
        data.extend(zstd::bulk::compress(&body, 1).unwrap());
        let checksum = crc32fast::hash(&data[8..]);
        data[4..8].copy_from_slice(&checksum.to_le_bytes());

        let update = "UPDATE chunks SET data = ? WHERE sequence = ?";
        database.execute(update, (data, sequence)).unwrap();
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

    let warnings = summary["sources"][0]["warnings"].as_array().unwrap();
    let newer = warnings
        .iter()
        .find(|warning| warning["kind"] == "newer-release");
    let causes = &newer.unwrap()["causes"];
    assert_eq!(
        causes[0],
        json!({ "count": 3, "message": "The fan stalled" })
    );
    assert!(
        causes[1]["message"]
            .as_str()
            .unwrap()
            .contains("Install a newer gpulanes")
    );
    assert!(
        warnings
            .iter()
            .all(|warning| warning["kind"] != "malformed")
    );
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
