//! Every figure of docs/performance.md's first table, with nsys and Perfetto beside it.
//!
//! `cargo bench --bench speed -- sqlite frames` chooses sections. Inputs are generated once, into `target/tmp`.

#![allow(clippy::unwrap_used)]

mod inputs;
mod programs;
mod window;

use std::path::{Path, PathBuf};
use std::process::Command;

use inputs::{Input, MILLION};
use programs::{Cost, in_turns, measure};

const SECTIONS: [(&str, fn()); 8] = [
    ("sqlite", sqlite),
    ("json", json),
    ("stored", stored),
    ("frames", frames),
    ("answers", answers),
    ("huge", huge),
    ("samples", samples),
    ("corpus", corpus),
];

fn main() {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if let [flag, path, more @ ..] = &arguments[..]
        && flag == "--window"
    {
        return window::run_alone(Path::new(path), !more.is_empty());
    }
    let names = SECTIONS.map(|(name, _)| name);
    assert!(
        arguments.iter().all(|name| names.contains(&&**name)),
        "the sections are {names:?}"
    );
    for (name, section) in SECTIONS {
        if arguments.is_empty() || arguments.iter().any(|chosen| chosen == name) {
            section();
        }
    }
}

fn row(work: &str, result: String) {
    println!("| {work} | {result} |");
}

fn against(ours: Cost, name: &str, theirs: Cost) -> String {
    format!(
        "{ours}; {name}: {theirs}; {:.1} times as fast",
        theirs.seconds / ours.seconds
    )
}

fn sqlite() {
    let (small, large) = (Input::nsys(MILLION), Input::nsys(10 * MILLION));
    let [ours, nsys, tenfold] = in_turns([
        &|| programs::summary(&small),
        &|| programs::nsys_stats(&small),
        &|| programs::summary(&large),
    ]);
    row(
        &format!("`summary`, SQLite, 1 M kernels ({})", small.size()),
        against(ours, "nsys", nsys),
    );
    row(
        &format!("The same, 10 M ({})", large.size()),
        format!(
            "{tenfold}; {:.1} times the time",
            tenfold.seconds / ours.seconds
        ),
    );
}

fn json() {
    let plain = Input::pytorch(MILLION);
    let packed = plain.gzipped();
    let gunzip = || {
        measure(
            Command::new("sh")
                .args(["-c", r#"exec gzip -dc "$0" >/dev/null"#])
                .arg(packed.cached()),
        )
        .0
    };
    let [ours, perfetto, unpacking, gzip] = in_turns([
        &|| programs::summary(&plain),
        &|| programs::perfetto(&plain),
        &|| programs::summary(&packed),
        &gunzip,
    ]);
    row(
        &format!("`summary`, PyTorch JSON, 1 M kernels ({})", plain.size()),
        against(ours, "Perfetto", perfetto),
    );
    row(
        &format!("The same, gzipped ({})", packed.size()),
        against(unpacking, "`gzip -dc`", gzip),
    );
}

fn stored() {
    let original = Input::nsys(10 * MILLION);
    let saved = original.saved();
    let [ours, sqlite] = in_turns([&|| window::opening(saved.cached()), &|| {
        window::opening(original.cached())
    }]);
    row(
        &format!("Opening 10 M kernels as `.gpulanes` ({})", saved.size()),
        against(ours, "SQLite", sqlite),
    );
}

fn frames() {
    let inputs = [
        ("100,000 kernels", Input::nsys(100_000)),
        ("10 M kernels", Input::nsys(10 * MILLION)),
        (
            "8 GPUs with 48 processes each, 10 M kernels",
            Input::recorded(10 * MILLION, 8, 48),
        ),
    ];
    let mut windows = inputs
        .each_ref()
        .map(|(_, input)| window::Window::open(input.cached()).settled());
    // In turns, so that a busy machine slows all alike.
    for dive in 0..window::DIVES {
        windows.iter_mut().for_each(|window| window.dive(dive));
    }
    for ((title, _), window) in inputs.iter().zip(windows) {
        row(&format!("A frame, {title}"), window.frame_times());
    }
}

fn answers() {
    let mut window = window::Window::open(Input::nsys(10 * MILLION).cached()).settled();
    row(
        "Statistics of a range with 8 M kernels",
        window.range_times(),
    );
    for (query, share) in [("attention", "a quarter"), ("void", "most"), ("e", "all")] {
        row(
            &format!("A search that matches {share} of 10 M kernels"),
            window.search_times(query),
        );
    }
}

fn huge() {
    let input = Input::recorded(100 * MILLION, 1, 4);
    let (cost, frames) = window::opening_and_panning(input.cached());
    row(
        &format!("Opening 100 M kernels as `.gpulanes` ({})", input.size()),
        format!("{cost}; frames {frames}"),
    );
}

fn samples() {
    let input = Input::sampled(8, 12 * 3_600);
    let [cost] = in_turns([&|| window::opening(input.cached())]);
    row(
        &format!(
            "Opening 12 hours of 8 GPUs at 10 Hz, {} series each ({})",
            inputs::SERIES,
            input.size()
        ),
        cost.to_string(),
    );
}

/// The largest real files, so that nothing is tuned to the generator alone.
fn corpus() {
    let Some(folder) = std::env::var_os("GPULANES_CORPUS").map(PathBuf::from) else {
        return row("Real files", "not measured: set GPULANES_CORPUS".into());
    };
    let files = walkdir::WalkDir::new(&folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let mut files: Vec<_> = files
        .map(|entry| (programs::unpacked_bytes(entry.path()), entry.into_path()))
        .collect();
    files.sort();
    for (bytes, path) in files.iter().rev().take(8) {
        let [cost] = in_turns([&|| measure(programs::gpulanes().arg("summary").arg(path)).0]);
        let megabytes = *bytes as f64 / 1e6;
        row(
            &path.strip_prefix(&folder).unwrap().to_string_lossy(),
            format!(
                "{megabytes:.1} MB unpacked; {cost}; {:.0} MB/s",
                megabytes / cost.seconds
            ),
        );
    }
}
