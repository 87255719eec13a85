//! The window on one program: the questions that people ask of it, each in a few actions.

use egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;

use crate::fixtures::torch::*;
use crate::fixtures::window::Window;
use crate::fixtures::*;
use crate::programs::folder_with_late_rank;

fn training() -> (Folder, Window) {
    let folder = Torch::new().training(0).written();
    let window = Window::open(&folder, &["a"]);
    (folder, window)
}

fn click_in_lane(window: &mut Window, lane: &str, seconds: f64) {
    let point = window.point(lane, seconds);
    window.drag(PointerButton::Primary, point, point);
}

fn has_tab(window: &Window, title: &str) -> bool {
    window
        .0
        .query_by_role_and_label(egui::Role::Button, title)
        .is_some()
}

#[test]
fn a_trace_with_steps_opens_on_the_slowest_and_why() {
    let (_folder, mut window) = training();
    assert!(window.shows("ProfilerStep#2 was slowest"));
    assert!(window.shows("more on waiting for input"));

    window.click("Go to the slowest");

    let view = window.view();
    assert!(
        (90 * MS..=100 * MS).contains(&view.start) && (230 * MS..240 * MS).contains(&view.end),
        "{view:?}"
    );
}

#[test]
fn a_tab_shows_only_where_it_has_something_to_say() {
    let (_folder, mut window) = training();

    for title in ["Steps", "Ranges", "Neighbours", "Calls", "SQL"] {
        assert!(has_tab(&window, title), "{title}");
    }
    for title in ["Ranks", "Copies", "Compare", "Notes"] {
        assert!(!has_tab(&window, title), "{title}");
    }

    window.key(Key::Num0);
    assert!(window.shows("no job of several ranks"));
}

#[test]
fn which_operator_costs_most_and_with_what_shapes() {
    let (_folder, mut window) = training();

    window.key(Key::Num8).click("Row of aten::mm");
    assert!(window.shows("Row of [[64,512],[512,30]]"));
    assert!(window.shows("Row of gemm"));

    window.click("Tree");
    assert!(window.shows("Row of (on another thread)"));
    window.click("Flame");
    assert!(window.shows("Flame graph"));
}

#[test]
fn how_much_communication_is_exposed() {
    let (_folder, mut window) = training();

    window.key(Key::Num1);
    assert!(window.shows("50 % of communication is hidden behind compute, and 60.0 ms is exposed"));

    window.key(Key::Num6);
    assert!(window.shows("Row of gemm_backward beside Stream 20"));
    window.click("another kernel");
    assert!(window.shows("Row of gemm_backward beside ncclDevKernel"));
}

#[test]
fn which_rank_is_late_and_their_clocks_can_be_aligned() {
    let folder = folder_with_late_rank(7 * MS);
    let mut window = Window::open(&folder, &["ranks"]);
    assert!(window.shows("Rank 2 is waited for longest"));

    window.click("Align the clocks");

    assert!(!window.shows("Align the clocks"));
    assert!(window.shows("Rank 2 is waited for longest"));
}

#[test]
fn sixty_four_ranks_are_in_sight_at_once() {
    let folder = Folder::new();
    for rank in 0..64 {
        Torch::of_rank(rank)
            .training(0)
            .write(&folder, &format!("ranks/{rank}.json"));
    }

    let mut window = Window::open(&folder, &["ranks"]);
    window.0.set_size([1280.0, 720.0].into());
    window.settle();

    let lane = window.rect("Ranks lane");
    assert!(
        lane.height() >= 64.0 * 4.0 && lane.bottom() < window.rect("Timeline,").bottom(),
        "{lane:?}"
    );
}

#[test]
fn a_selected_range_lists_what_it_launched_and_not_what_ran_meanwhile() {
    let (_folder, mut window) = training();
    window.key(Key::Num2);

    // In the middle row of the projected lane, `forward` lies over its kernels.
    click_in_lane(&mut window, "Ranges on the GPU lane", 0.020);
    assert!(window.shows("Launched 2 GPU events, 25.0 ms"));
    assert!(window.shows("Launched in forward"));
    assert!(window.shows("Row of relu_elementwise") && !window.shows("Row of gemm_backward"));

    window.click("List what ran meanwhile");
    assert!(window.shows("No kernels here"));
}

#[test]
fn a_kernel_shows_the_stack_that_launched_it_and_a_range_its_arguments() {
    let (_folder, mut window) = training();

    click_in_lane(&mut window, "Stream 7 lane", 0.020);
    for text in [
        "Launched in",
        "aten::mm",
        "[[64,512],[512,10]]",
        "forward",
        "matrix",
    ] {
        assert!(window.shows(text), "{text}");
    }

    window.click("aten::mm");
    assert!(window.shows("Input type"));
}

#[test]
fn a_search_finds_arguments() {
    let (_folder, mut window) = training();

    window
        .press(Modifiers::COMMAND, Key::F)
        .enter("dims=512,20");

    assert!(window.shows("1 of 1"));
    assert!(window.shows("[[64,512],[512,20]]"));
}

#[test]
fn the_edges_of_a_range_snap_to_events() {
    let (_folder, mut window) = training();
    let from = window.point("Stream 7 lane", 0.0107);
    let to = window.point("Stream 7 lane", 0.0693);

    window.drag(PointerButton::Primary, from, to);

    assert!(window.shows("60 ms selected: busy 55.0 ms"));
}

#[test]
fn two_events_give_the_time_between_them() {
    let (_folder, mut window) = training();
    click_in_lane(&mut window, "Stream 7 lane", 0.020);

    window.send(Event::ModifiersChanged(Modifiers::SHIFT));
    click_in_lane(&mut window, "Stream 20 lane", 0.080);

    assert!(window.shows("20 ms apart"));
    assert!(window.shows("20 ms selected"));
}

#[test]
fn a_stream_can_be_named_and_kernels_coloured_by_it() {
    let (_folder, mut window) = training();
    assert!(window.shows("Colour by category"));

    window
        .lane_menu("Stream 20 lane", "Name this stream…")
        .enter("gradients");
    window
        .press(Modifiers::COMMAND, Key::K)
        .enter("colour by stream");

    assert!(window.shows("gradients, stream 20 lane"));
    assert!(window.0.query_all_by_label("gradients").next().is_some());
}

#[test]
fn a_row_of_a_query_leads_to_the_timeline() {
    let (_folder, mut window) = training();

    window.key(Key::Q).press(Modifiers::COMMAND, Key::Enter);
    assert!(window.shows("12 rows"));

    window.click("Row of ");
    assert!(window.shows("Kernel · train · Stream 20"));
}

#[test]
fn an_endless_query_can_be_cancelled() {
    let (_folder, mut window) = training();
    let endless =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
    window
        .key(Key::Q)
        .click("SQL query")
        .press(Modifiers::COMMAND, Key::A)
        .send(Event::Text(endless.into()));

    window.0.key_press_modifiers(Modifiers::COMMAND, Key::Enter);
    window.0.run_steps(4);
    window.click("Cancel");

    assert!(window.shows("the query was cancelled"));
}

fn job_on_hosts(hosts: &[&str]) -> (Folder, Window) {
    let folder = Folder::new();
    for (rank, &host) in (0..).zip(hosts) {
        let mut trace = Torch::of_rank(rank);
        trace.device = 0;
        trace.host = Some(host.to_owned());
        trace
            .training(0)
            .write(&folder, &format!("job/{rank}.json"));
    }

    let window = Window::open(&folder, &["job"]);
    (folder, window)
}

#[test]
fn a_finding_that_many_ranks_share_is_shown_once_until_unfolded() {
    let (_folder, mut window) = job_on_hosts(&["a", "b", "c", "d"]);
    let card_count = |window: &Window| {
        let links = window
            .0
            .query_all_by_label("Show on timeline: communication-exposed");
        links.count()
    };
    assert_eq!(card_count(&window), 1);

    let link = "Show the other 3: communication-exposed";
    window.0.get_by_label(link).click_accesskit();
    window.settle();

    assert_eq!(card_count(&window), 4);
}

#[test]
fn ranks_on_two_hosts_are_not_suspected_of_sharing_a_card() {
    let (_folder, on_two) = job_on_hosts(&["a", "b"]);
    let (_folder, on_one) = job_on_hosts(&["a", "a"]);

    assert!(!on_two.shows("the same card"));
    assert!(on_one.shows("the same card"));
}
