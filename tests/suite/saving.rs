//! Saving from the window, and opening the result.

use std::fs;
use std::path::PathBuf;

use egui::{Key, Modifiers, PointerButton};
use gpulanes::summary::Summary;
use serde_json::json;

use crate::fixtures::window::Window;
use crate::fixtures::*;
use crate::record::Machine;
use crate::smi;
use crate::stored::VERSION_1;

const NOTE: &str = "the <slow> part";
const PINNED_LANE: &str = "· Stream 7 lane";
const DECLARED_CLOCK: &str = "declared as UTC+00:30, then moved by hand";

fn declare_zone_offset_and_membership(window: &mut Window) {
    window.key(Key::Num4);
    window.click("Time zone of smi").enter("+00:30");

    window.click("Offset of smi");
    window.press(Modifiers::COMMAND, Key::A).enter("-30m");

    window.click("MPS membership of").click("Not an MPS client");
}

/// Selects 1.5 s, writes a note on that range, and zooms to it.
fn select_and_note_a_range(window: &mut Window) {
    window.key(Key::Home).key(Key::Num1);

    let start_seconds = window.view().start as f64 / 1e9;
    let from = window.point("Time busy lane", start_seconds + 1.0);
    let to = window.point("Time busy lane", start_seconds + 2.5);
    window.drag(PointerButton::Primary, from, to);

    window.press(Modifiers::SHIFT, Key::M).enter(NOTE);
    window.key(Key::F);
}

fn pin_first_stream(window: &mut Window) {
    let label = window.rect("Stream 7 lane").center();
    window.drag(PointerButton::Secondary, label, label);
    window.click("Pin to the top");
}

#[test]
fn alignment_declarations_pins_notes_and_the_view_come_back() {
    Machine::new().run_test_inside(|folder| {
        folder
            .nsys("pair")
            .overlapping_pair()
            .range(101, "outer", 0, 3 * SECOND)
            .copy(102, 5, 9);
        folder.write("smi", smi::LOG);
        let mut window = Window::open(folder, &["pair", "smi"]);
        declare_zone_offset_and_membership(&mut window);
        select_and_note_a_range(&mut window);
        pin_first_stream(&mut window);
        let view = window.view();
        let pinned_size = window.rect(PINNED_LANE).size();

        window.press(Modifiers::COMMAND, Key::W);
        assert!(window.shows("Some notes are not saved"));

        window.click("Cancel");
        window.save_as(&folder.path("kept")).wait_for("Saved to");
        window.press(Modifiers::COMMAND, Key::W);
        assert!(window.shows("Open files…"));

        let mut reopened = Window::open(folder, &["kept.gpulanes"]);
        let pinned = reopened.rect(PINNED_LANE);
        assert_eq!(reopened.view(), view);
        assert_eq!(pinned.top(), reopened.rect("Notes lane").bottom());
        assert_eq!(pinned.size(), pinned_size);
        assert!(reopened.shows("Selection, 1.50 s"));
        assert!(reopened.shows("declared not to be an MPS client"));

        reopened.key(Key::Num4);
        assert!(reopened.shows(DECLARED_CLOCK));

        reopened.key(Key::Num5);
        assert!(reopened.shows(NOTE));

        let summary = folder.summary("kept.gpulanes");
        assert_eq!(sharing(&summary), ("time-sliced", "declared"));
        assert_has(&folder.figure_texts("kept.gpulanes"), &[NOTE]);

        // Beside another file its sources get other numbers.
        folder.nsys("first").kernel(9, 3, "k", 0, 5);
        let mut beside_another = Window::open(folder, &["first", "kept.gpulanes"]);
        beside_another.key(Key::Num4);
        assert!(beside_another.shows(DECLARED_CLOCK));
    });
}

#[test]
fn no_file_is_replaced_unasked_and_no_file_of_another_kind_at_all() {
    Machine::new().run_test_inside(|folder| {
        // Despite its ending, this trace is an export of Nsight Systems.
        folder.nsys("trace.gpulanes").overlapping_pair();
        folder.write("old.gpulanes", VERSION_1);
        let trace = folder.path("trace.gpulanes");
        let trace_before = fs::read(&trace).unwrap();
        let mut window = Window::open(folder, &["trace.gpulanes"]);

        window.save_as(&trace).click("Replace it");
        window.wait_for("a file of another kind");
        assert_eq!(fs::read(&trace).unwrap(), trace_before);

        window.save_as(&folder.path("old"));
        assert!(window.shows("That file exists."));
        assert_eq!(fs::read(folder.path("old.gpulanes")).unwrap(), VERSION_1);

        window.click("Replace it").wait_for("Saved to");
        let replaced = without_paths(folder.summary("old.gpulanes"));
        let original = without_paths(folder.summary("trace.gpulanes"));
        assert_eq!(replaced, original);

        window.save_as(&folder.path("missing/f"));
        window.wait_for("cannot be written");
    });
}

/// What opens of the entries in the corpus's folders, each with its summary.
fn readable_files_of_corpus() -> Vec<(PathBuf, Summary)> {
    let corpus = std::env::var_os("GPULANES_CORPUS").unwrap();
    let entries = walkdir::WalkDir::new(corpus)
        .min_depth(2)
        .max_depth(2)
        .sort_by_file_name();

    let mut readable = Vec::new();
    for entry in entries.into_iter().flatten() {
        if let Ok(summary) = open(entry.path()) {
            readable.push((entry.into_path(), summary));
        }
    }
    readable
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn every_trace_and_log_of_the_corpus_says_the_same_after_saving() {
    Machine::new().run_test_inside(|folder| {
        let readable = readable_files_of_corpus();
        assert!(readable.len() >= 30, "{}", readable.len());

        for (number, (path, summary)) in readable.into_iter().enumerate() {
            let saved = folder.path(&format!("{number}.gpulanes"));
            let mut window = Window::open(folder, &[path.to_str().unwrap()]);
            window.save_as(&saved).wait_for("Saved to");
            drop(window);

            let before = without_paths(json!(summary));
            let after = without_paths(json!(open(&saved).unwrap()));
            assert_eq!(before, after, "{}", path.display());
        }
    });
}
