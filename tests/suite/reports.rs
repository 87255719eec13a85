//! Nsight Systems reports, as the project's own writer makes them.

use std::mem::swap;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::export::{ENDINGS, plain_text};
use crate::fixtures::nsys::{SESSION_START, global_id};
use crate::fixtures::report::wire::{CLOSING_BYTES, Message, Parts};
use crate::fixtures::report::{ClockStyle, Kernel, Report, activity};
use crate::fixtures::*;

const MS: i64 = 1_000_000;
const CAP: &str = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE";
const SECRET: &str = "TOKEN=hush";
const NEWER_VERSION: [u32; 3] = [2027, 1, 1];
/// Keeps an nsys that is installed on this machine out of a test.
const NO_NSYS: &str = "--nsys nowhere";

/// Two processes whose kernels overlap, and some of every other kind of record.
pub fn busy_report() -> Report {
    let mut report = Report::new();
    report.events_per_batch = 8;
    report
        .mps_clues(&format!("{SECRET} ./run"))
        .launch_variable(SECRET);
    report.process_with_environment(55, "bystander", &[SECRET]);

    for (pid, name, kernel) in [
        (101, "train", "void gemm<float>(float*)"),
        (102, "serve", "conv2d(int)"),
    ] {
        report.process_with_environment(pid, name, &[SECRET, "HOME=/home/someone"]);
        let thread_name = report.string(name);
        report.main_thread(pid, thread_name);

        for start in [20 * MS, 40 * MS, 60 * MS] {
            report
                .kernel(pid, 70, kernel, start, start + 15 * MS)
                .launch(pid, start - 9_000, start - 4_000);
        }
        report.copy(pid, MS, 2 * MS).range(pid, "step", MS, 80 * MS);
    }

    report
        .turn(101, MS, 2 * MS)
        .sample(MS, 40, 1_500_000_000)
        .sample(2 * MS, 60, 2_600_000_000);
    report
}

fn summary_of_report(report: &Report) -> Value {
    let folder = Folder::new();
    folder.write("run", report.bytes());
    folder.summary(&format!("run {NO_NSYS}"))
}

/// What the program says of a file that it must refuse.
fn refusal_of(bytes: &[u8]) -> String {
    let folder = Folder::new();
    folder.write("run", bytes);
    folder.complaint(&format!("summary run {NO_NSYS}"), 1)
}

#[track_caller]
fn only_warning(summary: &Value) -> &Value {
    let warnings = summary["sources"][0]["warnings"].as_array().unwrap();
    assert_eq!(warnings.len(), 1, "{}", summary["sources"]);
    &warnings[0]
}

#[track_caller]
fn assert_warning_says(warning: &Value, wanted: &str) {
    let message = warning["message"].as_str().unwrap();
    assert!(message.contains(wanted), "{message}");
}

fn exported_rows(folder: &Folder, file: &str) -> Vec<String> {
    folder.stdout(&format!("export {file} -o out.csv --force {NO_NSYS}"));
    rows_without_source(&plain_text(folder, "out.csv"))
}

/// The rows of a CSV export, sorted, without the file's name and with tabs between their cells.
pub fn rows_without_source(csv: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for record in csv::Reader::from_reader(csv.as_bytes()).records() {
        let record = record.unwrap();
        let cells: Vec<_> = record.iter().skip(1).collect();
        rows.push(cells.join("\t"));
    }
    rows.sort();
    rows
}

// What a sound report gives.

#[derive(Clone, Copy, Debug)]
enum Item {
    Kernel { stream: i64, name: &'static str },
    Copy,
    Range(&'static str),
    Turn,
}

fn any_name() -> impl Strategy<Value = &'static str> {
    let names = vec!["void gemm<float>(float*)", "conv2d", "k\"é", "MPI_Send"];
    prop::sample::select(names)
}

fn any_item() -> impl Strategy<Value = Item> {
    prop_oneof![
        4 => (1..4_i64, any_name()).prop_map(|(stream, name)| Item::Kernel { stream, name }),
        1 => Just(Item::Copy),
        1 => any_name().prop_map(Item::Range),
        1 => Just(Item::Turn),
    ]
}

#[derive(Clone, Copy, Debug)]
struct PlacedItem {
    item: Item,
    pid: i64,
    start: i64,
    length: i64,
}

fn any_placed_item() -> impl Strategy<Value = PlacedItem> {
    let fields = (any_item(), 1..4_i64, -500..5_000_i64, 1..400_i64);
    fields.prop_map(|(item, pid, start, length)| PlacedItem {
        item,
        pid,
        start,
        length,
    })
}

fn write_to_both(export: &Nsys, report: &mut Report, items: &[PlacedItem]) {
    for (index, placed) in (0..).zip(items) {
        let pid = placed.pid;
        let start = placed.start;
        let end = start + placed.length;
        export.process(pid, "job");
        report.process(pid, "job");

        match placed.item {
            Item::Kernel { stream, name } => {
                export.kernel(pid, stream, name, start, end);
                export.launch(pid, start - 9, start - 1);
                report.kernel(pid, stream, name, start, end);
                report.launch(pid, start - 9, start - 1);
            }
            Item::Copy => {
                export.copy(pid, start, end);
                report.copy(pid, start, end);
            }
            Item::Range(text) => {
                export.range(pid, text, start, end);
                report.range(pid, text, start, end);
            }
            Item::Turn => {
                // Turns never overlap, so each gets a slot of its own.
                let slot = 500 * index;
                export.turn(pid, slot, slot + placed.length);
                report.turn(pid, slot, slot + placed.length);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_report_gives_the_events_of_an_export_with_the_same_data(
        items in prop::collection::vec(any_placed_item(), 1..60),
        events_per_batch in 1..40_usize,
    ) {
        let folder = Folder::new();
        let mut report = Report::new();
        report.events_per_batch = events_per_batch;
        write_to_both(&folder.nsys("export"), &mut report, &items);
        folder.write("report", report.bytes());

        let rows = exported_rows(&folder, "report");

        prop_assert!(rows.len() >= items.len());
        prop_assert_eq!(rows, exported_rows(&folder, "export"));
    }
}

#[test]
fn a_report_opens_packed_bundled_or_with_stray_bytes_around_it() {
    let report = busy_report();
    let plain = summary_of_report(&report);
    assert_eq!(plain["sources"][0]["format"], "nsys-rep");
    assert_eq!(plain["gpus"][0]["overlap_ns"], 45 * MS);
    assert_eq!(warnings(&plain, 0), []);

    let bytes = report.bytes();
    let packed = gzip(&bytes);
    let bundled = others::zip(&[("run.nsys-rep", &bytes)]);
    let with_stray_bytes = [b"\r\n", &bytes[..], b"\r\n"].concat();
    for sent in [packed, bundled, with_stray_bytes] {
        let folder = Folder::new();
        folder.write("sent", sent);

        let summary = folder.summary(&format!("sent {NO_NSYS}"));
        assert_eq!(summary["gpus"], plain["gpus"]);
    }
}

#[test]
fn memsets_whole_graphs_and_retyped_copies_are_work_and_synchronization_is_not() {
    let mut report = Report::new();
    report.copy_type = 142;
    report.copy(5, 100, 130);

    let place = report.copies[0];
    let memset = activity(&place, 2).bytes(103, Message::new().number(1, 16));
    let graph = activity(&place, 7).bytes(107, Message::new().number(1, 4));
    let synchronization = activity(&place, 5).bytes(105, Message::new());
    report.event(80, 107, memset);
    report.event(130, 107, graph);
    report.event(106, 107, synchronization);
    report.stated_counts.insert(5, vec![2]);

    let summary = summary_of_report(&report);

    for key in ["copy_sum_ns", "memset_sum_ns", "graph_sum_ns", "busy_ns"] {
        assert_eq!(summary["gpus"][0][key], 30, "{key}");
    }
    assert_eq!(warnings(&summary, 0), [("graphs-only", 1)]);
}

#[test]
fn clock_metrics_do_not_wrap_and_an_impossible_one_is_a_gap() {
    let summary = summary_of_report(busy_report().sample(3 * MS, 50, 3_700_000_000));
    assert_eq!(warnings(&summary, 0), [("missing-value", 1)]);

    let counters = &summary["gpus"][0]["counters"];
    assert_eq!(column(counters, "kind"), json!(["sm_active", "clock"]));
    assert_eq!(column(counters, "min"), json!([40, 1_500]));
    assert_eq!(column(counters, "max"), json!([60, 2_600]));
}

#[test]
fn a_range_that_never_ended_is_a_tick() {
    let mut report = busy_report();
    report.range(101, "endless", MS, i64::MAX - 5);

    let summary = summary_of_report(&report);

    assert_eq!(warnings(&summary, 0), [("unfinished", 1)]);
}

#[test]
fn a_kernel_without_times_is_left_out_with_a_warning() {
    let mut report = busy_report();
    report.kernel(101, 70, "k", 0, 0);
    report.launch(101, 70 * MS, 71 * MS);

    let summary = summary_of_report(&report);

    assert_eq!(warnings(&summary, 0), [("untimed", 1)]);
}

#[test]
fn a_capture_that_began_in_mid_run_may_lack_its_first_launch_calls() {
    let mut report = busy_report();
    report.launches.remove(0);
    assert_eq!(summary_of_report(&report)["gpus"][0]["kernel_count"], 6);
}

#[test]
fn the_profiler_may_state_its_count_in_parts_or_as_a_running_total() {
    for counts in [vec![3, 4], vec![3, 7], vec![7, 7]] {
        let mut report = busy_report();
        report.stated_counts.insert(101, counts);
        assert_eq!(warnings(&summary_of_report(&report), 0), []);
    }
}

#[test]
fn a_report_without_gpu_work_says_so() {
    let mut report = Report::new();
    report.process(5, "job");

    let said = refusal_of(&report.bytes());
    let cause = "run: is a whole Nsight Systems report, but holds no GPU work";
    assert!(said.contains(cause), "{said}");
    assert!(said.contains("--trace cuda"), "{said}");
    assert!(!said.contains("unverified"), "{said}");

    report.version = NEWER_VERSION;
    let said = refusal_of(&report.bytes());
    assert!(said.contains("holds no GPU work"), "{said}");
    assert!(said.contains("Its version is unverified"), "{said}");
}

#[test]
fn each_style_of_clock_gives_the_anchor_and_the_zone() {
    for clock in [ClockStyle::Offsets, ClockStyle::Both, ClockStyle::Readings] {
        let mut report = Report::new();
        report.clock = clock;
        report.zone_minutes = 330;
        report.kernel(5, 7, "k", 0, SECOND);
        let folder = Folder::new();
        folder.write("run", report.bytes());

        folder.stdout(&format!("export run -o out.json {NO_NSYS}"));
        let trace: Value = serde_json::from_str(&plain_text(&folder, "out.json")).unwrap();
        assert_eq!(trace["baseTimeNanoseconds"], SESSION_START, "{clock:?}");

        let texts = folder.figure_texts("run --wall-clock");
        assert_has(&texts, &["UTC+05:30", "20:36:"]);
    }
}

#[test]
fn the_oldest_reports_have_no_anchor_and_no_version_in_their_header() {
    let mut report = busy_report();
    report.version = [2019, 6, 1];
    report.clock = ClockStyle::Unanchored;

    let summary = summary_of_report(&report);
    assert_eq!(summary["sources"][0]["alignment"]["method"], "start");
    assert_eq!(warnings(&summary, 0), []);
}

// MPS caps and environments.

fn caps_of(report: &Report) -> Value {
    let summary = summary_of_report(report);
    let clients = column(&summary["gpus"][0]["processes"], "mps");
    column(&clients, "cap_percent")
}

#[test]
fn each_client_has_the_cap_of_its_own_environment() {
    let mut report = Report::new();
    report.mps_clues(&format!("{CAP}=70 ./a & {CAP}=30 ./b & ./c"));
    report.process_with_environment(101, "a", &[&format!("{CAP}=70"), SECRET]);
    report.process_with_environment(102, "b", &[SECRET, &format!("{CAP}=30")]);
    report.process_with_environment(103, "c", &[&format!("OLD_{CAP}=10")]);
    report.process_with_environment(104, "untraced", &[&format!("{CAP}=5")]);
    for pid in [101, 102, 103] {
        report.kernel(pid, 7, "k", MS, 9 * MS);
    }

    assert_eq!(caps_of(&report), json!([70, 30, null]));
}

#[test]
fn without_a_cap_in_any_environment_the_launch_gives_it() {
    let mut report = busy_report();
    report.launch_variable(&format!("{CAP}=40"));

    assert_eq!(caps_of(&report), json!([40, 40]));
}

#[test]
fn a_process_that_sees_fewer_sms_is_likely_capped() {
    let mut report = Report::new();
    report.kernel(101, 7, "k", MS, 9 * MS);
    report.kernel(102, 7, "k", MS, 9 * MS);
    report.seen_sms = [(101, 16), (102, 80)].into();

    assert_eq!(caps_of(&report), json!([20, null]));
}

#[track_caller]
fn assert_no_output_has_the_secret(report: &Report) {
    let folder = Folder::new();
    folder.write("run", report.bytes());

    let mut outputs = folder.figure_texts(&format!("run --expand {NO_NSYS}"));
    for command in ["summary run", "summary --json run", "kernels --csv run"] {
        outputs.push(folder.stdout(command));
        outputs.push(folder.complaint(command, 0));
    }
    for ending in ENDINGS {
        folder.stdout(&format!("export run -o out.{ending}"));
        outputs.push(plain_text(&folder, &format!("out.{ending}")));
    }

    assert_has(&outputs, &["gemm"]);
    for output in outputs {
        assert!(!output.contains("hush"), "{output}");
    }
}

#[test]
fn environments_and_command_lines_appear_in_no_output() {
    for name in [
        "train --token hush",
        "python train.py wandb.key=hush",
        "worker redis://user:hush@host",
    ] {
        let mut report = busy_report();
        report.process(101, name);
        assert_no_output_has_the_secret(&report);
    }
}

#[test]
fn a_name_that_leads_to_an_environment_does_not_show_it() {
    let mut report = busy_report();
    let environment = report.string(&format!("{SECRET}\0USER=someone\0"));

    // A thread, a kernel and a range each have the environment for a name.
    report.kernel(103, 7, "k", MS, 2 * MS);
    report.main_thread(103, environment);
    report.kernels[0].name = environment;
    let range = Message::new()
        .number(1, 59)
        .number(2, MS)
        .number(10, 2 * MS)
        .number(12, environment)
        .number(9, global_id(101) | 101);
    report.event(59, 102, range);

    assert_no_output_has_the_secret(&report);
}

// Other versions.

#[test]
fn a_newer_version_that_passes_the_checks_is_unverified() {
    let mut report = busy_report();
    report.version = [2026, 1, 3];
    let verified = summary_of_report(&report);
    assert_eq!(warnings(&verified, 0), []);

    report.version = NEWER_VERSION;
    let newer = summary_of_report(&report);
    let warning = only_warning(&newer);
    assert_eq!(warning["kind"], "unverified");
    assert_warning_says(warning, "2027.1.1");
    assert_eq!(newer["gpus"], verified["gpus"]);
}

#[track_caller]
fn assert_opens_with_one_warning(report: &Report, wanted: &str) {
    let summary = summary_of_report(report);
    assert_warning_says(only_warning(&summary), wanted);
}

#[test]
fn what_cannot_be_checked_or_understood_gets_a_warning() {
    let mut uncounted = busy_report();
    uncounted.stated_counts = [(101, Vec::new())].into();
    assert_opens_with_one_warning(&uncounted, "the profiler's own count");

    let mut odd_metric = busy_report();
    odd_metric.clock_metric_code = 9;
    assert_opens_with_one_warning(
        &odd_metric,
        "GPU metrics whose numbers are of an unknown type",
    );

    let mut odd_samples = busy_report();
    odd_samples.sample_type += 1;
    assert_opens_with_one_warning(
        &odd_samples,
        "Samples of a type that the report does not describe",
    );

    let mut odd_activity = busy_report();
    let payload = activity(&odd_activity.copies[0], 9).bytes(109, Message::new());
    odd_activity.event(151, 107, payload);
    assert_opens_with_one_warning(&odd_activity, "GPU activity of an unknown kind");
}

fn with_each_kernel(change: impl Fn(&mut Kernel)) -> Report {
    let mut report = busy_report();
    for kernel in &mut report.kernels {
        change(kernel);
    }
    report
}

fn with_kernel_times(change: impl Fn(i64) -> i64) -> Report {
    with_each_kernel(|kernel| {
        kernel.place.start = change(kernel.place.start);
        kernel.place.end = change(kernel.place.end);
    })
}

#[test]
fn changes_that_a_version_might_make_to_kernel_times_are_caught() {
    let reversed = with_each_kernel(|kernel| swap(&mut kernel.place.start, &mut kernel.place.end));
    assert_newer_version_is_refused(reversed, "ends before it starts");

    let length_for_end = with_each_kernel(|kernel| kernel.place.end -= kernel.place.start);
    assert_newer_version_is_refused(length_for_end, "ends before it starts");

    let picoseconds = with_kernel_times(|time| time * 1_000);
    assert_newer_version_is_refused(picoseconds, "lies outside the capture");

    let since_1970 = with_kernel_times(|time| time + SESSION_START);
    assert_newer_version_is_refused(since_1970, "lies outside the capture");

    let microseconds = with_kernel_times(|time| time / 1_000);
    assert_newer_version_is_refused(microseconds, "starts before its launch call");

    let earlier = with_kernel_times(|time| time - 10 * MS);
    assert_newer_version_is_refused(earlier, "starts before its launch call");
}

#[test]
fn changes_that_a_version_might_make_to_kernel_fields_are_caught() {
    let moved_payload = with_each_kernel(|kernel| kernel.payload_field = 140);
    let miscount = "the profiler counted 7 CUDA events of pid 101, and 4 were found";
    assert_newer_version_is_refused(moved_payload, miscount);

    let device_for_context =
        with_each_kernel(|kernel| swap(&mut kernel.place.context, &mut kernel.place.device));
    assert_newer_version_is_refused(device_for_context, "a context that is not listed");

    let stream_for_context =
        with_each_kernel(|kernel| swap(&mut kernel.place.context, &mut kernel.place.stream));
    assert_newer_version_is_refused(stream_for_context, "a context that is not listed");

    let stream_for_correlation =
        with_each_kernel(|kernel| swap(&mut kernel.place.stream, &mut kernel.place.correlation));
    assert_newer_version_is_refused(stream_for_correlation, "has no launch call");

    let bytes_for_registers =
        with_each_kernel(|kernel| swap(&mut kernel.registers, &mut kernel.static_shared_bytes));
    assert_newer_version_is_refused(bytes_for_registers, "launch shape");
}

#[test]
fn moved_names_shapes_and_calls_are_caught() {
    let mut shifted_names = busy_report();
    for kernel in &mut shifted_names.kernels {
        kernel.name -= 1;
        kernel.short_name -= 1;
    }
    assert_newer_version_is_refused(shifted_names, "short names do not fit");

    let mut swapped_shape = busy_report();
    swapped_shape.kernels[0].grid = [256, 1, 1];
    swapped_shape.kernels[0].block = [4_096, 1, 1];
    assert_newer_version_is_refused(swapped_shape, "launch shape");

    let mut retyped_calls = busy_report();
    for launch in &mut retyped_calls.launches {
        launch.event_type = 152;
    }
    assert_newer_version_is_refused(retyped_calls, "the profiler counted");

    let mut renamed_call = busy_report();
    renamed_call.launches[0].name += 1;
    assert_newer_version_is_refused(renamed_call, "a CUDA call has the name of something else");
}

#[track_caller]
fn assert_newer_version_is_refused(mut report: Report, cause: &str) {
    report.version = NEWER_VERSION;

    let said = refusal_of(&report.bytes());

    let wanted = [
        "error: run: is a report of Nsight Systems 2027.1.1 that fails a self-check",
        cause,
        "Install Nsight Systems 2027.1 or later",
        "`nsys export --type sqlite run`",
    ];
    assert_has(&[said], &wanted);
}

// Damage.

#[test]
fn every_cut_is_refused_as_one() {
    const FIRST_WORDS: &str = "NVIDIA Tegra Profiler Report";

    let bytes = busy_report().bytes();
    assert!(bytes.ends_with(CLOSING_BYTES));
    let lengths = FIRST_WORDS.len()..bytes.len();
    let folder = Folder::new();
    for length in lengths.clone() {
        folder.write(&format!("cuts/{length}"), &bytes[..length]);
    }

    let output = folder.run(&format!("summary cuts {NO_NSYS}"));

    let said = String::from_utf8(output.stderr).unwrap();
    let clear_refusals = said
        .lines()
        .filter(|line| line.contains("report that is cut off") && line.contains("copy it again"));
    assert_eq!(clear_refusals.count(), lengths.len(), "{said}");
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stdout.is_empty());
}

#[track_caller]
fn assert_refused_as_damaged(parts: &Parts, cause: &str) {
    let said = refusal_of(&parts.pack());
    assert_has(&[said], &[cause, "It is likely damaged, so copy it again"]);
}

#[test]
fn frames_that_contradict_the_counts_are_refused() {
    let mut two_batches = busy_report().parts();
    two_batches.batches.truncate(2);
    assert_refused_as_damaged(&two_batches, "as many events as it says");

    let mut no_last_batch = busy_report().parts();
    no_last_batch.batches.pop();
    assert_refused_as_damaged(&no_last_batch, "as many events as it says");

    let mut extra_string = busy_report().parts();
    extra_string.strings = extra_string.strings.bytes(1, "extra");
    assert_refused_as_damaged(&extra_string, "as many strings as it says");

    let mut no_thread_names = busy_report().parts();
    no_thread_names.thread_names = Some(Message::new());
    assert_refused_as_damaged(&no_thread_names, "as many thread names as it says");

    let mut no_payload = busy_report().parts();
    no_payload.batches[0] = Message::new().bytes(1, Message::new().number(1, 79));
    assert_refused_as_damaged(&no_payload, "one type and one payload");

    let mut uncounted_frame = busy_report().parts();
    uncounted_frame.counts = uncounted_frame.counts.number(5, 0);
    assert_refused_as_damaged(&uncounted_frame, "data after its last known frame");

    let mut other_compression = busy_report().parts();
    other_compression.compression = "zstd";
    assert_refused_as_damaged(&other_compression, "not LZ4");
}

#[test]
fn a_small_file_cannot_claim_millions_of_records() {
    let mut many_strings = busy_report().parts();
    many_strings.strings = Message::new().repeated(1, std::iter::repeat_n("x", 1 << 20));
    many_strings.counts = many_strings.counts.number(3, 1 << 20);

    let mut many_events = busy_report().parts();
    let huge_batch = Message::new().repeated(2, std::iter::repeat_n("", 1 << 20));
    many_events.batches.push(huge_batch);

    for parts in [many_strings, many_events] {
        let said = refusal_of(&parts.pack());
        assert_has(&[said], &["more records than it has room for"]);
    }
}

fn flip_bit(bytes: &mut [u8], place: Index) {
    let bit = place.index(8 * bytes.len());
    bytes[bit / 8] ^= 1 << (bit % 8);
}

proptest! {
    #![proptest_config(seeded(12))]

    /// One run takes many files, since starting the program costs more than reading one.
    #[test]
    fn flipped_bits_never_crash_or_show_an_environment(
        flips in prop::collection::vec(any::<[Index; 2]>(), 100),
    ) {
        let sound = busy_report().parts();
        let folder = Folder::new();
        for (number, &[message, place]) in flips.iter().enumerate() {
            let mut packed = sound.pack();
            flip_bit(&mut packed, place);
            folder.write(&format!("flipped/packed-{number}"), packed);

            let mut parts = sound.clone();
            flip_bit(&mut message.get_mut(&mut parts.messages()).0, place);
            folder.write(&format!("flipped/unpacked-{number}"), parts.pack());
        }

        for command in ["render flipped -o out.svg --width 400", "export flipped -o out.csv"] {
            let said = folder.complaint(&format!("{command} {NO_NSYS}"), 1);
            prop_assert!(said.contains("error: flipped/"), "{}", said);
            prop_assert!(!said.contains("hush"), "{}", said);
        }

        let rows = plain_text(&folder, "out.csv");
        prop_assert!(rows.contains("gemm"));
        prop_assert!(!rows.contains("hush"));
    }
}

// The user's nsys.

/// A folder with an nsys that gives the same export for any report.
#[cfg(unix)]
fn folder_with_fake_nsys() -> Folder {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new();
    folder.nsys("export").overlapping_pair().mps_clues(SECRET);
    folder.write("fake-nsys", "#!/bin/sh\necho >> runs\ncp export \"$7\"\n");
    std::fs::set_permissions(folder.path("fake-nsys"), PermissionsExt::from_mode(0o755)).unwrap();
    folder
}

#[cfg(unix)]
#[test]
fn only_a_report_that_fails_a_check_goes_to_nsys_and_no_environment_is_cached() {
    let folder = folder_with_fake_nsys();
    let mut report = busy_report();
    report.version = NEWER_VERSION;
    folder.write("passes", report.bytes());
    report.kernels[0].payload_field = 140;
    folder.write("fails", report.bytes());

    let read_directly = folder.summary("passes --nsys ./fake-nsys");
    assert_eq!(read_directly["gpus"][0]["kernel_count"], 6);
    assert!(!folder.path("runs").exists(), "nsys was run");

    let read_by_nsys = folder.summary("fails --nsys ./fake-nsys");
    assert_eq!(read_by_nsys["gpus"], folder.summary("export")["gpus"]);
    assert_eq!(warnings(&read_by_nsys, 0), []);

    let cache = folder.path(".cache/gpulanes/reports").read_dir().unwrap();
    let cached: Vec<_> = cache.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(cached.len(), 1, "{cached:?}");

    let contents = plain_text(&folder, cached[0].to_str().unwrap());
    assert!(contents.contains("gemm"));
    assert!(!contents.contains("hush"));
}

#[cfg(unix)]
#[test]
fn a_verified_version_that_only_nsys_can_read_is_called_damaged() {
    let mut wrong_contents = busy_report();
    wrong_contents.kernels[0].place.end = 0;
    let mut wrong_layout = busy_report().parts();
    wrong_layout.batches.remove(1);

    for bytes in [wrong_contents.bytes(), wrong_layout.pack()] {
        let folder = folder_with_fake_nsys();
        folder.write("run", bytes);

        let summary = folder.summary("run --nsys ./fake-nsys");

        let warning = only_warning(&summary);
        assert_eq!(warning["kind"], "malformed");
        assert_warning_says(warning, "its figures may be wrong");
    }
}
