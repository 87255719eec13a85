//! The arguments of events: read, saved, exported and made anonymous.

use serde_json::json;

use crate::export::{ENDINGS, plain_text};
use crate::fixtures::torch::*;
use crate::fixtures::*;

const ALL_ARGUMENTS: &str = "SELECT key, value FROM arguments ORDER BY key";

fn folder_with_arguments() -> Folder {
    let mut trace = Torch::new();
    trace.operator("aten::mm", 10..50).with(json!({
        "Input Dims": [[2, 3], []], "Input type": ["float", ""], "prompt": "a \"private\" text",
        "env": {"TOKEN": "hush"}, "config": {"environ": {"TOKEN": "hush"}},
    }));
    trace
        .launch(20)
        .all_reduce(60..90)
        .with(json!({"In msg nelems": 4096}));
    trace.written()
}

#[test]
fn arguments_are_kept_whole_in_saved_files_and_in_chrome_json() {
    let folder = folder_with_arguments();
    let expected = [
        "In msg nelems 4096",
        "Input Dims [[2,3],[]]",
        r#"Input type ["float",""]"#,
        r#"prompt a "private" text"#,
    ];
    assert_eq!(folder.query(ALL_ARGUMENTS, "a"), expected);

    for name in ["out.gpulanes", "out.json"] {
        folder.stdout(&format!("export a -o {name}"));
        assert_eq!(folder.query(ALL_ARGUMENTS, name), expected, "{name}");
    }
}

#[test]
fn a_table_has_them_as_json() {
    let folder = folder_with_arguments();

    folder.stdout("export a -o out.csv");

    let rows = sorted_rows(&plain_text(&folder, "out.csv"), "kind arguments");
    assert_has(&rows, &[r#"kernel {"In msg nelems":4096}"#]);
}

#[test]
fn an_environment_among_them_is_in_no_export() {
    let folder = folder_with_arguments();

    for ending in ENDINGS {
        folder.stdout(&format!("export a -o out.{ending}"));
        assert!(
            !plain_text(&folder, &format!("out.{ending}")).contains("hush"),
            "{ending}"
        );
    }
}

#[test]
fn an_anonymous_export_keeps_numbers_and_types_and_no_other_text() {
    let folder = folder_with_arguments();

    folder.stdout("export a --anonymize -o out.gpulanes");

    let rows = folder.query(ALL_ARGUMENTS, "out.gpulanes");
    assert_eq!(
        rows,
        [
            "In msg nelems 4096",
            "Input Dims [[2,3],[]]",
            r#"Input type ["float",""]"#,
            "prompt removed"
        ]
    );
}

#[test]
fn each_of_many_events_keeps_its_own_through_an_extract() {
    let mut trace = Torch::new();
    for index in (1..=20_000).rev() {
        trace
            .kernel("k", index % 2, 10 * index..10 * index + 15)
            .with(json!({"label": format!("at {}", 10 * index)}));
    }
    let folder = trace.written();

    folder.stdout("export a --from 50us --to 150us -o out.gpulanes");

    let sql = "SELECT count(*), sum(a.value = 'at ' || k.start_ns) FROM kernels k JOIN arguments a ON a.event_id = k.id";
    assert_eq!(folder.query(sql, "a"), ["20000 20000"]);
    assert_eq!(folder.query(sql, "out.gpulanes"), ["10001 10001"]);
}
