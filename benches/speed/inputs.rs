//! Generated traces. A kernel is launched every 16 µs on average, lasts about as long, and has one of 200 long names.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use gpulanes::internal::{BulkKernel, write_kernels, write_samples};

use crate::programs::{gpulanes, measure, nsys};

pub const MILLION: usize = 1_000_000;
pub const LAUNCH_PERIOD: i64 = 16_000;
pub const SERIES: usize = 10;
const NAMES: usize = 200;

/// GPUs, processes on each, and streams in each process.
type Layout = [usize; 3];

pub struct Input {
    path: PathBuf,
    count: usize,
    layout: Layout,
}

impl Input {
    fn new(name: &str, count: usize, layout: Layout, write: impl FnOnce(&Path)) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("speed-{count}-{name}"));
        if !path.exists() {
            eprintln!("Writing {}", path.display());
            let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            write(&folder.path().join(name));
            std::fs::rename(folder.path().join(name), &path).unwrap();
        }
        Self {
            path,
            count,
            layout,
        }
    }

    /// Its path, once it is in the page cache. A virtual machine may empty that between two runs.
    pub fn cached(&self) -> &Path {
        std::io::copy(&mut File::open(&self.path).unwrap(), &mut std::io::sink()).unwrap();
        &self.path
    }

    pub fn nsys(count: usize) -> Self {
        Self::new("nsys.sqlite", count, [1, 4, 2], |path| {
            write_nsys(path, || kernels(count, [1, 4, 2]))
        })
    }

    pub fn pytorch(count: usize) -> Self {
        Self::new("pytorch.json", count, [1, 1, 4], |path| {
            write_pytorch(path, kernels(count, [1, 1, 4])).unwrap()
        })
    }

    pub fn recorded(count: usize, gpus: usize, processes: usize) -> Self {
        let write = |path: &Path| {
            write_kernels(path, gpus, &names(), kernels(count, [gpus, processes, 2])).unwrap()
        };
        Self::new(
            &format!("{gpus}x{processes}.gpulanes"),
            count,
            [gpus, processes, 2],
            write,
        )
    }

    pub fn sampled(gpus: usize, seconds: i64) -> Self {
        let mut random = random();
        let sample = || ((100.0 * random()).round(), (200_000.0 * random()) as i64);
        Self::new(&format!("{seconds}s.gpulanes"), 0, [gpus, 1, 1], |path| {
            write_samples(path, (gpus, SERIES), seconds, sample).unwrap()
        })
    }

    pub fn gzipped(&self) -> Self {
        let write = |path: &Path| {
            assert!(
                Command::new("gzip")
                    .arg("-c")
                    .arg(&self.path)
                    .stdout(File::create(path).unwrap())
                    .status()
                    .unwrap()
                    .success()
            )
        };
        Self::new("pytorch.json.gz", self.count, self.layout, write)
    }

    pub fn saved(&self) -> Self {
        Self::new("saved.gpulanes", self.count, self.layout, |path| {
            drop(measure(
                gpulanes().arg("export").arg(&self.path).arg("-o").arg(path),
            ))
        })
    }

    pub fn size(&self) -> String {
        format!("{} MB", self.path.metadata().unwrap().len() / 1_000_000)
    }

    /// The true number and summed duration of its kernels.
    pub fn totals(&self) -> [i64; 2] {
        [
            self.count as i64,
            kernels(self.count, self.layout)
                .map(|kernel| kernel.run[1] - kernel.run[0])
                .sum(),
        ]
    }
}

/// From 0 to 1.
fn random() -> impl FnMut() -> f64 {
    let mut state = 1_u64;
    move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    }
}

fn names() -> Vec<String> {
    let name = |number: usize| {
        let element = ["float", "__half", "__nv_bfloat16"][number % 3];
        let tile = format!("bench::Tile<{element}, {number}, 128, 32>");
        match number % 4 {
            0 => format!(
                "void bench::attention_step<{tile}, bench::CausalMask<true>, 4>(bench::AttentionArguments<{element}>)"
            ),
            1 => format!(
                "sm80_dense_matrix_product_{element}_tile_{number}x128x32_stages_4_warps_2x2x1_row_major_column_major"
            ),
            2 => format!(
                "void bench::map_elements<8, bench::Scale<{tile}>, bench::Pointers<{element}, 3> >(int, bench::Scale<{tile}>)"
            ),
            _ => format!(
                "void bench::fold_rows<256, bench::Sum<{tile}, float>, unsigned int>(bench::Sum<{tile}, float>, {element} const*, float*)"
            ),
        }
    };
    (0..NAMES).map(name).collect()
}

fn kernels(count: usize, [gpus, processes, streams]: Layout) -> impl Iterator<Item = BulkKernel> {
    let (mut random, mut now, mut free_at) =
        (random(), 1_000_000, vec![0; gpus * processes * streams]);
    (1..=count as u32).map(move |correlation| {
        let (lane, name) = (
            (random() * free_at.len() as f64) as usize,
            (random().powi(2) * NAMES as f64) as usize,
        );
        now += (LAUNCH_PERIOD as f64 * (0.4 + 1.2 * random())) as i64;
        let start = (now + 7_000).max(free_at[lane] + 800);
        // A sum of three is near enough to normal.
        free_at[lane] =
            start + (12_000.0 * (2.0 * (random() + random() + random()) - 3.0).exp()) as i64;
        let process = lane / streams;
        BulkKernel {
            gpu: process / processes,
            process,
            stream: 7 + (lane % streams) as i64,
            name,
            blocks: 1 << (name % 11),
            correlation,
            call: [now, now + 4_000],
            run: [start, free_at[lane]],
        }
    })
}

/// nsys itself makes the empty tables, so that its own reports run on the file.
fn write_nsys<K: Iterator<Item = BulkKernel>>(path: &Path, kernels: impl Fn() -> K) {
    let report = path.with_extension("nsys-rep");
    measure(
        nsys()
            .args([
                "profile",
                "-t",
                "nvtx",
                "-s",
                "none",
                "--cpuctxsw=none",
                "-o",
            ])
            .arg(&report)
            .arg("true"),
    );
    measure(
        nsys()
            .args(["export", "--type", "sqlite", "--lazy=false", "-o"])
            .arg(path)
            .arg(&report),
    );
    let db = rusqlite::Connection::open(path).unwrap();
    db.execute_batch(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; BEGIN; DELETE FROM TARGET_INFO_GPU;
         INSERT INTO TARGET_INFO_GPU (vmId, id, cuDevice, name, smCount, computeMajor, computeMinor) VALUES (0, 0, 0, 'Synthetic GPU', 108, 8, 0)",
    ).unwrap();
    const FIRST_NAME: i64 = 500_000;
    for (id, name) in
        (FIRST_NAME..).zip(names().into_iter().chain(["cudaLaunchKernel_v7000".into()]))
    {
        db.execute("INSERT INTO StringIds VALUES (?, ?)", (id, name))
            .unwrap();
    }
    let global_pid = |kernel: BulkKernel| 1 << 48 | (1_000 + kernel.process as i64) << 24;
    let mut insert = db.prepare(
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, streamId, correlationId, gridId, globalPid, demangledName, shortName,
             gridX, gridY, gridZ, blockX, blockY, blockZ, deviceId, contextId, registersPerThread, staticSharedMemory,
             dynamicSharedMemory, localMemoryPerThread, localMemoryTotal)
         VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6, ?6, ?7, 1, 1, 256, 1, 1, 0, 1, 32, 0, 4096, 0, 0)",
    ).unwrap();
    for kernel @ BulkKernel {
        run: [start, end],
        stream,
        correlation,
        name,
        blocks,
        ..
    } in kernels()
    {
        insert
            .execute((
                start,
                end,
                stream,
                correlation,
                global_pid(kernel),
                FIRST_NAME + name as i64,
                blocks,
            ))
            .unwrap();
    }
    let mut insert = db
        .prepare("INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (?, ?, 1, ?, ?, ?, 0, NULL)")
        .unwrap();
    for kernel @ BulkKernel {
        call: [start, end],
        correlation,
        ..
    } in kernels()
    {
        insert
            .execute((
                start,
                end,
                global_pid(kernel) | 77,
                correlation,
                FIRST_NAME + NAMES as i64,
            ))
            .unwrap();
    }
    db.execute_batch("COMMIT").unwrap();
}

/// With the keys and the layout that PyTorch gives a call, a kernel and the two ends of the flow between them.
fn write_pytorch(path: &Path, kernels: impl Iterator<Item = BulkKernel>) -> std::io::Result<()> {
    let (mut out, names) = (BufWriter::new(File::create(path)?), names());
    let micros = |time: i64| format!("{}.{:03}", time / 1_000, time % 1_000);
    let gpu = r#"{"id": 0, "name": "Synthetic GPU", "computeMajor": 8, "computeMinor": 0, "numSms": 108}"#;
    write!(
        out,
        "{{\n  \"deviceProperties\": [{gpu}],\n  \"traceEvents\": ["
    )?;
    for BulkKernel {
        stream,
        name,
        blocks,
        correlation: id,
        call,
        run,
        ..
    } in kernels
    {
        let launch = format!(
            "\"queued\": 0, \"device\": 0, \"context\": 1,\n      \"stream\": {stream},\n      \"registers per thread\": 32,\n      \
             \"shared memory\": 4096,\n      \"grid\": [{blocks}, 1, 1],\n      \"block\": [256, 1, 1]"
        );
        for (category, name, (pid, tid), [start, end], arguments, flow) in [
            (
                "cuda_runtime",
                "cudaLaunchKernel",
                (1_000, 1_000),
                call,
                "\"cbid\": 211",
                "\"ph\": \"s\"",
            ),
            (
                "kernel",
                &names[name],
                (0, stream),
                run,
                &launch,
                "\"ph\": \"f\", \"bp\": \"e\"",
            ),
        ] {
            let (place, length) = (
                format!(
                    "\"pid\": {pid}, \"tid\": {tid},\n    \"ts\": {}",
                    micros(start)
                ),
                micros(end - start),
            );
            write!(
                out,
                "\n  {{\n    \"ph\": \"X\", \"cat\": \"{category}\", \"name\": \"{name}\", {place}, \"dur\": {length},"
            )?;
            write!(
                out,
                "\n    \"args\": {{\n      \"External id\": {id}, \"correlation\": {id}, {arguments}\n    }}\n  }},"
            )?;
            write!(
                out,
                "\n  {{\n    {flow}, \"id\": {id}, {place},\n    \"cat\": \"ac2g\", \"name\": \"ac2g\"\n  }},"
            )?;
        }
    }
    writeln!(
        out,
        "\n  {{\"name\": \"process_name\", \"ph\": \"M\", \"pid\": 1000, \"args\": {{\"name\": \"python\"}}}}\n  ]\n}}"
    )?;
    out.flush()
}
