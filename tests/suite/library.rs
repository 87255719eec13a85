//! The library gives what the command line prints, with the same options.

use std::time::Duration;

use gpulanes::{OpenError, ReadOptions, Trace};

use crate::fixtures::*;
use crate::mps_logs;

fn open_with(folder: &Folder, files: &[&str], options: &ReadOptions) -> Result<Trace, OpenError> {
    Trace::open_with(files.iter().map(|file| folder.path(file)), options)
}

#[track_caller]
fn assert_same(summary: &gpulanes::summary::Summary, folder: &Folder, arguments: &str) {
    let from_library = serde_json::to_string(summary).unwrap();
    let from_library = without_paths(serde_json::from_str(&from_library).unwrap());

    assert_eq!(from_library, without_paths(folder.summary(arguments)));
}

#[test]
fn offsets_caps_and_ranges_match_their_flags() {
    let folder = Folder::new();
    folder.write(
        "a",
        kineto_trace(101, &[kineto_kernel("gemm", "0", "1000")]),
    );
    folder.write(
        "b",
        kineto_trace(102, &[kineto_kernel("conv", "500", "1000")]),
    );
    let options = ReadOptions::new()
        .same_gpu()
        .offset("b", -250_000)
        .mps_cap(101, 70.0)
        .mps_cap(102, 30.0);
    let flags = "a b --same-gpu --offset b=-250us --mps-cap 101=70 --mps-cap 102=30";

    let trace = open_with(&folder, &["a", "b"], &options).unwrap();

    assert_eq!(trace.summary().gpus[0].together_ns, Some(750_000));
    assert_same(&trace.summary(), &folder, flags);

    let part = trace.summary_of_range(100_000..600_000);
    assert_eq!(part.gpus[0].together_ns, Some(350_000));
    assert_same(&part, &folder, &format!("{flags} --from 100us --to 600us"));

    let open_end = trace.summary_of_range(600_000..i64::MAX);
    assert_same(&open_end, &folder, &format!("{flags} --from 600us"));
}

#[test]
fn zones_intervals_and_starts_match_their_flags() {
    let folder = Folder::new();
    folder.nsys("pair").overlapping_pair();
    folder.write("control", mps_log(mps_logs::CONTROL));
    folder.write("dcgm", others::DCGM);
    let options = ReadOptions::new()
        .timezone("+00:00")
        .interval(None, Duration::from_millis(250))
        .start(Some("dcgm".as_ref()), "2025-06-15T15:06:41Z");
    let flags = "--timezone +00:00 --interval 250ms --start dcgm=2025-06-15T15:06:41Z";

    let trace = open_with(&folder, &["pair", "control", "dcgm"], &options).unwrap();

    assert_same(
        &trace.summary(),
        &folder,
        &format!("pair control dcgm {flags}"),
    );
}

#[test]
fn an_option_that_cannot_apply_is_an_error_that_names_it() {
    let folder = Folder::new();
    folder.nsys("pair").overlapping_pair();
    let none = ReadOptions::new;

    for (options, words) in [
        (none().offset("other", 1), "--offset names other"),
        (none().offset("pair", i64::MIN), "--offset: it is longer"),
        (none().mps_cap(7, 50.0), "names pid 7"),
        (none().mps_cap(101, f64::NAN), "is not a cap"),
        (none().mps_cap(101, 0.0), "is not a cap"),
        (none().timezone("Mars/Olympus"), "is not a time zone"),
        (none().interval(None, Duration::ZERO), "above zero"),
        (none().start(None, "soon"), "--start: "),
    ] {
        let Err(OpenError::Option(error)) = open_with(&folder, &["pair"], &options) else {
            panic!("{options:?} was accepted");
        };
        assert_has(&[error.to_string()], &[words]);
    }

    let missing = open_with(&folder, &["missing"], &none());
    assert!(matches!(missing, Err(OpenError::Read(_))));
}

#[test]
fn a_range_with_nothing_in_it_has_no_work() {
    let folder = Folder::new();
    folder.nsys("pair").overlapping_pair();
    let trace = Trace::open([folder.path("pair")]).unwrap();

    for (start, end) in [
        (3 * SECOND, 2 * SECOND),
        (2 * SECOND, 2 * SECOND),
        (i64::MIN, i64::MIN + 1),
        (i64::MIN + 1, -SECOND),
        (i64::MAX - 1, i64::MAX),
        (i64::MAX, i64::MIN),
    ] {
        let summary = trace.summary_of_range(start..end);
        assert_eq!(summary.gpus[0].work.busy_ns, Some(0), "{start}..{end}");
    }
}
