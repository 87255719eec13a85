//! The generated files that are measured. Each is written once, and kept in `target/tmp`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use gpulanes::internal::{write_kernels, write_samples};

use crate::generator::{Random, Workload, kernel_names};
use crate::measure::{Cost, measure};
use crate::{nsys_file, programs, pytorch_file, report_file};

pub const SERIES_PER_GPU: usize = 10;
const MOST_SAMPLE_DELAY_NS: f64 = 200_000.0;

pub struct Input {
    path: PathBuf,
    /// The kernels that the file holds.
    pub workload: Workload,
}

impl Input {
    /// An SQLite export of Nsight Systems.
    pub fn nsys(kernel_count: usize) -> Self {
        let workload = four_processes(kernel_count);
        Self::find_or_write("nsys.sqlite", workload, |path| {
            nsys_file::write(path, workload);
        })
    }

    /// A report of Nsight Systems.
    pub fn report(kernel_count: usize) -> Self {
        let workload = four_processes(kernel_count);
        Self::find_or_write("report.nsys-rep", workload, |path| {
            report_file::write(path, workload);
        })
    }

    /// A JSON trace of the PyTorch profiler.
    pub fn pytorch(kernel_count: usize) -> Self {
        let workload = Workload {
            kernel_count,
            gpus: 1,
            processes_per_gpu: 1,
            streams_per_process: 4,
        };
        Self::find_or_write("pytorch.json", workload, |path| {
            pytorch_file::write(path, workload).unwrap();
        })
    }

    /// A recording of kernels.
    pub fn recorded(kernel_count: usize, gpus: usize, processes_per_gpu: usize) -> Self {
        let workload = Workload {
            kernel_count,
            gpus,
            processes_per_gpu,
            streams_per_process: 2,
        };
        let name = format!("{gpus}x{processes_per_gpu}.gpulanes");
        Self::find_or_write(&name, workload, |path| {
            write_kernels(path, gpus, &kernel_names(), workload.kernels()).unwrap();
        })
    }

    /// A recording of samples alone.
    pub fn sampled(gpus: usize, seconds: i64) -> Self {
        let no_kernels = Workload {
            kernel_count: 0,
            gpus,
            processes_per_gpu: 1,
            streams_per_process: 1,
        };
        let mut random = Random::new();
        let next_sample = || {
            let percent = (100.0 * random.fraction()).round();
            let delay = (MOST_SAMPLE_DELAY_NS * random.fraction()) as i64;
            (percent, delay)
        };
        Self::find_or_write(&format!("{seconds}s.gpulanes"), no_kernels, |path| {
            write_samples(path, (gpus, SERIES_PER_GPU), seconds, next_sample).unwrap();
        })
    }

    /// This PyTorch trace, packed by `gzip`.
    pub fn gzipped(&self) -> Self {
        Self::find_or_write("pytorch.json.gz", self.workload, |path| {
            let mut gzip = Command::new("gzip");
            gzip.arg("-c").arg(&self.path);
            gzip.stdout(File::create(path).unwrap());
            assert!(gzip.status().unwrap().success());
        })
    }

    /// This trace, saved as a `.gpulanes` file.
    pub fn saved(&self) -> Self {
        Self::find_or_write("saved.gpulanes", self.workload, |path| {
            let mut export = programs::gpulanes();
            export.arg("export").arg(&self.path).arg("-o").arg(path);
            measure(&export);
        })
    }

    /// The same, with what saving costs. The caller removes the file.
    pub fn saved_anew(&self) -> (Self, Cost) {
        let path = self.path.with_extension("copy.gpulanes");
        let mut export = programs::gpulanes();
        export.arg("export").arg(&self.path).arg("--force");
        export.arg("-o").arg(&path);

        let cost = measure(&export).cost;
        let workload = self.workload;
        (Self { path, workload }, cost)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn find_or_write(name: &str, workload: Workload, write: impl FnOnce(&Path)) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let path = folder.join(format!("speed-{}-{name}", workload.kernel_count));

        if !path.exists() {
            eprintln!("Writing {}", path.display());
            // Only a finished file gets the name that later benchmarks look for.
            let draft_folder = tempfile::tempdir_in(folder).unwrap();
            let draft = draft_folder.path().join(name);
            write(&draft);
            std::fs::rename(draft, &path).unwrap();
        }
        Self { path, workload }
    }

    /// Reads the file into the page cache, and gives its path. A virtual machine may empty that
    /// cache between two measurements.
    pub fn cached(&self) -> &Path {
        let mut file = File::open(&self.path).unwrap();
        std::io::copy(&mut file, &mut std::io::sink()).unwrap();
        &self.path
    }

    pub fn size(&self) -> String {
        format!("{} MB", self.path.metadata().unwrap().len() / 1_000_000)
    }
}

fn four_processes(kernel_count: usize) -> Workload {
    Workload {
        kernel_count,
        gpus: 1,
        processes_per_gpu: 4,
        streams_per_process: 2,
    }
}
