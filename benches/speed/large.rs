//! Measures files that are too large for memory.

use std::path::Path;

use crate::generator::LAUNCH_PERIOD;
use crate::inputs::Input;
use crate::measure::{Cost, measure};
use crate::{MILLION, opening, print_row, programs, readers};

/// `GPULANES_MILLIONS` sets another number, for a machine with little disk or time.
const USUAL_MILLIONS: usize = 1_000;

pub fn billion() {
    let millions = std::env::var("GPULANES_MILLIONS");
    let millions = millions.map_or(USUAL_MILLIONS, |number| number.parse().unwrap());
    let recorded = Input::recorded(millions * MILLION, 1, 4);
    let title =
        |origin, input: &Input| format!("{millions} M kernels, {origin} ({})", input.size());

    print_window_row(&title("recorded", &recorded), &recorded);

    let (cost, _) = readers::checked_summary(&recorded);
    print_row("Its `summary`", &cost.to_string());

    let (saved, cost) = recorded.saved_anew();
    print_row("Its `export` as `.gpulanes`", &cost.to_string());
    print_window_row(&title("saved", &saved), &saved);

    let work = "`export` of a twentieth of that as Parquet";
    print_row(work, &export_a_twentieth(&saved).to_string());
    std::fs::remove_file(saved.path()).unwrap();
}

fn print_window_row(work: &str, input: &Input) {
    let explored = opening::open_and_explore(input.cached());

    let result = format!("first picture {}; {}", explored.cost, explored.details);
    print_row(work, &result);
}

fn export_a_twentieth(input: &Input) -> Cost {
    let folder = tempfile::tempdir_in(Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap();
    let end = input.workload.kernel_count as i64 * LAUNCH_PERIOD / 20;

    let mut export = programs::gpulanes();
    export.arg("export").arg(input.path());
    export.arg("--to").arg(format!("{end}ns"));
    export.arg("-o").arg(folder.path().join("kernels.parquet"));
    measure(&export).cost
}
