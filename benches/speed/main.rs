//! Every figure of the first two tables of docs/performance.md, with nsys and Perfetto beside it.
//!
//! `cargo bench --bench speed -- sqlite frames` chooses sections. Inputs are generated once, into
//! `target/tmp`.

#![allow(clippy::unwrap_used)]

mod generator;
mod growth;
mod inputs;
mod large;
mod measure;
mod nsys_file;
mod opening;
mod programs;
mod pytorch_file;
mod readers;
mod report_file;
mod window;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/fixtures/report/wire.rs"]
mod wire;

use std::fs::File;
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;

use inputs::{Input, SERIES_PER_GPU};
use measure::{Cost, in_turns, measure};
use window::{DIVES, Window};

const MILLION: usize = 1_000_000;
const MEASURED_REAL_FILES: usize = 8;

const SECTIONS: [(&str, fn()); 10] = [
    ("report", report),
    ("sqlite", sqlite),
    ("json", json),
    ("stored", stored),
    ("frames", frames),
    ("answers", answers),
    ("billion", large::billion),
    ("samples", samples),
    ("growth", growth::growth),
    ("corpus", corpus),
];

fn main() {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    // Cargo adds this flag.
    arguments.retain(|argument| argument != "--bench");

    match arguments.as_slice() {
        [flag, path, options @ ..] if flag == opening::CHILD_FLAG => {
            opening::run_as_child(Path::new(path), options);
        }
        chosen => run_sections(chosen),
    }
}

/// Runs every section if none is chosen.
fn run_sections(chosen: &[String]) {
    let names = SECTIONS.map(|(name, _)| name);
    for name in chosen {
        assert!(names.contains(&name.as_str()), "the sections are {names:?}");
    }

    for (name, section) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|choice| choice == name) {
            section();
        }
    }
}

fn print_row(work: &str, result: &str) {
    println!("| {work} | {result} |");
}

fn comparison(ours: Cost, their_name: &str, theirs: Cost) -> String {
    let speedup = theirs.seconds / ours.seconds;
    format!("{ours}; {their_name}: {theirs}; {speedup:.1} times as fast")
}

fn report() {
    let input = Input::report(MILLION);

    let [ours, nsys] = in_turns([&|| readers::summary(&input), &|| {
        readers::nsys_stats(&input)
    }]);

    let work = format!("`summary`, `.nsys-rep`, 1 M kernels ({})", input.size());
    print_row(&work, &comparison(ours, "nsys", nsys));
}

fn sqlite() {
    let small = Input::nsys(MILLION);
    let large = Input::nsys(10 * MILLION);

    let [ours, nsys, ours_on_large] = in_turns([
        &|| readers::summary(&small),
        &|| readers::nsys_stats(&small),
        &|| readers::summary(&large),
    ]);

    let work = format!("`summary`, SQLite, 1 M kernels ({})", small.size());
    print_row(&work, &comparison(ours, "nsys", nsys));

    let work = format!("The same, 10 M ({})", large.size());
    let growth = ours_on_large.seconds / ours.seconds;
    let result = format!("{ours_on_large}; {growth:.1} times the time");
    print_row(&work, &result);
}

fn json() {
    let plain = Input::pytorch(MILLION);
    let packed = plain.gzipped();

    let [ours, perfetto, ours_on_packed, gunzip] = in_turns([
        &|| readers::summary(&plain),
        &|| readers::perfetto(&plain),
        &|| readers::summary(&packed),
        &|| readers::gunzip(&packed),
    ]);

    let work = format!("`summary`, PyTorch JSON, 1 M kernels ({})", plain.size());
    print_row(&work, &comparison(ours, "Perfetto", perfetto));

    let work = format!("The same, gzipped ({})", packed.size());
    print_row(&work, &comparison(ours_on_packed, "`gzip -dc`", gunzip));
}

fn stored() {
    let original = Input::nsys(10 * MILLION);
    let saved = original.saved();

    let open_saved = || opening::open(saved.cached());
    let open_original = || opening::open(original.cached());
    let [ours, sqlite] = in_turns([&open_saved, &open_original]);

    let work = format!("Opening 10 M kernels as `.gpulanes` ({})", saved.size());
    print_row(&work, &comparison(ours, "SQLite", sqlite));

    let [ours, sqlite] = in_turns([&|| readers::render(&saved), &|| readers::render(&original)]);
    print_row("`render` of all of it", &comparison(ours, "SQLite", sqlite));
}

fn frames() {
    let small = Input::nsys(100_000);
    let large = Input::nsys(10 * MILLION);
    let crowded = Input::recorded(10 * MILLION, 8, 48);
    let alone = Input::recorded(10 * MILLION, 1, 1);
    let mut windows = [
        ("100,000 kernels", settled_window(&small)),
        ("10 M kernels", settled_window(&large)),
        (
            "10 M kernels of one process, in their own colours",
            settled_window(&alone),
        ),
        (
            "8 GPUs with 48 processes each, 10 M kernels",
            settled_window(&crowded),
        ),
    ];

    // The windows take turns, so that a busy machine slows all alike.
    for dive in 0..DIVES {
        for (_, window) in &mut windows {
            window.dive(dive);
        }
    }

    for (title, window) in windows {
        print_row(&format!("A frame, {title}"), &window.frame_times());
    }
}

fn answers() {
    let mut window = settled_window(&Input::nsys(10 * MILLION));

    let work = "Statistics of a range with 8 M kernels";
    print_row(work, &window.range_times());

    for (query, share) in [("attention", "a quarter"), ("void", "most"), ("e", "all")] {
        let work = format!("A search that matches {share} of 10 M kernels");
        print_row(&work, &window.search_times(query));
    }
}

fn settled_window(input: &Input) -> Window {
    Window::open(input.cached()).settled()
}

fn samples() {
    let input = Input::sampled(8, 12 * 3_600);

    let [cost] = in_turns([&|| opening::open(input.cached())]);

    let size = input.size();
    let work =
        format!("Opening 12 hours of 8 GPUs at 10 Hz, {SERIES_PER_GPU} series each ({size})");
    print_row(&work, &cost.to_string());
}

/// Measures the largest real files, so that nothing is tuned to the generator alone.
fn corpus() {
    let Some(folder) = std::env::var_os("GPULANES_CORPUS") else {
        print_row("Real files", "not measured: set GPULANES_CORPUS");
        return;
    };
    let folder = Path::new(&folder);

    for file in largest_files(folder) {
        let mut summary = programs::gpulanes();
        summary.arg("summary").arg(&file.path);
        let [cost] = in_turns([&|| measure(&summary).cost]);

        let name = file.path.strip_prefix(folder).unwrap().to_string_lossy();
        let megabytes = file.unpacked_bytes as f64 / 1e6;
        let rate = megabytes / cost.seconds;
        let result = format!("{megabytes:.1} MB unpacked; {cost}; {rate:.0} MB/s");
        print_row(&name, &result);
    }
}

/// Ordered by size.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RealFile {
    unpacked_bytes: u64,
    path: PathBuf,
}

fn largest_files(folder: &Path) -> Vec<RealFile> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).into_iter().flatten() {
        if entry.file_type().is_file() {
            files.push(RealFile {
                unpacked_bytes: unpacked_bytes(entry.path()),
                path: entry.into_path(),
            });
        }
    }

    files.sort();
    files.reverse();
    files.truncate(MEASURED_REAL_FILES);
    files
}

/// The size of a file's contents if it is gzipped, and otherwise its own size.
fn unpacked_bytes(path: &Path) -> u64 {
    let mut decoder = MultiGzDecoder::new(File::open(path).unwrap());
    match std::io::copy(&mut decoder, &mut std::io::sink()) {
        Ok(bytes) => bytes,
        Err(_) => path.metadata().unwrap().len(),
    }
}
