//! The bundled lessons: how they are made, that they run, and that what they say is so.
//!
//! Each lesson has a test that walks through it in the window. Every number in its text is made
//! from a run or found on the screen, and every cause is checked against a control run.

mod basics;
mod failures;
mod run;
mod shares;
mod walk;

use std::fs;

use egui::Key;
use toml::Table;

use crate::fixtures::window::Window;
use crate::fixtures::*;
use walk::{LESSONS, read_table, steps_of, words_of};

/// More would push the lanes out of a presentation at 1280 × 720.
const MOST_WORDS_IN_STEP: usize = 55;

/// The lessons on the simulated GPU, which are all but the one that takes the user's own trace.
fn simulated_lessons() -> Vec<Table> {
    let mut lessons = Vec::new();
    for entry in fs::read_dir(LESSONS).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            lessons.push(read_table(path.to_str().unwrap()));
        }
    }

    lessons.retain(|lesson| !lesson.contains_key("takes_own_trace"));
    lessons
}

#[test]
fn steps_are_short_enough_to_present() {
    for step in simulated_lessons().iter().flat_map(steps_of) {
        let words = words_of(&step);
        assert!(words.len() <= MOST_WORDS_IN_STEP, "{}", words.join(" "));
    }
}

#[test]
fn right_answers_are_spread_evenly_over_the_choices() {
    let mut counts = [0; 3];
    for step in simulated_lessons().iter().flat_map(steps_of) {
        if let Some(answer) = step.get("answer") {
            assert_eq!(step["choices"].as_array().unwrap().len(), counts.len());
            counts[answer.as_integer().unwrap() as usize - 1] += 1;
        }
    }

    counts.sort_unstable();
    assert!(counts[2] - counts[0] <= 1, "{counts:?}");
}

/// Goes from the first step of the open lesson to its last, and predicts where it is asked to.
fn follow_lesson(window: &mut Window, lesson: usize) {
    let mut judged_predictions = 0;
    for step in 1.. {
        assert!(window.shows(&format!("Step {step} of")), "{lesson}.{step}");
        assert!(window.shows("Simulated"), "{lesson}.{step}");
        assert!(!window.shows("no such lane"), "{lesson}.{step}");

        if window.shows("See →") {
            window.key(Key::Num2).key(Key::ArrowRight);
            // A right prediction gets "As you predicted", and a wrong one "You predicted".
            if window.shows("ou predicted") {
                judged_predictions += 1;
            }
        } else if window.shows("Next →") {
            window.key(Key::ArrowRight);
        } else {
            break;
        }
    }
    assert_eq!(judged_predictions, 1, "lesson {lesson}");
}

#[test]
fn a_whole_lecture_runs_from_the_welcome_screen() {
    let mut window = Window::open(&Folder::new(), &[]);

    window.click("First lesson");
    follow_lesson(&mut window, 1);
    for lesson in 2..=simulated_lessons().len() {
        window.click("Next lesson");
        follow_lesson(&mut window, lesson);
    }

    window.click("Next lesson");
    assert!(window.shows("Reading a real trace"));
    while !window.shows("Finish") {
        assert!(!window.shows("no such lane"));
        window.key(Key::Enter);
    }

    window.click("Finish");
    assert!(!window.shows("← Back"));
    assert!(window.shows("SM demand lane"));
    assert!(!window.shows("hidden lane"));
}
