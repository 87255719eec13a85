//! Exports of Nsight Systems with very many streams, processes or files.

use std::path::Path;

use rusqlite::{Connection, params};

use crate::generator::Random;

const KERNELS_OF_PROCESS: usize = 500;
const KERNELS_OF_STREAM: usize = 50;
const NAME_COUNT: usize = 20;
/// The time between two launches, in nanoseconds.
const TICK: i64 = 10_000;

const SWITCHED_OUT: i64 = 7;
const SWITCHED_IN: i64 = 8;

/// Only the columns that gpulanes needs. The GPU and the clock are the same in every file.
const TABLES: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    BEGIN;
    CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
    CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000000 AS utcEpochNs;
    CREATE TABLE TARGET_INFO_GPU AS SELECT
        1 << 48 AS vmId, 0 AS id, 0 AS cuDevice, 'Synthetic GPU' AS name, 108 AS smCount,
        8 AS computeMajor, 0 AS computeMinor, '11111111-2222-3333-4444-555555555555' AS uuid;
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (
        start, end, globalPid, streamId, correlationId, demangledName, shortName,
        deviceId DEFAULT 0, contextId DEFAULT 1, registersPerThread DEFAULT 32,
        gridX DEFAULT 4, gridY DEFAULT 1, gridZ DEFAULT 1,
        blockX DEFAULT 256, blockY DEFAULT 1, blockZ DEFAULT 1,
        staticSharedMemory DEFAULT 0, dynamicSharedMemory DEFAULT 0
    );
    CREATE TABLE GPU_CONTEXT_SWITCH_EVENTS (tag, timestamp, globalPid, contextId, gpuId DEFAULT 0)";

const INSERT_KERNEL: &str = "
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (
        start, end, globalPid, streamId, correlationId, demangledName, shortName
    ) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)";

const INSERT_SWITCH: &str = "
    INSERT INTO GPU_CONTEXT_SWITCH_EVENTS (tag, timestamp, globalPid, contextId)
    VALUES (?, ?, ?, ?)";

/// Gives each kernel a call just before it, and ends the transaction.
const ADD_CALLS: &str = "
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT
        start - 7000 AS start, start - 4000 AS end, 1 AS eventClass, globalPid | 1 AS globalTid,
        correlationId, 1000 AS nameId
    FROM CUPTI_ACTIVITY_KIND_KERNEL;
    INSERT INTO StringIds VALUES (1000, 'cudaLaunchKernel_v7000');
    COMMIT";

struct Kernel {
    process: usize,
    stream: usize,
    start: i64,
    duration: i64,
}

struct Database {
    connection: Connection,
    kernel_count: usize,
}

impl Database {
    fn create(folder: &Path, name: &str) -> Self {
        let connection = Connection::open(folder.join(name)).unwrap();
        connection.execute_batch(TABLES).unwrap();

        for id in 0..NAME_COUNT as i64 {
            let name = params![id, format!("step_{id}")];
            let insert = "INSERT INTO StringIds VALUES (?, ?)";
            connection.execute(insert, name).unwrap();
        }
        Self {
            connection,
            kernel_count: 0,
        }
    }

    fn add(&mut self, kernel: &Kernel) {
        self.kernel_count += 1;
        let values = params![
            kernel.start,
            kernel.start + kernel.duration,
            global_pid(kernel.process),
            kernel.stream as i64,
            self.kernel_count as i64,
            (self.kernel_count / 7 % NAME_COUNT) as i64,
        ];
        let mut insert = self.connection.prepare_cached(INSERT_KERNEL).unwrap();
        insert.execute(values).unwrap();
    }

    fn add_turn(&self, process: usize, start: i64, end: i64) {
        let mut insert = self.connection.prepare_cached(INSERT_SWITCH).unwrap();
        for (tag, time) in [(SWITCHED_IN, start), (SWITCHED_OUT, end)] {
            let values = params![tag, time, global_pid(process), 1 + process as i64];
            insert.execute(values).unwrap();
        }
    }

    fn finish(self) {
        self.connection.execute_batch(ADD_CALLS).unwrap();
    }
}

fn global_pid(process: usize) -> i64 {
    1 << 48 | (2_000 + process as i64) << 24
}

fn tick(number: usize) -> i64 {
    (number as i64 + 1) * TICK
}

fn write_one(folder: &Path, count: usize, mut kernel: impl FnMut(usize) -> Kernel) {
    let mut database = Database::create(folder, "trace.sqlite");
    for number in 0..count {
        database.add(&kernel(number));
    }
    database.finish();
}

pub fn streams(folder: &Path, count: usize) {
    let mut random = Random::new();
    write_one(folder, count * KERNELS_OF_STREAM, |number| Kernel {
        process: 0,
        stream: (random.fraction() * count as f64) as usize,
        start: tick(number),
        duration: 100 * TICK,
    });
}

pub fn processes(folder: &Path, count: usize) {
    let mut random = Random::new();
    write_one(folder, count * KERNELS_OF_PROCESS, |number| Kernel {
        process: (random.fraction() * count as f64) as usize,
        stream: 0,
        start: tick(number),
        duration: 7 * TICK / 2,
    });
}

pub fn crowd(folder: &Path, count: usize) {
    write_one(folder, count * KERNELS_OF_PROCESS, |number| Kernel {
        process: number % count,
        stream: 0,
        start: tick(number / count * 20) + (number % count) as i64,
        duration: 15 * TICK,
    });
}

pub fn pile(folder: &Path, count: usize) {
    write_one(folder, count, |number| Kernel {
        process: 0,
        stream: 0,
        start: tick(number),
        duration: count as i64 * TICK,
    });
}

/// Each kernel starts in its process's turn, and waits through those of all the others.
pub fn turns(folder: &Path, count: usize) {
    let mut database = Database::create(folder, "trace.sqlite");

    for number in 0..count * KERNELS_OF_PROCESS {
        let process = number % count;
        database.add_turn(process, tick(number), tick(number + 1) - TICK / 10);
        database.add(&Kernel {
            process,
            stream: 0,
            start: tick(number) + TICK / 2,
            duration: count as i64 * TICK - TICK / 4,
        });
    }
    database.finish();
}

/// A file for each process. Their kernels are all in flight together.
pub fn ranks(folder: &Path, count: usize) {
    for process in 0..count {
        let mut database = Database::create(folder, &format!("rank{process}.sqlite"));
        for number in 0..KERNELS_OF_PROCESS {
            database.add(&Kernel {
                process,
                stream: 0,
                start: tick(number) + process as i64,
                duration: TICK / 2 + process as i64,
            });
        }
        database.finish();
    }
}
