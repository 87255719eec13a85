//! Ranges, steps, ranks and the findings about one program, on traces with known answers.

use serde_json::json;

use crate::findings::finding;
use crate::fixtures::torch::*;
use crate::fixtures::*;

/// A folder with three ranks in `ranks`, of which rank 2 joins every all-reduce 25 ms late.
pub fn folder_with_late_rank(clock_error: i64) -> Folder {
    let folder = Folder::new();
    Torch::of_rank(0).training(0).write(&folder, "ranks/0.json");
    Torch::of_rank(1).training(0).write(&folder, "ranks/1.json");

    let mut late = Torch::of_rank(2);
    late.clock_error = clock_error;
    late.training(25 * MS).write(&folder, "ranks/2.json");
    folder
}

fn message(trace: &Torch, kind: &str) -> String {
    finding(&trace.written().summary("a"), kind).to_owned()
}

#[test]
fn numbered_names_are_one_row_and_a_step_has_the_launches_of_the_backward_thread() {
    let folder = Torch::new().training(0).written();
    let columns = "name count kernel_count any_thread_kernel_count gpu_ns";

    let grouped = sorted_rows(&folder.stdout("ranges a --csv"), columns);
    let exact = sorted_rows(&folder.stdout("ranges a --csv --exact-names"), columns);

    assert_has(
        &grouped,
        &["ProfilerStep#* 3 6 12 285000000", "forward 3 6 6 75000000"],
    );
    assert_has(&exact, &["ProfilerStep#2 1 2 4 95000000"]);
}

#[test]
fn an_operator_has_a_row_for_each_combination_of_shapes() {
    let csv = Torch::new()
        .training(0)
        .written()
        .stdout("ranges a --shapes --csv");

    let rows = sorted_rows(&csv, "name shapes gpu_ns");

    assert_eq!(rows.len(), 3);
    assert_eq!(rows[0], "aten::mm [[64,512],[512,10]] 20000000");
}

#[test]
fn the_tree_leads_from_steps_through_another_thread_to_kernels() {
    let tree = Torch::new().training(0).written().stdout("ranges a --tree");

    let lines: Vec<String> = tree.lines().map(String::from).collect();
    assert_has(
        &lines,
        &[
            "· ProfilerStep#*",
            "· · (on another thread)",
            "· · · · gemm_backward",
        ],
    );
}

#[test]
fn the_kernels_of_a_graph_belong_to_the_range_around_its_launch() {
    let mut trace = Torch::new();
    trace
        .annotation("decode", 10..30)
        .call("cudaGraphLaunch", 12..20);
    trace.compute("first", 100..150).compute("second", 150..180);
    trace.annotation("meanwhile", 90..200);

    let rows = sorted_rows(
        &trace.written().stdout("ranges a --csv"),
        "name kernel_sum_ns",
    );

    assert_eq!(rows, ["decode 80", "meanwhile 0"]);
}

#[test]
fn the_slowest_step_is_named_with_its_cause() {
    let text = Torch::new().training(0).written().stdout("steps a");

    assert!(
        text.contains("ProfilerStep#2 was slowest: 130 ms, or 30.0 ms more"),
        "{text}"
    );
    assert!(text.contains("30.0 ms more on waiting for input"), "{text}");
}

#[test]
fn phases_that_repeat_in_turn_are_steps_and_the_user_can_choose_others() {
    let mut trace = Torch::new();
    for start in [100, 200, 300, 400] {
        trace
            .annotation("load", start..start + 20)
            .annotation("solve", start + 20..start + 90);
        trace
            .launch(start + 25)
            .compute("k", start + 30..start + 80);
    }
    let folder = trace.written();

    let found = sorted_rows(&folder.stdout("steps a --csv"), "duration_ns");
    let chosen = sorted_rows(&folder.stdout("steps a --csv --step solve"), "duration_ns");

    assert_eq!(found, ["90"; 4]);
    assert_eq!(chosen, ["70"; 4]);
    assert!(
        folder
            .complaint("steps a --step none", 0)
            .contains("no steps were found")
    );
}

#[test]
fn the_late_rank_is_named_in_each_step_whatever_its_clock_says() {
    let folder = folder_with_late_rank(7 * MS);

    let text = folder.stdout("ranks ranks");

    assert!(
        text.starts_with("Rank 2 is waited for longest: 75.0 ms"),
        "{text}"
    );
    assert!(
        text.contains("2.json likely belongs 7.00 ms earlier"),
        "{text}"
    );
    assert_eq!(
        text.lines()
            .filter(|line| line.contains("ProfilerStep") && line.contains("Rank 2"))
            .count(),
        3
    );
    assert!(
        finding(&folder.summary("ranks"), "straggler").contains("Rank 2 keeps the others waiting")
    );
}

#[test]
fn a_clock_is_corrected_only_by_over_a_microsecond() {
    let is_offered = |clock_error| {
        let text = folder_with_late_rank(clock_error).stdout("ranks ranks");
        text.contains("likely belongs")
    };

    assert!(!is_offered(999));
    assert!(is_offered(1_001));
}

#[test]
fn the_caveats_of_ranks_come_with_their_csv_too() {
    let output = folder_with_late_rank(7 * MS).run_with(["ranks", "ranks", "--csv"]);

    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.contains("2.json likely belongs"), "{stderr}");
}

#[test]
fn aligned_clocks_say_that_they_are_inferred_and_are_saved() {
    let folder = folder_with_late_rank(7 * MS);

    folder.stdout("export ranks --align-ranks -o all.gpulanes");

    let summary = folder.summary("all.gpulanes");
    assert_eq!(summary["sources"][2]["alignment"]["method"], "collectives");
    assert!(
        !folder
            .stdout("ranks all.gpulanes")
            .contains("likely belongs")
    );
}

#[test]
fn the_headline_of_one_process_is_about_its_streams() {
    let text = Torch::new().training(0).written().stdout("summary a");

    assert!(
        text.contains("50 % of communication is hidden behind compute, and 60.0 ms is exposed."),
        "{text}"
    );
}

#[test]
fn ranks_that_arrive_together_are_not_said_to_wait() {
    let folder = Folder::new();
    Torch::of_rank(0).training(0).write(&folder, "ranks/0.json");
    Torch::of_rank(1).training(0).write(&folder, "ranks/1.json");

    let summary = folder.summary("ranks");

    let message = finding(&summary, "communication-exposed");
    assert!(message.contains("of communication it ran no other kernel"));
    assert!(!message.contains("was a wait"), "{message}");
}

#[test]
fn communication_exposed_needs_a_tenth_of_the_time() {
    let message_for = |exposed_ms: i64| {
        let mut trace = Torch::new();
        trace.launch(5).compute("gemm", MS..(101 - exposed_ms) * MS);
        trace.launch(6).all_reduce(50 * MS..101 * MS);
        message(&trace, "communication-exposed")
    };

    assert!(message_for(10).contains("For 10.0 ms of its 51.0 ms of communication"));
    assert_eq!(message_for(9), "");
}

#[test]
fn copy_bound_needs_more_exposed_copying_than_kernels() {
    let message_for = |copy_ms: i64| {
        let mut trace = Torch::new();
        trace.launch(5).compute("gemm", MS..11 * MS);
        trace
            .call("cudaMemcpyAsync", 6..7)
            .copy(1 << 20, 11 * MS..(11 + copy_ms) * MS);
        message(&trace, "copy-bound")
    };

    assert!(message_for(11).contains("pageable host memory"));
    assert_eq!(message_for(10), "");
}

#[test]
fn sync_bound_needs_frequent_waits() {
    let message_for = |launches_per_wait| {
        let mut trace = Torch::new();
        for index in 1..=180 {
            let start = index * MS;
            trace.launch(start - 9).compute("k", start..start + MS / 2);
            if index % launches_per_wait == 0 {
                trace.call("cudaDeviceSynchronize", start..start + MS / 2 + 9);
            }
        }
        message(&trace, "sync-bound")
    };

    assert!(message_for(2).contains("90 synchronizations for 180 launches"));
    assert_eq!(message_for(4), "");
}

#[test]
fn input_bound_needs_the_gpu_to_be_idle_during_the_fetch() {
    let message_for = |first_kernel_ms: i64| {
        let mut trace = Torch::new();
        trace.launch(5).compute("k", MS..first_kernel_ms * MS);
        trace.annotation("DataLoader", 40 * MS..60 * MS);
        trace.launch(60 * MS).compute("k", 61 * MS..101 * MS);
        message(&trace, "input-bound")
    };

    assert!(message_for(50).contains("idle for 10.0 ms"));
    assert_eq!(message_for(51), "");
}

#[test]
fn a_run_that_only_slices_its_kernels_is_worse_and_can_fail_a_script() {
    let folder = Folder::new();
    for (name, kernel_count, length) in [("whole", 40, 16_000), ("sliced", 640, 1_100)] {
        let mut trace = Torch::new();
        for index in 1..=kernel_count {
            trace
                .launch(index)
                .compute("k", index * length..(index + 1) * length)
                .with(json!({"grid": [6_400 / kernel_count, 1, 1], "block": [256, 1, 1]}));
        }
        trace.write(&folder, name);
    }

    let text = folder.stdout("compare whole sliced --fail-if-slower 11");

    assert!(text.contains("+10.0 %, worse"), "{text}");
    assert!(!text.contains("14.5"), "{text}");
    assert!(
        folder
            .complaint("compare whole sliced --fail-if-slower 9", 3)
            .contains("Span of the work")
    );
}

#[test]
fn the_name_of_a_stream_is_saved_and_made_anonymous() {
    let folder = Torch::new().training(0).written();

    folder.stdout("export a --stream-name 20=gradients -o named.gpulanes");
    folder.stdout("export a --stream-name 20=/home/someone/sync --anonymize -o bare.gpulanes");

    assert_has(
        &folder.figure_texts("named.gpulanes"),
        &["gradients, stream 20"],
    );
    assert!(
        !folder
            .figure_texts("bare.gpulanes")
            .concat()
            .contains("someone")
    );
    assert!(
        folder
            .complaint("summary a --stream-name 9=x", 2)
            .contains("no stream 9")
    );
}

#[test]
fn a_figure_has_a_legend_for_each_way_of_colouring() {
    let folder = Torch::new().training(0).written();

    assert_has(
        &folder.figure_texts("a"),
        &["matrix", "hidden communication", "Ranges on the GPU"],
    );

    let has = |arguments, entry: &str| {
        folder
            .figure_texts(arguments)
            .iter()
            .any(|text| text == entry)
    };
    assert!(!has("a --color-by process", "matrix"));
    assert!(has("a --color-by name", "relu_elementwise"));
}

#[test]
fn a_step_that_launches_nothing_takes_no_time_from_the_one_before() {
    let mut trace = Torch::new();
    trace
        .annotation("ProfilerStep#1", 10..20)
        .annotation("ProfilerStep#2", 20..30);
    trace.launch(11).compute("k", 15..1_000);

    let rows = sorted_rows(&trace.written().stdout("steps a --csv"), "step compute_ns");

    assert_eq!(rows, ["1 985", "2 0"]);
}

#[test]
fn layers_are_no_steps_and_a_single_named_step_is_one() {
    let mut trace = Torch::new();
    for layer in 1..=12 {
        let start = 100 * layer;
        trace
            .annotation(&format!("layer {layer}"), start..start + 90)
            .launch(start)
            .compute("k", start + 5..start + 80);
    }
    assert!(trace.written().complaint("steps a", 0).contains("no steps"));

    trace.annotation("step[decode]", 50..2_000);
    assert!(
        trace
            .written()
            .stdout("steps a")
            .contains("1 step of step[decode]")
    );
}

#[test]
fn an_extract_lists_only_the_steps_that_it_has_whole() {
    let folder = Torch::new().training(0).written();

    folder.stdout("export a --from 50ms --to 250ms -o part.gpulanes");

    let rows = sorted_rows(
        &folder.stdout("steps part.gpulanes --csv"),
        "name duration_ns",
    );
    assert_eq!(rows, ["ProfilerStep#2 130000000"]);
}

#[test]
fn ranges_of_one_span_keep_their_nesting_in_a_saved_file() {
    let mut trace = Torch::new();
    for start in (100..5_000).step_by(10) {
        trace
            .operator("aten::outer", start..start + 5)
            .operator("aten::inner", start..start + 5)
            .launch(start)
            .compute("k", start..start + 1);
    }
    let folder = trace.written();
    folder.stdout("export a -o saved.gpulanes");

    for file in ["a", "saved.gpulanes"] {
        let rows = sorted_rows(
            &folder.stdout(&format!("ranges {file} --csv")),
            "name direct_gpu_ns",
        );
        assert_eq!(rows, ["aten::inner 490", "aten::outer 0"], "{file}");
    }
}

/// The count of collectives and the waiting of each rank. A rank is a list of the starts and ends
/// of its kernels in ms, each with the range around its launch.
fn waits_of(ranks: &[&[(&str, i64, i64)]]) -> Vec<String> {
    let folder = Folder::new();
    for (rank, kernels) in (0..).zip(ranks) {
        let mut trace = Torch::of_rank(rank);
        for &(range, start, end) in *kernels {
            let called = start * MS - 10;
            trace
                .annotation(range, called..called + 5)
                .launch(called)
                .kernel(
                    "ncclKernel_SendRecv",
                    COMMUNICATION_STREAM,
                    start * MS..end * MS,
                );
        }
        trace.write(&folder, &format!("ranks/{rank}.json"));
    }

    sorted_rows(
        &folder.stdout("ranks ranks --csv"),
        "rank collective_count waiting_ns",
    )
}

#[test]
fn collectives_are_not_paired_merely_because_they_are_equally_many() {
    let op = "nccl:all_to_all";

    let waits = waits_of(&[
        &[(op, 10, 20), (op, 100, 190), (op, 300, 305)],
        &[(op, 14, 20), (op, 200, 202), (op, 301, 305)],
    ]);

    assert_eq!(waits, ["0 2 5000000", "1 2 0"]);
}

#[test]
fn the_range_around_a_launch_tells_operations_apart_and_sends_are_left_out() {
    let waits = waits_of(&[
        &[("nccl:all_reduce", 10, 20), ("nccl:send 0->1", 30, 40)],
        &[("nccl:all_to_all", 15, 20), ("nccl:recv 1<-0", 35, 40)],
    ]);

    assert_eq!(waits, ["0 0 0", "1 0 0"]);
}

#[test]
fn a_short_trace_does_not_keep_the_other_ranks_from_matching() {
    let op = "nccl:all_reduce";

    let waits = waits_of(&[
        &[(op, 15, 20)],
        &[(op, 15, 20), (op, 30, 40)],
        &[(op, 15, 20), (op, 37, 40)],
    ]);

    assert_eq!(waits, ["0 1 0", "1 2 7000000", "2 2 0"]);
}

#[test]
fn the_span_of_a_run_includes_its_copies_and_another_program_is_pointed_out() {
    let folder = Folder::new();
    for (name, kernel, copy_ms) in [("before", "one", 20), ("after", "other", 200)] {
        let mut trace = Torch::new();
        trace.launch(5).compute(kernel, MS..6 * MS);
        trace
            .call("cudaMemcpyAsync", 6..7)
            .copy(1, 6 * MS..(6 + copy_ms) * MS)
            .write(&folder, name);
    }

    let complaint = folder.complaint("compare before after --fail-if-slower 5", 3);

    assert!(complaint.contains("205 ms"), "{complaint}");
    assert!(complaint.contains("may be another program"), "{complaint}");
}
