//! The Export dialog's web pages, and pages that are opened in the window.

use std::fs;

use egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::kittest::{NodeT, Queryable};

use crate::fixtures::page::*;
use crate::fixtures::window::Window;
use crate::fixtures::*;

fn window_with_viewer(folder: &Folder, files: &[&str]) -> Window {
    let mut window = Window::open(folder, files);
    window.0.state_mut().as_mut().unwrap().use_viewer(VIEWER);
    window
}

/// Finishes the open dialog, and gives a new folder that has only the page, as `sent.html`.
fn write_and_send(window: &mut Window) -> Folder {
    let elsewhere = Folder::new();
    let path = elsewhere.path("sent.html");

    window.click("File to export to");
    window.press(Modifiers::COMMAND, Key::A);
    window.send(Event::Text(path.to_string_lossy().into()));
    window.click("Write the file").wait_for("Exported to");
    elsewhere
}

#[test]
fn a_page_brings_its_notes_and_view_along() {
    const NOTE: &str = "the </script> part";
    let mut window = window_with_viewer(&folder_with_viewer(), &["pair"]);

    let from = window.point("Sharing lane", 2.0);
    let to = window.point("Sharing lane", 3.5);
    window.drag(PointerButton::Primary, from, to);
    window
        .press(Modifiers::SHIFT, Key::M)
        .enter(NOTE)
        .key(Key::F);

    window.press(Modifiers::COMMAND, Key::E);
    assert!(!window.shows("The whole lesson"));
    window.click("As Web page").click("Everything");
    let elsewhere = write_and_send(&mut window);

    let reopened = Window::open(&elsewhere, &["sent.html"]);
    assert_eq!(reopened.view(), window.view());
    assert!(reopened.shows("Selection, 1.50 s"));
    assert_has(&elsewhere.figure_texts("sent.html"), &[NOTE]);
}

#[test]
fn the_dialog_says_at_once_whether_there_is_a_viewer() {
    let (_folder, mut window) = Window::with_pair();
    let has_variable = std::env::var_os("GPULANES_VIEWER").is_some_and(|path| !path.is_empty());

    window
        .press(Modifiers::COMMAND, Key::E)
        .click("As Web page");

    let is_missing = !is_viewer_embedded() && !has_variable;
    assert_eq!(window.shows("This build has no viewer"), is_missing);

    let button = window.0.get_by_label("Write the file");
    assert_eq!(button.accesskit_node().is_disabled(), is_missing);
}

#[test]
fn a_teachers_lesson_runs_from_its_page_with_none_of_its_files() {
    let folder = folder_with_lesson();
    let mut window = window_with_viewer(&folder, &["lesson.toml"]);
    window.press(Modifiers::COMMAND, Key::E);
    let elsewhere = write_and_send(&mut window);
    drop(folder);

    let mut class = Window::open(&elsewhere, &["sent.html"]);
    assert!(class.shows("Step 1 of 3"));
    assert!(class.shows("Process mine"));

    class.key(Key::ArrowRight);
    assert_eq!(class.view(), 2 * SECOND..3 * SECOND);
    assert!(class.shows("Process serve"));
    assert!(!class.shows("no such lane"));

    class.key(Key::ArrowRight);
    assert!(class.shows("Simulated GPU 0 MIG 1"));
}

#[test]
fn in_a_bundled_lesson_either_the_lesson_or_the_steps_trace_is_exported() {
    let mut window = window_with_viewer(&Folder::new(), &[]);
    window.click("First lesson");

    window.press(Modifiers::COMMAND, Key::E);
    let with_lesson = write_and_send(&mut window);
    assert!(Window::open(&with_lesson, &["sent.html"]).shows("Step 1 of"));

    window
        .press(Modifiers::COMMAND, Key::E)
        .click("The trace of this step");
    let with_trace = write_and_send(&mut window);
    assert_eq!(
        with_trace.summary("sent.html")["sources"][0]["format"],
        "simulation"
    );
}

#[test]
fn a_scenarios_page_opens_in_the_playground() {
    let folder = folder_with_lesson();
    folder.stdout("export own.toml -o own.html");
    fs::remove_file(folder.path("own.toml")).unwrap();

    assert!(Window::open(&folder, &["own.html"]).shows("Share of mine"));
}
