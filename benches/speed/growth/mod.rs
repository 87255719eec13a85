//! Measures what ten times the input costs, along each axis on which a trace can grow.

mod databases;
mod logs;

use std::path::{Path, PathBuf};

use crate::measure::{Cost, in_turns, measure};
use crate::{opening, print_row, programs};

struct Axis {
    name: &'static str,
    usual_size: usize,
    /// Fills a folder.
    write: fn(&Path, usize),
}

const AXES: [Axis; 8] = [
    Axis::new("Streams, 100 in flight", 500, databases::streams),
    Axis::new("Processes, a few in flight", 48, databases::processes),
    Axis::new("Processes, all in flight", 48, databases::crowd),
    Axis::new("Processes that take turns", 24, databases::turns),
    Axis::new("Files of one GPU", 64, databases::ranks),
    Axis::new("Clients in MPS logs", 10_000, logs::mps_clients),
    Axis::new("Logs of nvidia-smi", 500, logs::monitor_logs),
    Axis::new("Kernels at once on one stream", 5_000, databases::pile),
];

/// Gives the cost of some work on a folder, and on its twin where it needs two.
type Work = fn(&Twins) -> Cost;

const WORK: [Work; 5] = [summary, neighbours, compare, render, window];

/// Two folders with the same contents.
struct Twins([PathBuf; 2]);

impl Axis {
    const fn new(name: &'static str, usual_size: usize, write: fn(&Path, usize)) -> Self {
        Self {
            name,
            usual_size,
            write,
        }
    }

    fn write_twins(&self, parent: &Path, size: usize) -> Twins {
        Twins(["a", "b"].map(|twin| {
            let folder = parent.join(format!("{size}{twin}"));
            std::fs::create_dir(&folder).unwrap();
            (self.write)(&folder, size);
            folder
        }))
    }
}

pub fn growth() {
    let heads = "`summary` | `kernels --neighbours` | `compare` | `render` | The window";
    print_row("Ten times the usual", heads);

    for axis in AXES {
        let parent = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let usual = axis.write_twins(parent.path(), axis.usual_size);
        let tenfold = axis.write_twins(parent.path(), 10 * axis.usual_size);

        let cells = WORK.map(|work| {
            let [small, large] = in_turns([&|| work(&usual), &|| work(&tenfold)]);
            let time = large.seconds / small.seconds;
            let memory = large.peak_mebibytes as f64 / small.peak_mebibytes as f64;
            format!("{time:.1} and {memory:.1} times ({large})")
        });
        print_row(
            &format!("{}: {}", axis.name, axis.usual_size),
            &cells.join(" | "),
        );
    }
}

fn summary(Twins([folder, _]): &Twins) -> Cost {
    measure(programs::gpulanes().arg("summary").arg(folder)).cost
}

fn neighbours(Twins([folder, _]): &Twins) -> Cost {
    let mut command = programs::gpulanes();
    command.args(["kernels", "--neighbours"]).arg(folder);
    measure(&command).cost
}

fn compare(Twins(folders): &Twins) -> Cost {
    measure(programs::gpulanes().arg("compare").args(folders)).cost
}

fn render(Twins([folder, _]): &Twins) -> Cost {
    let mut command = programs::gpulanes();
    command.arg("render").arg(folder);
    command.arg("-o").arg(folder.with_extension("svg"));
    measure(&command).cost
}

fn window(Twins([folder, _]): &Twins) -> Cost {
    opening::open_and_settle(folder)
}
