//! Samples, the playground and lessons, in the window.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, vec2};
use egui_kittest::kittest::Queryable;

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
fn a_pinned_run_is_the_before_of_later_ones() {
    let mut window = Window::open(&Folder::new(), &[]);
    window.click("Playground");

    window.click("Pin as before");
    assert!(window.shows("101/s (1.00×)"));
    assert!(window.shows("is before: MPS with caps, 70/30."));

    window.click("Mode: Time slicing.").click("Add a process");
    assert!(window.shows("Before: 101/s, "));
    assert!(window.shows("It was not there before."));

    window.click("Unpin");
    assert!(!window.shows("Before: "));
    assert!(window.shows("Each step: "));
}

#[test]
fn a_run_too_short_for_a_rate_says_so() {
    let folder = Folder::new();
    let scenario = "gpu = 'a100'\nmode = 'mps'\nduration = '10ms'\n\
                    [[process]]\nname = 'a'\nworkload = 'training'\n";
    folder.write("short.toml", scenario);

    let window = Window::open(&folder, &["short.toml"]);

    assert!(window.shows("too few steps"));
}

#[derive(serde::Deserialize)]
struct LessonFile {
    title: String,
    step: Vec<toml::Table>,
}

/// In the order of their files' names, which is that of the course.
fn bundled_lessons() -> Vec<LessonFile> {
    let pattern = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/lessons/*.toml");

    let mut lessons = Vec::new();
    for path in glob::glob(pattern).unwrap() {
        let text = std::fs::read_to_string(path.unwrap()).unwrap();
        lessons.push(toml::from_str(&text).unwrap());
    }
    lessons
}

fn open_lesson(window: &mut Window, number: usize) {
    window.press(Modifiers::COMMAND, Key::K);
    window.enter(&format!("lesson {number}"));
}

#[test]
fn the_palette_opens_each_lesson_by_its_number() {
    let mut window = Window::open(&Folder::new(), &[]);

    for number in [7, 1, 10] {
        open_lesson(&mut window, number);

        let title = &bundled_lessons()[number - 1].title;
        assert!(window.shows(&format!("{number}. {title}")), "{number}");
    }
}

fn presenting_at_720p(open: impl FnOnce(&mut Window)) -> Window {
    let mut window = Window::open(&Folder::new(), &[]);
    window.0.set_size(vec2(1280.0, 720.0));
    open(window.settle());

    window.key(Key::F5);
    window
}

/// Accessibility gives places in pixels, and the screen is 1280 by 720 of those.
fn assert_is_on_screen(window: &Window, label: &str) {
    let screen = Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 720.0));
    assert!(screen.contains_rect(window.rect(label)), "{label}");
}

#[test]
fn a_clicker_goes_through_the_whole_course_with_every_lane_in_sight() {
    let mut window = presenting_at_720p(|window| open_lesson(window, 1));

    for (position, lesson) in bundled_lessons().iter().enumerate() {
        for step in 1..=lesson.step.len() {
            let place = format!("{}. {}", position + 1, lesson.title);
            assert!(window.shows(&place), "{place}");
            assert!(window.shows(&format!("Step {step} of")), "{place}: {step}");

            assert!(!window.app().has_lanes_out_of_sight(), "{place}: {step}");
            window.key(Key::PageDown);
        }
    }
    assert!(window.shows("Finish"));
}

#[test]
fn a_clicker_goes_back_to_the_end_of_the_lesson_before() {
    let mut window = Window::open(&Folder::new(), &[]);
    open_lesson(&mut window, 2);

    window.key(Key::PageUp);

    let count = bundled_lessons()[0].step.len();
    assert!(window.shows(&format!("Step {count} of {count}")));
}

#[test]
fn a_presented_playground_has_its_controls_and_results_on_screen() {
    let window = presenting_at_720p(|window| {
        window.click("Playground");
    });

    for label in [
        "Share of serve.py",
        "Pin as before",
        "Each step: ",
        "Each request: ",
    ] {
        assert_is_on_screen(&window, label);
    }
}

#[test]
fn a_steps_paragraphs_and_list_items_stand_apart() {
    let folder = Folder::new();
    let text = "First\nline.\n\nSecond:\n- one\n- two";
    folder.write(
        "lesson",
        format!("title = 'Mine'\n[[step]]\nshow = 'mig'\ntext = {text:?}\n"),
    );

    let window = Window::open(&folder, &["lesson"]);

    let [first, second, one, two] =
        ["First line.", "Second:", "one", "two"].map(|text| window.0.get_by_label(text).rect());
    assert!(first.bottom() <= second.top() && one.bottom() <= two.top());
    assert!(one.left() > second.left());
}

#[test]
fn the_last_lesson_is_about_the_users_own_trace() {
    let last = bundled_lessons().len();
    let (folder, mut window) = Window::with_pair();
    let view = window.view();

    open_lesson(&mut window, last);
    window.key(Key::PageUp).key(Key::PageDown);
    assert!(window.shows("Step 2 of"));
    assert!(!window.shows("Simulated"));
    assert_eq!(window.view(), view);

    window.press(Modifiers::COMMAND, Key::W);
    open_lesson(&mut window, last);
    assert!(window.shows("Simulated"));

    window
        .press(Modifiers::SHIFT, Key::M)
        .enter("on the stand-in");
    window.press(Modifiers::COMMAND, Key::L);
    window.enter(folder.path("pair").to_str().unwrap());
    window.click("Discard the notes");
    assert!(window.shows("Step 1 of"));
    assert!(!window.shows("Simulated"));
    assert!(!window.shows("hidden lane"));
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
