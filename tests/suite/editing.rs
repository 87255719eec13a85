//! Undoing, saving and closing, and the keys that every part of the window shares.

use egui::{Event, Key, Modifiers, PointerButton, ViewportCommand, vec2};

use crate::fixtures::window::Window;
use crate::fixtures::*;

const REDO: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

fn undo(window: &mut Window) {
    window.press(Modifiers::COMMAND, Key::Z);
}

fn add_note(window: &mut Window, text: &str) {
    window.press(Modifiers::SHIFT, Key::M).enter(text);
}

#[test]
fn notes_and_lanes_are_undone_and_redone_in_order() {
    let (_folder, mut window) = Window::with_pair();
    window.key(Key::Num5);
    add_note(&mut window, "the dip");
    window.lane_menu("Time busy lane", "Hide");
    assert!(!window.shows("Time busy lane"));

    undo(&mut window);
    assert!(window.shows("Time busy lane"));
    assert!(window.shows("the dip"));

    undo(&mut window);
    assert!(!window.shows("the dip"));

    window.press(REDO, Key::Z).press(Modifiers::COMMAND, Key::Y);
    assert!(window.shows("the dip"));
    assert!(!window.shows("Time busy lane"));
}

#[test]
fn the_menu_says_what_is_undone_and_a_new_edit_ends_the_redoing() {
    let (_folder, mut window) = Window::with_pair();
    add_note(&mut window, "first");
    undo(&mut window);

    window.click("Edit");
    assert!(window.shows("Redo adding the note"));

    window.key(Key::Escape).key(Key::C).click("Edit");
    assert!(window.shows("Undo collapsing"));
    assert!(!window.shows("Redo adding the note"));
}

#[test]
fn a_declaration_is_undone() {
    let folder = Folder::new();
    folder.nsys("one").overlapping_pair();
    folder.write("other", include_bytes!("../../sample-traces/mig.gpulanes"));
    let mut window = Window::open(&folder, &["one", "other"]);

    window.key(Key::Num7).key(Key::Enter);
    assert!(!window.shows("The open files are on one clock"));

    undo(&mut window);
    assert!(window.shows("The open files are on one clock"));
}

#[test]
fn a_whole_drag_in_the_playground_is_one_edit() {
    let mut window = Window::open(&Folder::new(), &[]);
    window.click("Playground");

    let start = window.rect("Share of serve.py").left_center();
    let [from, to] = [40.0, 300.0].map(|x| start + vec2(x, 0.0));
    window.drag(PointerButton::Primary, from, to);
    assert!(window.shows("caps total 170"));

    undo(&mut window);
    assert!(!window.shows("caps total"));

    window.press(REDO, Key::Z);
    assert!(window.shows("caps total 170"));
}

#[test]
fn undo_in_a_text_field_leaves_the_notes_alone() {
    let (_folder, mut window) = Window::with_pair();
    window.key(Key::Num5);
    add_note(&mut window, "the dip");

    window.press(Modifiers::COMMAND, Key::F);
    undo(&mut window);

    assert!(window.shows("the dip"));
}

#[test]
fn escape_closes_a_menu_and_does_nothing_else() {
    let (_folder, mut window) = Window::with_pair();
    window.key(Key::V).click("File");
    assert!(window.shows("Close all"));

    window.key(Key::Escape);

    assert!(!window.shows("Close all"));
    assert!(window.shows("Selection, "));
}

/// Has unsaved notes, tries to close them, and presses the highlighted Save as.
fn asked_where_to_save() -> (Folder, Window) {
    let (folder, mut window) = Window::with_pair();
    add_note(&mut window, "the dip");

    window.press(Modifiers::COMMAND, Key::W).key(Key::Enter);
    window.wait_for("Save everything in one file");
    (folder, window)
}

#[test]
fn saving_finishes_the_close_that_asked_for_it() {
    let (folder, mut window) = asked_where_to_save();
    let path = folder.path("kept.gpulanes");

    window.press(Modifiers::COMMAND, Key::A);
    window.enter(path.to_str().unwrap());

    assert!(path.is_file());
    assert!(!window.app().shows_trace());
}

#[test]
fn a_cancelled_save_cancels_the_close_for_good() {
    let (folder, mut window) = asked_where_to_save();

    window.key(Key::Escape);
    window.save_as(&folder.path("later.gpulanes"));

    assert!(window.shows("Saved to"));
    assert!(window.app().shows_trace());
}

#[test]
fn saving_renames_the_window() {
    let (folder, mut window) = Window::with_pair();
    window
        .press(Modifiers::COMMAND, Key::S)
        .wait_for("Save everything in one file");
    window.press(Modifiers::COMMAND, Key::A);
    window.send(Event::Text(folder.path("kept").to_str().unwrap().into()));

    window.0.key_down(Key::Enter);
    let renaming = ViewportCommand::Title("kept.gpulanes – gpulanes".into());
    wait_until("the new title", || {
        window.0.step();
        let mut outputs = window.0.output().viewport_output.values();
        outputs.any(|output| output.commands.contains(&renaming))
    });

    assert!(folder.path("kept.gpulanes").is_file());
}

#[test]
fn a_tab_starts_at_its_top_for_another_file() {
    let folder = Folder::new();
    for name in ["one", "other"] {
        folder.write(name, include_bytes!("../../sample-traces/mig.gpulanes"));
    }
    let mut window = Window::open(&folder, &["other"]);
    let open = |window: &mut Window, name: &str| {
        window
            .press(Modifiers::COMMAND, Key::W)
            .press(Modifiers::COMMAND, Key::L);
        window
            .enter(folder.path(name).to_str().unwrap())
            .key(Key::Num1);
    };
    open(&mut window, "one");
    let at_first = window.rect("Summed");

    window.scroll_at(at_first.center(), 60.0);
    assert!(window.rect("Summed").top() < at_first.top());

    open(&mut window, "other");
    assert_eq!(window.rect("Summed"), at_first);
}

#[test]
fn a_tab_starts_at_its_top_in_a_new_session() {
    let folder = Folder::new();
    folder.write("run", include_bytes!("../../sample-traces/mig.gpulanes"));
    let mut window = Window::open(&folder, &["run"]);
    let at_first = window.key(Key::Num1).rect("Summed");
    window.scroll_at(at_first.center(), 60.0);

    // The next frame makes a new app, with what egui remembers.
    *window.0.state_mut() = None;
    window.settle().key(Key::Num1);

    assert_eq!(window.rect("Summed"), at_first);
}

#[test]
fn events_lists_what_the_search_counts() {
    let folder = Folder::new();
    folder.write("run", include_bytes!("../../sample-traces/mig.gpulanes"));
    let mut window = Window::open(&folder, &["run"]);
    window.key(Key::Num3).press(Modifiers::COMMAND, Key::F);

    // Only calls on the CPU have this name, and the tab starts with GPU work only.
    window.send(Event::Text("cudaLaunchKernel".into()));
    assert!(window.shows("Sort by Name"));
    assert!(!window.shows("The selection holds"));

    window.select_range(0..1_000_000);
    assert!(window.shows("The selection holds"));

    window.click("List every match");
    assert!(!window.shows("The selection holds"));
}

#[test]
fn a_match_that_is_a_range_is_listed_with_the_others() {
    let folder = Folder::new();
    folder.write("run", include_bytes!("../../sample-traces/mig.gpulanes"));
    let mut window = Window::open(&folder, &["run"]);

    window.press(Modifiers::COMMAND, Key::F).enter("forward");
    window.key(Key::Escape).key(Key::Num3);

    assert!(window.shows("Sort by Name"));
    assert!(!window.shows("List every match"));
}
