//! Exporting traces and lessons as web pages, and opening those again.

use std::fs;
use std::io::{Cursor, Read};

use proptest::prelude::*;
use serde_json::Value;

use crate::export::totals;
use crate::fixtures::page::*;
use crate::fixtures::*;
use crate::smi::LOG;

fn exported_page(folder: &Folder, arguments: &str) -> String {
    folder.stdout(&format!("export {arguments} -o page.html --force"));
    text_of(folder, "page.html")
}

fn summary_without_paths(folder: &Folder, name: &str) -> Value {
    without_paths(folder.summary(name))
}

#[test]
fn a_page_opens_as_the_gpulanes_file_of_the_same_export() {
    let folder = folder_with_viewer();
    folder.write("smi", LOG);

    for options in ["", "--from 2s --to 3s", "--anonymize"] {
        for name in ["out.gpulanes", "out.html", "out.HTM"] {
            folder.stdout(&format!("export pair smi {options} --force -o {name}"));
        }
        folder.write("inside", contents_of(&text_of(&folder, "out.html")));

        let expected = summary_without_paths(&folder, "out.gpulanes");
        for name in ["out.html", "out.HTM", "inside"] {
            assert_eq!(
                summary_without_paths(&folder, name),
                expected,
                "{name} {options}"
            );
        }
    }
}

#[test]
fn no_text_of_a_trace_or_its_name_reaches_the_markup() {
    const HOSTILE: &str = "</script><script>alert(1)</script><!--";
    let folder = folder_with_viewer();
    folder
        .nsys("a&b")
        .process(5, HOSTILE)
        .kernel(5, 7, HOSTILE, 10, 20);

    let page = exported_page(&folder, "a&b");

    assert!(contents_of(&page).starts_with(b"SQLite format 3"));
    assert_eq!(
        folder.query("SELECT name FROM kernels", "page.html"),
        [HOSTILE]
    );
}

#[test]
fn a_page_that_serves_as_the_viewer_passes_on_nothing_of_its_own() {
    let folder = folder_with_viewer();
    folder.nsys("other").kernel(9, 3, "k", 0, 5);
    let expected = exported_page(&folder, "other");

    folder.write(VIEWER_FILE, exported_page(&folder, "pair"));

    assert_eq!(exported_page(&folder, "other"), expected);
}

#[test]
fn a_wrong_viewer_is_refused_before_anything_is_loaded() {
    let folder = Folder::new();
    let export = "export missing -o out.html";

    let complaint = folder.complaint(export, 1);
    assert!(
        complaint.contains("viewer.html, which cannot be read"),
        "{complaint}"
    );

    let without_element = VIEWER.replace("gpulanes-contents", "other");
    let cut_off = &VIEWER[..VIEWER.find("document.title").unwrap()];
    for wrong in ["", "<!DOCTYPE html><p>Hello", &without_element, cut_off] {
        let complaint = folder.write(VIEWER_FILE, wrong).complaint(export, 1);

        assert!(
            complaint.contains("is not the gpulanes viewer"),
            "{complaint}"
        );
        assert!(!complaint.contains("missing"), "{complaint}");
    }
}

#[test]
fn without_the_variable_the_viewer_is_the_embedded_one_or_the_error_says_how_to_get_one() {
    let folder = folder_with_viewer();

    let output = program()
        .args(["export", "pair", "-o", "out.html"])
        .current_dir(folder.path(""))
        .env_remove("GPULANES_VIEWER")
        .output()
        .unwrap();

    if is_viewer_embedded() {
        assert_eq!(
            totals(&folder.summary("out.html")),
            totals(&folder.summary("pair"))
        );
    } else {
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(
            complaint.contains("this build has no viewer"),
            "{complaint}"
        );
        assert!(complaint.contains("scripts/build-web.sh"), "{complaint}");
        assert!(!folder.path("out.html").exists());
    }
}

#[test]
fn a_page_replaces_no_file_unasked_and_never_an_input() {
    let folder = folder_with_lesson();
    let page = exported_page(&folder, "pair");
    folder.stdout("export lesson.toml -o lesson.html");
    folder.write(
        "shows-page.toml",
        LESSON.replace("traces/real", "page.html"),
    );

    assert!(
        folder
            .complaint("export pair -o page.html", 1)
            .contains("use --force")
    );
    for arguments in [
        "page.html -o page.html",
        "shows-page.toml -o page.html",
        "lesson.html -o lesson.html",
    ] {
        let complaint = folder.complaint(&format!("export --force {arguments}"), 1);
        assert!(complaint.contains("is one of the inputs"), "{complaint}");
    }
    assert_eq!(text_of(&folder, "page.html"), page);
}

fn rewrapped(page: &str, line_break: &str) -> String {
    let base64 = base64_in(page);

    let mut wrapped = line_break.to_owned();
    for line in base64.as_bytes().chunks(77) {
        wrapped += str::from_utf8(line).unwrap();
        wrapped += line_break;
    }
    page.replace(base64, &wrapped)
}

fn in_tar(page: &str) -> Vec<u8> {
    let mut header = tar::Header::new_ustar();
    header.set_size(page.len() as u64);

    let mut archive = tar::Builder::new(Vec::new());
    archive
        .append_data(&mut header, "run.html", page.as_bytes())
        .unwrap();
    archive.into_inner().unwrap()
}

#[test]
fn a_page_opens_however_it_was_packed_or_saved_again() {
    let folder = folder_with_viewer();
    let page = exported_page(&folder, "pair");
    let expected = summary_without_paths(&folder, "page.html");

    let element_alone = format!(
        "{GENERATOR_TAG}{CONTENTS_START}{}</script>",
        base64_in(&page)
    );
    let utf_16 = format!("\u{feff}{page}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms: [(&str, Vec<u8>); 7] = [
        ("gzip", gzip(&page)),
        ("tar", in_tar(&page)),
        ("crlf", rewrapped(&page, "\n").replace('\n', "\r\n").into()),
        ("mailed", rewrapped(&page, "!\r\n ").into()),
        ("utf-16", utf_16),
        (
            "saved",
            format!("<!-- saved from url=(0014)about:internet -->\n{page}").into(),
        ),
        ("element", element_alone.into()),
    ];

    for (name, bytes) in forms {
        folder.write(name, bytes);
        assert_eq!(summary_without_paths(&folder, name), expected, "{name}");
    }
}

#[test]
fn the_empty_viewer_is_named_and_in_a_folder_skipped() {
    let folder = folder_with_viewer();
    let page = exported_page(&folder, "pair");
    folder
        .write("sent/gpulanes.html", VIEWER)
        .write("sent/run.html", page);

    let complaint = folder.complaint("summary sent/gpulanes.html", 1);
    assert!(
        complaint.contains("is the gpulanes viewer, with no trace inside"),
        "{complaint}"
    );

    assert!(folder.complaint("summary sent", 0).starts_with("skipped"));
    assert_eq!(
        totals(&folder.summary("sent")),
        totals(&folder.summary("pair"))
    );
}

/// A page of two sources. Their chunks are too large to share a page of the database.
fn page_of_two_sources(folder: &Folder) -> String {
    for (file, pid) in [("first", 1), ("second", 2)] {
        let trace = folder.nsys(file);
        for index in 0..600_i64 {
            let noise = (index * 7_919 + pid)
                .pow(2)
                .wrapping_mul(6_364_136_223_846_793_005);
            trace.kernel(pid, 7, &format!("k{noise:x}"), 10 * index, 10 * index + 5);
        }
    }
    exported_page(folder, "first second")
}

#[test]
fn a_page_that_is_cut_short_gives_what_is_left_and_says_so() {
    let folder = folder_with_viewer();
    let page = page_of_two_sources(&folder);
    let start = page.find(base64_in(&page)).unwrap();
    let length = base64_in(&page).len();

    folder.write("late", &page[..start + length * 9 / 10]);
    let summary = folder.summary("late");
    assert_eq!(summary["gpus"][0]["kernel_count"], 600);
    assert!(
        warnings(&summary, 0).contains(&("truncated", 1)),
        "{summary}"
    );

    for end in [start - 9, start, start + 50, start + 6_000] {
        let complaint = folder
            .write("early", &page[..end])
            .complaint("summary early", 1);
        assert!(
            complaint.contains("what the page holds is cut off"),
            "{complaint}"
        );
    }
}

#[test]
fn a_damaged_page_never_passes_for_a_whole_one_with_less_in_it() {
    let folder = folder_with_viewer();
    let page = page_of_two_sources(&folder).into_bytes();

    proptest!(seeded(60), |(place in 0..page.len(), byte: u8, damage in 0..3)| {
        let mut damaged = page.clone();
        match damage {
            0 => damaged.truncate(place),
            1 => damaged[place] = byte,
            _ => damaged.insert(place, byte),
        }
        folder.write("damaged", damaged);

        if let Ok(summary) = open(&folder.path("damaged")) {
            let summary = serde_json::to_value(summary).unwrap();
            let counts = column(&summary["gpus"], "kernel_count");
            let kernel_count: u64 = counts.as_array().unwrap().iter().filter_map(Value::as_u64).sum();

            let kinds = warnings(&summary, 0);
            let is_marked = kinds.iter().any(|(kind, _)| ["truncated", "malformed"].contains(kind));
            prop_assert!(kernel_count == 1_200 || is_marked, "{kernel_count}, {kinds:?}");
        }
    });
}

// Lessons and scenarios.

/// The files in a lesson's page, by name.
fn members_of(page: &str) -> Vec<(String, Vec<u8>)> {
    let mut zip = zip::ZipArchive::new(Cursor::new(contents_of(page))).unwrap();

    let mut members = Vec::new();
    for index in 0..zip.len() {
        let mut member = zip.by_index(index).unwrap();
        let mut bytes = Vec::new();
        member.read_to_end(&mut bytes).unwrap();
        members.push((String::from_utf8_lossy(member.name_raw()).into(), bytes));
    }
    members
}

fn has_secret(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(bytes).contains(SECRET)
}

#[test]
fn a_lessons_page_holds_its_texts_and_what_was_read_of_its_traces() {
    let folder = folder_with_lesson();
    assert!(has_secret(&fs::read(folder.path("traces/real")).unwrap()));

    let page = exported_page(&folder, "lesson.toml");

    let members = members_of(&page);
    let names: Vec<&str> = members.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(
        names,
        [
            "material.toml",
            "scenarios/own.toml",
            "traces/traces/real.gpulanes"
        ]
    );
    assert_eq!(members[0].1, LESSON.as_bytes());
    assert!(!has_secret(&contents_of(&page)));

    folder.write("carried", &members[2].1);
    assert_eq!(
        summary_without_paths(&folder, "carried"),
        summary_without_paths(&folder, "traces/real")
    );
}

#[test]
fn a_lessons_page_is_exported_again_far_from_its_files_and_anonymous() {
    let page = exported_page(&folder_with_lesson(), "lesson.toml");
    let elsewhere = folder_with_viewer();
    elsewhere.write("sent.gz", gzip(page));

    let note = elsewhere.complaint("export sent.gz --anonymize -o again.html", 0);

    assert!(note.contains("the TOML is sent as written"), "{note}");
    let members = members_of(&text_of(&elsewhere, "again.html"));
    assert_eq!(members[0].1, LESSON.as_bytes());

    let carried = elsewhere.write("carried", &members[2].1).summary("carried");
    assert_eq!(carried["sources"][0]["path"], "carried/source-1");
    assert_eq!(totals(&carried), totals(&elsewhere.summary("pair")));
}

#[test]
fn a_lesson_that_would_fail_in_class_is_not_exported() {
    let folder = folder_with_lesson();
    let page = exported_page(&folder, "lesson.toml");
    folder.write("cut", &page[..page.len() / 2]);
    folder.write("gone.toml", LESSON.replace("traces/real", "gone"));
    folder.write("junk.toml", LESSON.replace("traces/real", "junk"));
    folder.write("junk", "Hello");

    for (arguments, status, cause) in [
        ("gone.toml", 1, "gone.toml: line 6: \"gone\" is neither"),
        ("junk.toml", 1, "junk: is not in a known format"),
        (
            "cut",
            1,
            "cut: is damaged: the lesson or scenario in it is cut off",
        ),
        ("lesson.toml --to 1s", 2, "is exported as it is"),
    ] {
        let complaint = folder.complaint(&format!("export {arguments} -o out.html"), status);

        assert!(complaint.contains(cause), "{complaint}");
        assert!(!folder.path("out.html").exists());
    }

    let complaint = folder.complaint("summary page.html", 1);
    assert!(complaint.contains("is a page with a lesson"), "{complaint}");
}
