//! Saving from the window, and opening the result.

use egui::{Key, Modifiers, PointerButton};
use serde_json::Value;

use crate::fixtures::window::Window;
use crate::fixtures::*;
use crate::record::Machine;

/// The sources' paths are all that may differ.
fn without_paths(mut summary: Value) -> Value {
    summary["sources"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|source| source["path"] = Value::Null);
    summary
}

#[test]
fn alignment_declarations_pins_notes_and_the_view_come_back() {
    Machine::new().run_test_inside(|folder| {
        folder
            .nsys("pair")
            .overlapping_pair()
            .range(101, "outer", 0, 3 * SECOND)
            .copy(102, 5, 9);
        folder.write("smi", crate::smi::LOG);
        let mut window = Window::open(folder, &["pair", "smi"]);
        window
            .key(Key::Num4)
            .click("Time zone of smi")
            .enter("+00:30");
        window
            .click("Offset of smi")
            .press(Modifiers::COMMAND, Key::A)
            .enter("-30m");
        window.click("MPS membership of").click("Not an MPS client");
        window.key(Key::Home).key(Key::Num1);
        let [from, to] = [1.0, 2.5]
            .map(|after| window.point("Time busy lane", window.view().start as f64 / 1e9 + after));
        window.drag(PointerButton::Primary, from, to);
        window
            .press(Modifiers::SHIFT, Key::M)
            .enter("the <slow> part")
            .key(Key::F);
        let name = window.rect("Stream 7 lane").center();
        window
            .drag(PointerButton::Secondary, name, name)
            .click("Pin to the top");
        let (view, pinned) = (window.view(), window.rect("· Stream 7 lane"));

        assert!(
            window
                .press(Modifiers::COMMAND, Key::W)
                .shows("Some notes are not saved")
        );
        window
            .click("Cancel")
            .save_as(&folder.path("kept"))
            .wait_for("Saved to");
        assert!(
            window
                .press(Modifiers::COMMAND, Key::W)
                .shows("Open files…")
        );

        let mut window = Window::open(folder, &["kept.gpulanes"]);
        assert_eq!(
            (
                window.view(),
                window.rect("· Stream 7 lane").top() - window.rect("Notes lane").bottom()
            ),
            (view, 0.0)
        );
        assert_eq!(window.rect("· Stream 7 lane").size(), pinned.size());
        assert!(window.shows("Selection, 1.50 s"));
        assert!(window.shows("declared not to be an MPS client"));
        assert!(
            window
                .key(Key::Num4)
                .shows("declared as UTC+00:30, then moved by hand")
        );
        assert!(window.key(Key::Num5).shows("the <slow> part"));
        assert_eq!(
            sharing(&folder.summary("kept.gpulanes")),
            ("time-sliced", "declared")
        );
        assert_has(&folder.figure_texts("kept.gpulanes"), &["the <slow> part"]);

        // Beside another file its sources get other numbers.
        folder.nsys("first").kernel(9, 3, "k", 0, 5);
        assert!(
            Window::open(folder, &["first", "kept.gpulanes"])
                .key(Key::Num4)
                .shows("declared as UTC+00:30, then moved by hand")
        );
    });
}

#[test]
fn no_file_is_replaced_unasked_and_no_file_of_another_kind_at_all() {
    Machine::new().run_test_inside(|folder| {
        folder.nsys("trace.gpulanes").overlapping_pair();
        folder.write("old.gpulanes", crate::stored::VERSION_1);
        let before = std::fs::read(folder.path("trace.gpulanes")).unwrap();
        let mut window = Window::open(folder, &["trace.gpulanes"]);
        window
            .save_as(&folder.path("trace.gpulanes"))
            .click("Replace it")
            .wait_for("a file of another kind");
        assert_eq!(
            std::fs::read(folder.path("trace.gpulanes")).unwrap(),
            before
        );
        assert!(
            window
                .save_as(&folder.path("old"))
                .shows("That file exists.")
        );
        assert_eq!(
            std::fs::read(folder.path("old.gpulanes")).unwrap(),
            crate::stored::VERSION_1
        );
        window.click("Replace it").wait_for("Saved to");
        assert_eq!(
            without_paths(folder.summary("old.gpulanes")),
            without_paths(folder.summary("trace.gpulanes"))
        );
        window
            .save_as(&folder.path("missing/f"))
            .wait_for("cannot be written");
    });
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn every_trace_and_log_of_the_corpus_says_the_same_after_saving() {
    Machine::new().run_test_inside(|folder| {
        let corpus = std::path::PathBuf::from(std::env::var_os("GPULANES_CORPUS").unwrap());
        let entries = walkdir::WalkDir::new(corpus)
            .min_depth(2)
            .max_depth(2)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let readable: Vec<_> = entries
            .filter_map(|entry| Some((open(entry.path()).ok()?, entry.into_path())))
            .collect();
        assert!(readable.len() >= 30, "{}", readable.len());
        for (number, (before, path)) in readable.into_iter().enumerate() {
            let saved = folder.path(&format!("{number}.gpulanes"));
            Window::open(folder, &[path.to_str().unwrap()])
                .save_as(&saved)
                .wait_for("Saved to");
            let [before, after] = [before, open(&saved).unwrap()]
                .map(|summary| without_paths(serde_json::to_value(summary).unwrap()));
            assert_eq!(before, after, "{}", path.display());
        }
    });
}
