//! Writes generated kernels as an SQLite export of Nsight Systems.

use std::path::Path;

use gpulanes::internal::BulkKernel;
use rusqlite::{Connection, params};

use crate::generator::{NAME_COUNT, Workload, kernel_names};
use crate::measure::measure;
use crate::programs;

/// The string id of the first kernel name, far above the ids that nsys has used.
const FIRST_NAME_ID: i64 = 500_000;
const LAUNCH_NAME_ID: i64 = FIRST_NAME_ID + NAME_COUNT as i64;
const FIRST_PID: i64 = 1_000;
const THREAD_ID: i64 = 77;

const BEGIN: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA foreign_keys = OFF;
    BEGIN";

const REPLACE_GPUS: &str = "
    DELETE FROM TARGET_INFO_GPU;
    INSERT INTO TARGET_INFO_GPU (vmId, id, cuDevice, name, smCount, computeMajor, computeMinor)
    VALUES (0, 0, 0, 'Synthetic GPU', 108, 8, 0)";

const INSERT_STRING: &str = "INSERT INTO StringIds VALUES (?, ?)";

const INSERT_KERNEL: &str = "
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (
        start, end, streamId, correlationId, gridId, globalPid, demangledName, shortName,
        gridX, gridY, gridZ, blockX, blockY, blockZ, deviceId, contextId, registersPerThread,
        staticSharedMemory, dynamicSharedMemory, localMemoryPerThread, localMemoryTotal
    ) VALUES (
        ?1, ?2, ?3, ?4, ?4, ?5, ?6, ?6,
        ?7, 1, 1, 256, 1, 1, 0, 1, 32,
        0, 4096, 0, 0
    )";

const INSERT_CALL: &str =
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (?, ?, 1, ?, ?, ?, 0, NULL)";

pub fn write(path: &Path, workload: Workload) {
    create_empty_export(path);

    let db = Connection::open(path).unwrap();
    db.execute_batch(BEGIN).unwrap();
    db.execute_batch(REPLACE_GPUS).unwrap();
    insert_names(&db);
    insert_kernels(&db, workload);
    insert_calls(&db, workload);
    db.execute_batch("COMMIT").unwrap();
}

pub fn write_empty_report(path: &Path) {
    let mut profile = programs::nsys();
    profile.args(["profile", "-t", "nvtx", "-s", "none", "--cpuctxsw=none"]);
    profile.arg("-o").arg(path).arg("true");
    measure(&profile);
}

/// nsys itself makes the empty tables, so that its own reports run on the file.
fn create_empty_export(path: &Path) {
    let report = path.with_extension("nsys-rep");
    write_empty_report(&report);

    let mut export = programs::nsys();
    export.args(["export", "--type", "sqlite", "--lazy=false"]);
    export.arg("-o").arg(path).arg(&report);
    measure(&export);
}

fn insert_names(db: &Connection) {
    let mut insert = db.prepare(INSERT_STRING).unwrap();
    for (id, name) in (FIRST_NAME_ID..).zip(kernel_names()) {
        insert.execute(params![id, name]).unwrap();
    }

    let launch_name = params![LAUNCH_NAME_ID, "cudaLaunchKernel_v7000"];
    insert.execute(launch_name).unwrap();
}

fn insert_kernels(db: &Connection, workload: Workload) {
    let mut insert = db.prepare(INSERT_KERNEL).unwrap();
    for kernel in workload.kernels() {
        let [start, end] = kernel.run;
        let values = params![
            start,
            end,
            kernel.stream,
            kernel.correlation,
            global_pid(&kernel),
            FIRST_NAME_ID + kernel.name as i64,
            kernel.blocks,
        ];
        insert.execute(values).unwrap();
    }
}

fn insert_calls(db: &Connection, workload: Workload) {
    let mut insert = db.prepare(INSERT_CALL).unwrap();
    for kernel in workload.kernels() {
        let [start, end] = kernel.call;
        let thread = global_thread(&kernel);
        let values = params![start, end, thread, kernel.correlation, LAUNCH_NAME_ID];
        insert.execute(values).unwrap();
    }
}

/// nsys packs a machine, a process and a thread into one number. The thread's 24 bits are 0 here.
pub fn global_pid(kernel: &BulkKernel) -> i64 {
    1 << 48 | pid_of(kernel.process) << 24
}

pub fn pid_of(process: usize) -> i64 {
    FIRST_PID + process as i64
}

pub fn global_thread(kernel: &BulkKernel) -> i64 {
    global_pid(kernel) | THREAD_ID
}
