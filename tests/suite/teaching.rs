//! Samples, the playground and lessons, in the window.

use egui::{Event, Key, Modifiers, PointerButton, vec2};

use crate::fixtures::window::Window;
use crate::fixtures::*;

#[test]
fn the_playground_follows_its_controls() {
    let mut window = Window::open(&Folder::new(), &[]);

    window.click("Playground");
    assert!(window.shows("101/s (1.34×)"));

    let view_before = window.view();
    let slider_start = window.rect("Share of serve.py").left_center();
    let from = slider_start + vec2(40.0, 0.0);
    let to = slider_start + vec2(300.0, 0.0);
    window.drag(PointerButton::Primary, from, to);
    assert!(window.shows("The MPS caps total 170 %"));
    assert_eq!(window.view(), view_before);

    window.click("Mode: Static partitions.");
    assert!(window.shows("does not fit in the 36 that are left"));

    window.click("Add a process");
    assert!(window.shows("Process job-3, MPS client · exclusive partition of 36 SMs"));

    window.click("Mode: MIG.");
    assert!(window.shows("Simulated GPU 0 MIG 1"));

    window.click("Remove train.py");
    assert!(!window.shows("Process train.py"));

    window.click("Mode: Time slicing.");
    assert!(window.shows("On the GPU lane"));
}

#[test]
fn the_sm_map_is_only_for_simulations() {
    let folder = Folder::new();
    folder.nsys("real").overlapping_pair();

    let window = Window::open(&folder, &["real"]);

    assert!(!window.shows("SM map"));
}

#[test]
fn the_sm_map_follows_the_pointer_and_steps() {
    let sample = include_bytes!("../../sample-traces/time-sliced.gpulanes");
    let folder = Folder::new();
    folder.write("saved", sample);
    let mut window = Window::open(&folder, &["saved"]);

    let instant = window.point("Sharing lane", 0.000_5);
    window.send(Event::PointerMoved(instant));
    assert!(window.shows("train.py: 0 blocks"));

    window.drag(PointerButton::Primary, instant, instant);
    window.send(Event::PointerGone);
    window.key(Key::Period);
    assert!(window.shows("108 of 108 SMs idle"));

    window.key(Key::Period);
    assert!(window.shows("serve.py: 24 blocks"));

    // The window does not settle while it plays, so it runs for some frames and is paused.
    window.0.key_press(Key::P);
    window.0.run_steps(12);
    window.key(Key::P);
    assert!(!window.shows(" µs: "));
}

const OWN_LESSON: &str = "\
title = 'Mine'
[[step]]
show = 'own.toml'
text = 'First'
point = 'Nothing'
[[step]]
show = 'real'
view = ['2s', '3s']
text = 'Second'
point = 'Stream'
process = 'serve'
";

/// A lesson, with the scenario and the trace that its steps show.
fn teachers_folder() -> Folder {
    let folder = Folder::new();
    folder.write("lesson", OWN_LESSON);
    folder.write("own.toml", page::SCENARIO);
    folder.nsys("real").overlapping_pair();
    folder
}

#[test]
fn a_lesson_that_shows_a_missing_file_is_refused_with_its_line() {
    let folder = teachers_folder();
    folder.write("bad", OWN_LESSON.replace("'real'", "'gone'"));

    let window = Window::open(&folder, &["bad"]);

    assert!(window.shows("bad: line 7: \"gone\" is neither"));
}

#[test]
fn a_teachers_own_scenario_opens_in_the_playground() {
    let folder = teachers_folder();

    let window = Window::open(&folder, &["own.toml"]);

    assert!(window.shows("Share of mine"));
}

#[test]
fn a_teachers_own_lesson_shows_their_scenario_and_their_trace() {
    let folder = teachers_folder();

    let mut window = Window::open(&folder, &["lesson"]);
    assert!(window.shows("Process mine"));
    assert!(window.shows("no such lane"));

    window.key(Key::F5);
    assert!(!window.shows("Search"));
    assert!(window.0.ctx.zoom_factor() > 1.3);

    window.key(Key::ArrowRight);
    assert!(window.shows("Second"));
    assert_eq!(window.view(), 2 * SECOND..3 * SECOND);
    assert!(!window.shows("Grid of SMs"));
    assert!(!window.shows("Simulated"));
    assert!(!window.shows("no such lane"));

    window.key(Key::ArrowLeft);
    assert!(window.shows("Process mine"));

    window.key(Key::Escape);
    assert!(window.shows("Search"));

    window.press(Modifiers::COMMAND, Key::W);
    assert!(window.shows("Sample traces, simulated"));
}

#[test]
fn a_lessons_tab_is_filled_although_the_user_has_hidden_the_tabs() {
    let folder = Folder::new();
    folder.write(
        "lesson",
        "title = 'Mine'\n[[step]]\nshow = 'mps-70-30'\ntext = 'Look'\ntab = 'kernels'\n",
    );
    let mut window = Window::open(&folder, &[]);
    window.key(Key::B);

    window.press(Modifiers::COMMAND, Key::L);
    window.enter(folder.path("lesson").to_str().unwrap());

    assert!(window.shows("Step 1 of 1"));
    assert!(!window.shows("Counting…"));
    assert!(window.shows("Sort by Kernel"));
}
