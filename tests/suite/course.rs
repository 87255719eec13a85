//! The bundled lessons.

use egui::Key;

use crate::fixtures::window::Window;
use crate::fixtures::*;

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
    for lesson in 2..=10 {
        window.click("Next lesson");
        follow_lesson(&mut window, lesson);
    }

    window.click("Finish");
    assert!(!window.shows("← Back"));
    assert!(window.shows("SM demand lane"));
    assert!(!window.shows("hidden lane"));
}
