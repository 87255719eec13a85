//! The manual, the glossary and the version, in the window.

use egui::{Event, Key, Modifiers, PointerButton, vec2};

use crate::fixtures::window::Window;
use crate::fixtures::*;

const MEANING_OF_MPS: &str = "MPS (Multi-Process Service) is NVIDIA's way";

#[test]
fn the_manual_opens_is_searched_and_closes() {
    let mut window = Window::open(&Folder::new(), &[]);

    window.key(Key::F1);
    assert!(window.shows("Find in the manual"));
    assert!(!window.shows("no such page"));

    window
        .click("Find in the manual")
        .send(Event::Text("multi-process SERVICE".into()));
    window.click("Glossary: MPS");
    assert!(window.shows(MEANING_OF_MPS));

    window.click("Previous page");
    assert!(!window.shows(MEANING_OF_MPS));

    window.key(Key::Escape);
    assert!(!window.shows("Find in the manual"));
}

#[test]
fn a_term_in_a_lesson_shows_its_meaning_and_leads_to_the_glossary() {
    let folder = Folder::new();
    folder.write(
        "lesson",
        "title = 'Mine'\n[[step]]\nshow = 'mig'\ntext = 'MPS is on'\n",
    );
    let mut window = Window::open(&folder, &["lesson"]);
    let term = window.rect("MPS is on").left_center() + vec2(12.0, 0.0);

    window
        .send(Event::PointerMoved(term))
        .wait_for(MEANING_OF_MPS);
    assert!(!window.shows("Find in the manual"));

    window
        .drag(PointerButton::Primary, term, term)
        .send(Event::PointerGone);
    let below_controls =
        window.rect(MEANING_OF_MPS).top() - window.rect("Find in the manual").top();
    assert!((0.0..100.0).contains(&below_controls), "{below_controls}");
}

#[test]
fn help_has_the_version() {
    let mut window = Window::open(&Folder::new(), &[]);

    window.press(Modifiers::COMMAND, Key::K).enter("version");
    assert!(window.shows(concat!("gpulanes ", env!("CARGO_PKG_VERSION"))));

    window.key(Key::Enter);
    assert!(!window.shows("Apache-2.0"));
}
