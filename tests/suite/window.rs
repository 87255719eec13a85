//! Opening, moving, selecting and declaring in the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{self, Event, Key, Modifiers, PointerButton, Role, pos2, vec2};
use egui_kittest::kittest::Queryable;

use crate::fixtures::window::Window;
use crate::fixtures::*;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        Err("files are read by path".into())
    }
}

const TRAIN: &str = "Stream 7 lane of train";
const SERVE: &str = "Stream 7 lane of serve";

#[test]
fn dropped_files_open_fitted_and_a_bad_one_is_explained() {
    let folder = Folder::new();
    folder
        .write("bad", "hello")
        .nsys("pair")
        .overlapping_pair()
        .mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50");
    let mut window = Window::open(&folder, &[]);
    assert!(window.shows("or drop them here"));
    window.0.input_mut().dropped_files = ["bad", "pair"]
        .map(|file| Arc::new(Dropped(folder.path(file))) as _)
        .to_vec();
    window.settle();
    assert!(window.shows("bad: is not in a known format"));
    assert!(window.shows("Process train, likely MPS client · cap 50 % ≈ 40 SMs"));
    assert!(window.shows("likely ran together for 1.00 s"));
    assert_eq!(window.view(), 940_000_000..5_060_000_000);

    window.press(Modifiers::COMMAND, Key::W);
    assert!(window.shows("Recent"));
    assert!(!window.shows(TRAIN));
    assert!(window.click("pair").shows(TRAIN));
}

#[test]
fn zoom_holds_the_time_under_the_pointer_and_history_undoes_it() {
    let (_folder, mut window) = Window::with_pair();
    let (fitted, pointer) = (window.view(), window.point(TRAIN, 2.0));
    window.send(Event::PointerMoved(pointer));
    let wheel = Event::MouseWheel {
        unit: egui::MouseWheelUnit::Line,
        delta: vec2(0.0, 3.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    };
    let gestures: [&dyn Fn(&mut Window); 3] = [
        &|window| _ = window.key(Key::W),
        &|window| _ = window.send(wheel.clone()),
        &|window| _ = window.send(Event::Zoom(3.0)),
    ];
    for gesture in gestures {
        let before = window.view();
        gesture(&mut window);
        assert!(window.view().start > before.start);
        assert!(window.view().end < before.end);
        assert!((window.point(TRAIN, 2.0).x - pointer.x).abs() < 0.1);
    }
    let zoomed = window.view();
    assert_eq!(window.key(Key::F).view(), fitted);
    assert_eq!(window.press(Modifiers::ALT, Key::ArrowLeft).view(), zoomed);
    assert!(window.key(Key::D).view().start > zoomed.start);
    window.drag(PointerButton::Middle, pointer, pointer + vec2(300.0, 0.0));
    assert!(window.view().start < zoomed.start);
    let overview = window.rect("Overview").center();
    assert!(
        window
            .drag(PointerButton::Primary, overview, overview)
            .view()
            .contains(&(3 * SECOND))
    );
}

#[test]
fn a_click_inspects_and_leads_to_the_launch() {
    let (_folder, mut window) = Window::with_pair();
    let at = window.point(TRAIN, 1.5);
    assert!(
        window
            .send(Event::PointerMoved(at))
            .shows("void gemm<float>(float*)")
    );
    window
        .drag(PointerButton::Primary, at, at)
        .send(Event::PointerGone);
    for text in [
        "Kernel · train · Stream 7",
        "1.00 ms earlier",
        "864",
        "2 KiB",
        "serve, 50 %",
        "void gemm<float>(float*)",
    ] {
        assert!(window.shows(text), "{text}");
    }
    assert!(window.click("Go to its launch").shows("API call · train"));
    assert!(window.view().contains(&999_000_000));
    assert!(window.view().end < SECOND);
    assert!(window.key(Key::Escape).shows("Reading the timeline"));
}

#[test]
fn a_range_gets_its_own_figures() {
    let (_folder, mut window) = Window::with_pair();
    let (from, to) = (window.point(TRAIN, 3.25), window.point(TRAIN, 4.25));
    window.drag(PointerButton::Primary, from, to);
    for text in [
        "Selection, 1.00 s",
        "Only serve ran kernels.",
        "serve alone 75 %",
        "no kernel 25 %",
    ] {
        assert!(window.shows(text), "{text}");
    }
    let at = window.point(TRAIN, 1.5);
    assert!(
        window
            .drag(PointerButton::Primary, at, at)
            .key(Key::M)
            .shows("several in flight 50 %, 1 s")
    );
}

#[test]
fn search_steps_through_matches_and_filters_the_tables() {
    let (_folder, mut window) = Window::with_pair();
    let fitted = window.view();
    window
        .key(Key::Num3)
        .press(Modifiers::COMMAND, Key::F)
        .key(Key::W)
        .send(Event::Text("CONV".into()));
    assert_eq!(window.view(), fitted, "typing must not zoom");
    assert!(window.shows("2 matches"));
    assert!(window.shows("Row of conv2d"));
    assert!(!window.shows("Row of gemm"));
    assert!(window.key(Key::Enter).shows("1 of 2"));
    assert!(window.click("Next match").shows("2 of 2"));
    assert!(window.shows("500 ms"));
    assert!(window.key(Key::N).shows("1 of 2"));
    assert!(window.press(Modifiers::SHIFT, Key::N).shows("2 of 2"));
    assert!(window.click("Clear the search").shows("Row of gemm"));
}

#[test]
fn tables_sort_and_select() {
    let (_folder, mut window) = Window::with_pair();
    let is_first =
        |window: &Window| window.rect("Row of conv2d").top() < window.rect("Row of gemm").top();
    assert!(is_first(window.key(Key::Num2)));
    assert!(!is_first(window.click("Sort by Total")));
    assert!(window.click("Row of gemm").shows("Kernel · train"));
    assert!(!is_first(window.key(Key::Num3)));
    assert!(is_first(window.click("Sort by Name")));
    assert!(window.click("Row of conv2d").shows("Kernel · serve"));
}

#[test]
fn lanes_collapse_pin_hide_and_resize() {
    let (_folder, mut window) = Window::with_pair();
    window.lane_menu(SERVE, "Pin to the top");
    assert!(window.rect(SERVE).top() < window.rect("GPU 0, ").top());
    assert!(!window.click("Process train").shows(TRAIN));
    assert!(window.key(Key::E).shows(TRAIN));
    assert!(!window.lane_menu(TRAIN, "Hide").shows(TRAIN));
    let before = window.click("Show 1 hidden lane").rect(TRAIN);
    let edge = before.center_bottom() - vec2(0.0, 2.0);
    assert_eq!(
        window
            .drag(PointerButton::Primary, edge, edge + vec2(0.0, 40.0))
            .rect(TRAIN)
            .height(),
        before.height() + 40.0
    );
}

#[test]
fn the_palette_runs_commands_and_the_keys_are_listed() {
    let (folder, mut window) = Window::with_pair();
    assert_eq!(
        window
            .press(Modifiers::COMMAND, Key::K)
            .enter("light theme")
            .0
            .ctx
            .theme(),
        egui::Theme::Light
    );
    assert!(
        window
            .press(Modifiers::COMMAND, Key::K)
            .enter("gemm")
            .shows("Kernel · train")
    );
    assert!(
        window
            .press(Modifiers::SHIFT, Key::Questionmark)
            .shows("Zoom around the pointer")
    );
    assert!(!window.key(Key::Escape).shows("Zoom around the pointer"));
    folder.write("log", crate::smi::LOG);
    assert!(
        window
            .press(Modifiers::COMMAND, Key::L)
            .enter(folder.path("log").to_str().unwrap())
            .shows("2 sampled counters")
    );
    assert_eq!(
        window
            .press(Modifiers::COMMAND, Key::Equals)
            .0
            .ctx
            .zoom_factor(),
        1.1
    );
}

#[test]
fn declarations_join_gpus_move_sources_and_settle_the_verdict() {
    let folder = Folder::new();
    folder
        .write("a", kineto_trace(1, &[kineto_kernel("k", "10", "1000")]))
        .write("b", kineto_trace(2, &[kineto_kernel("k", "510", "1000")]));
    let mut window = Window::open(&folder, &["a", "b"]);
    assert!(
        window
            .click("They are one GPU")
            .shows("a and b both had kernels in flight for 500 µs.")
    );
    window.key(Key::Num4).click("Offset of b").enter("-0.25 ms");
    for process in ["a", "b"] {
        window
            .click(&format!("MPS membership of {process}"))
            .0
            .get_by_role_and_label(Role::Button, "MPS client with a cap")
            .click();
        window.settle();
    }
    assert!(
        window
            .click("Sharing")
            .key(Key::Num1)
            .shows("a and b ran together for 750 µs.")
    );
    assert!(window.shows("Process b, declared MPS client · cap 50 %"));
    let offset = window.key(Key::Num4).rect("Offset of b").center();
    window.drag(PointerButton::Primary, offset, offset + vec2(300.0, 0.0));
    assert!(!window.key(Key::Num1).shows("750 µs"));
    assert!(window.shows("ran together"));
    assert!(
        window
            .key(Key::Num4)
            .click("Close b")
            .key(Key::Num1)
            .shows("Only a ran kernels.")
    );
}

#[test]
fn far_apart_sources_offer_to_jump_or_align() {
    let folder = Folder::new();
    folder.nsys("early").kernel(1, 7, "k", SECOND, 2 * SECOND);
    folder
        .nsys("late")
        .kernel(2, 7, "k", 7_201 * SECOND, 7_202 * SECOND);
    let mut window = Window::open(&folder, &["early", "late"]);
    assert!(window.shows("The sources lie 2 h apart."));
    assert!(window.view().end < 3 * SECOND);
    assert!(window.click("Go to late").view().start > 7_200 * SECOND);
    assert!(
        window
            .click("Align their starts")
            .shows("only because a file was moved")
    );
    assert!(!window.shows("apart."));
    assert!(window.view().end < 3 * SECOND);
}

#[test]
fn a_zone_that_cannot_be_inferred_is_asked_for() {
    let folder = Folder::new();
    folder.nsys("pair").overlapping_pair();
    folder.write(
        "log",
        crate::smi::LOG
            .replace("15:06:40", "16:00:00")
            .replace("15:06:41", "17:00:00")
            .replace("15:06:42", "18:00:00"),
    );
    let mut window = Window::open(&folder, &["pair", "log"]);
    assert!(window.shows("log gives no time zone"));
    assert!(
        window
            .click("UTC+02:00")
            .key(Key::Num4)
            .shows("declared as UTC+02:00")
    );
    assert!(!window.shows("gives no time zone"));
    assert!(
        window
            .click("Time zone of log")
            .enter("+01:00")
            .shows("declared as UTC+01:00")
    );
}

#[test]
fn random_use_at_any_size_breaks_nothing() {
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;

    let folder = Folder::new();
    folder
        .nsys("pair")
        .overlapping_pair()
        .range(101, "outer", 0, 3 * SECOND)
        .range(101, "inner", SECOND, 2 * SECOND)
        .copy(102, 5, 9);
    folder
        .write("mps", mps_log(crate::mps_logs::CONTROL))
        .write("smi", crate::smi::LOG);
    let keys = "W A S D F N M B I C E H R T 1 2 3 4 Home Escape Tab Left Right Up Down ?"
        .split(' ')
        .map(|name| Key::from_name(name).unwrap());
    let steps = prop::collection::vec(
        (
            0..6_u8,
            prop::sample::select(keys.collect::<Vec<_>>()),
            [0.0..1.0_f32, 0.0..1.0, 0.0..1.0, 0.0..1.0],
        ),
        120,
    );
    let mut runner = proptest::test_runner::TestRunner::new(seeded(1));
    // The first is the smallest window at the largest scale.
    for size in [
        vec2(304.0, 192.0),
        vec2(760.0, 480.0),
        vec2(1280.0, 720.0),
        vec2(2560.0, 1440.0),
    ] {
        let mut window = Window::open(&folder, &["pair", "mps", "smi"]);
        window.0.set_size(size);
        for tab in [Key::Num2, Key::Num3, Key::Num4, Key::Num1] {
            window.key(tab);
        }
        for (kind, key, [x, y, to_x, to_y]) in steps.new_tree(&mut runner).unwrap().current() {
            // Clear of the menus and buttons that open dialogs.
            let point = |x: f32, y: f32| pos2(x * size.x, 40.0 + y * (size.y - 40.0));
            let is_dialog = |window: &Window| {
                ["Add files…", "Open f"].iter().any(|label| {
                    window
                        .0
                        .query_all_by_label_contains(label)
                        .any(|node| node.rect().expand(8.0).contains(point(x, y)))
                })
            };
            match kind {
                0 | 1 => window.key(key),
                2 => window
                    .send(Event::PointerMoved(point(x, y)))
                    .send(Event::Zoom(100_f32.powf(to_x - 0.4))),
                _ if is_dialog(&window) => continue,
                3 => window.drag(PointerButton::Primary, point(x, y), point(to_x, to_y)),
                _ => window.drag(PointerButton::Primary, point(x, y), point(x, y)),
            };
            assert!(!window.view().is_empty());
        }
    }
}

#[test]
fn ranges_instants_and_lane_menus_need_no_pointer() {
    let (_folder, mut window) = Window::with_pair();
    assert!(
        window
            .key(Key::V)
            .shows("4.12 s selected: busy 3.50 s (85 %), several in flight 1.00 s (24 %)")
    );
    assert!(window.key(Key::X).shows("1 traced kernel in flight"));
    window.0.get_by_label("Stream 7 lane of serve").focus();
    window
        .settle()
        .press(Modifiers::SHIFT, Key::F10)
        .key(Key::Enter);
    assert!(window.shows("serve · Stream 7"));
    assert!(!window.shows("Make taller"));
}

#[test]
fn an_untraced_neighbour_is_a_process_with_its_share_of_the_time() {
    let folder = Folder::new();
    crate::turns::alternate(folder.nsys("a").process(200, "theirs"), 100, 200);

    let window = Window::open(&folder, &["a"]);
    for text in [
        "Process theirs, not traced",
        "held the GPU for 8.00 ms",
        "mine alone 56 %",
        "theirs, not traced, 44 %",
    ] {
        assert!(window.shows(text), "{text}");
    }
}
