//! Samples, the playground and lessons, in the window.

use egui::{Key, Modifiers, PointerButton, vec2};

use crate::fixtures::window::Window;
use crate::fixtures::*;

/// For each lesson, the step and what the window has to show there for the step's words to be true.
const CLAIMS: [&[(usize, &str)]; 10] = [
    &[(3, "train.py: 320 blocks"), (3, "4.96 ms")],
    &[
        (3, "train.py: 0 blocks"),
        (3, "serve.py: 96 blocks"),
        (5, "train.py and serve.py took turns"),
    ],
    &[(1, "84 of 108 SMs idle"), (4, "(3.03×)")],
    &[
        (3, "train.py: 148 blocks on 74 SMs"),
        (3, "serve.py: 0 blocks"),
        (4, "2.04 ms"),
        (5, "serve.py is held back by its cap"),
    ],
    &[
        (3, "108 blocks on 74 SMs"),
        (3, "96 blocks on 74 SMs"),
        (4, "serve.py: 68 blocks on 34 SMs"),
        (5, "caps total 140"),
    ],
    &[
        (3, "(1.06×)"),
        (4, "solver-b: 16 blocks"),
        (5, "each fill the GPU alone"),
    ],
    &[(2, "76 of 108 SMs idle"), (4, "SMs active lane")],
    &[(1, "216 blocks on 108 SMs")],
    &[
        (1, "147/s"),
        (2, "131/s"),
        (2, "serve.py: 0 blocks"),
        (4, "stencil-b: 400 blocks on 52 SMs"),
        (5, "24 of 108 SMs idle"),
        (6, "103/s"),
    ],
    &[
        (4, "worker-3: 24 blocks"),
        (4, "worker-1: 0 blocks"),
        (5, "worker-3 is not using MPS"),
    ],
];

#[test]
fn a_whole_lecture_runs_from_the_welcome_screen() {
    let mut window = Window::open(&Folder::new(), &[]);
    window.click("First lesson");
    for (lesson, claims) in (1..).zip(CLAIMS) {
        let mut answers = 0;
        for step in 1.. {
            assert!(window.shows(&format!("Step {step} of")), "{lesson}.{step}");
            assert!(window.shows("Simulated"), "{lesson}.{step}");
            assert!(!window.shows("no such lane"), "{lesson}.{step}");
            for (_, claim) in claims.iter().filter(|claim| claim.0 == step) {
                assert!(window.shows(claim), "{lesson}.{step}: {claim}");
            }
            if window.shows("See →") {
                answers += usize::from(
                    window
                        .key(Key::Num2)
                        .key(Key::ArrowRight)
                        .shows("ou predicted"),
                );
            } else if window.shows("Next →") {
                window.key(Key::ArrowRight);
            } else {
                break;
            }
        }
        assert_eq!(answers, 1, "{lesson}");
        window.click(if lesson < CLAIMS.len() {
            "Next lesson"
        } else {
            "Finish"
        });
    }
    assert!(!window.shows("← Back"));
    assert!(window.shows("SM demand lane"));
    assert!(!window.shows("hidden lane"));
}

#[test]
fn the_playground_follows_its_controls() {
    let mut window = Window::open(&Folder::new(), &[]);
    assert!(
        window
            .click("Playground")
            .shows("147/s, 1.53× the time-sliced 96.0/s")
    );
    let (slider, view) = (window.rect("Share of serve.py"), window.view());
    window.drag(
        PointerButton::Primary,
        slider.left_center() + vec2(40.0, 0.0),
        slider.left_center() + vec2(300.0, 0.0),
    );
    assert!(window.shows("The MPS caps total 170 %"));
    assert!(window.view() == view);
    assert!(
        window
            .click("Mode: Static partitions.")
            .shows("does not fit in the 36 that are left")
    );
    assert!(
        window
            .click("Add a process")
            .shows("Process job-3, MPS client · exclusive partition of 36 SMs")
    );
    assert!(window.click("Mode: MIG.").shows("Simulated GPU 0 MIG 1"));
    assert!(!window.click("Remove train.py").shows("Process train.py"));
    assert!(window.click("Mode: Time slicing.").shows("On the GPU lane"));
}

#[test]
fn the_sm_map_follows_the_pointer_and_steps_and_is_only_for_simulations() {
    let folder = Folder::new();
    folder
        .write(
            "saved",
            include_bytes!("../../sample-traces/time-sliced.gpulanes"),
        )
        .nsys("real")
        .overlapping_pair();
    assert!(!Window::open(&folder, &["real"]).shows("SM map"));
    let mut window = Window::open(&folder, &["saved"]);
    let at = window.point("Sharing lane", 0.000_5);
    assert!(
        window
            .send(egui::Event::PointerMoved(at))
            .shows("train.py: 0 blocks")
    );
    window
        .drag(PointerButton::Primary, at, at)
        .send(egui::Event::PointerGone);
    assert!(window.key(Key::Period).shows("108 of 108 SMs idle"));
    assert!(window.key(Key::Period).shows("serve.py: 24 blocks"));
    window.0.key_press(Key::P);
    window.0.run_steps(12);
    assert!(!window.key(Key::P).shows(" µs: "));
}

#[test]
fn a_teachers_own_lesson_shows_their_scenario_and_their_trace() {
    let folder = Folder::new();
    let lesson = "title = 'Mine'\n[[step]]\nshow = 'own.toml'\ntext = 'First'\npoint = 'Nothing'\n\
        [[step]]\nshow = 'real'\nview = ['2s', '3s']\ntext = 'Second'\npoint = 'Stream'\nprocess = 'serve'\n";
    folder.write(
        "own.toml",
        "gpu = 'toy'\nmode = 'mps'\nduration = '9ms'\n[[process]]\nname = 'mine'\nworkload = 'inference'",
    );
    folder
        .write("lesson", lesson)
        .write("bad", lesson.replace("'real'", "'gone'"))
        .nsys("real")
        .overlapping_pair();
    assert!(Window::open(&folder, &["bad"]).shows("bad: line 7: \"gone\" is neither"));
    assert!(Window::open(&folder, &["own.toml"]).shows("Share of mine"));
    let mut window = Window::open(&folder, &["lesson"]);
    assert!(window.shows("Process mine"));
    assert!(window.shows("no such lane"));
    assert!(!window.key(Key::F5).shows("Search"));
    assert!(window.0.ctx.zoom_factor() > 1.3);
    assert!(window.key(Key::ArrowRight).shows("Second"));
    assert!(window.view() == (2 * SECOND..3 * SECOND));
    assert!(!window.shows("Grid of SMs"));
    assert!(!window.shows("Simulated"));
    assert!(!window.shows("no such lane"));
    assert!(window.key(Key::ArrowLeft).shows("Process mine"));
    assert!(window.key(Key::Escape).shows("Search"));
    assert!(
        window
            .press(Modifiers::COMMAND, Key::W)
            .shows("Sample traces, simulated")
    );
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
