use serde_json::json;

use crate::fixtures::nsys::global_id;
use crate::fixtures::*;

#[test]
fn kernels_graphs_and_copies_are_totalled_apart() {
    let folder = Folder::new();
    folder.nsys("a").kernel(5, 7, "k", 0, 10).kernel(5, 7, "k", 8, 15).kernel(5, 7, "untimed", 0, 0).kernel(5, 7, "backwards", 9, 3).copy(5, 20, 50).sql(&format!(
        "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT 100 start, 200 end, 0 deviceId, 7 streamId, {0} globalPid, 1 graphId;
         CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET_V2 AS SELECT 300 start, 304 end, 0 deviceId, 7 streamId, {0} globalPid, 16 bytes",
        global_id(5)
    ));
    let summary = folder.summary("a");
    let totals = [
        "kernel_count",
        "kernel_sum_ns",
        "busy_ns",
        "span_ns",
        "graph_sum_ns",
        "copy_sum_ns",
        "memset_sum_ns",
    ];
    assert_eq!(
        totals.map(|key| summary["gpus"][0][key].as_i64().unwrap()),
        [2, 17, 115, 200, 100, 30, 4]
    );
    assert_eq!(warnings(&summary, 0), [("untimed", 2), ("graphs-only", 1)]);
}

#[test]
fn a_device_number_is_the_processes_own_ordinal() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair().sql(
        "INSERT INTO TARGET_INFO_GPU (id, name, cuDevice) VALUES (1, 'Other GPU', 1);
         CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
         INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 101), (1, 0, 102)",
    );
    let gpus = &folder.summary("a")["gpus"];
    assert_eq!(column(gpus, "name"), json!(["Synthetic GPU", "Other GPU"]));
    assert_eq!(
        (column(gpus, "kernel_count"), column(gpus, "overlap_ns")),
        (json!([1, 2]), json!([0, 0]))
    );
}

#[test]
fn the_oldest_schema_has_other_tables_and_no_anchor() {
    let folder = Folder::new();
    let thread = global_id(5) | 5;
    folder.nsys("a").kernel(5, 7, "k", 10, 20).sql(&format!(
        "DROP TABLE TARGET_INFO_GPU; DROP TABLE PROCESSES; DROP TABLE TARGET_INFO_SESSION_START_TIME; DROP TABLE NVTX_EVENTS;
         CREATE TABLE TARGET_INFO_CUDA_GPU AS SELECT 'Old GPU' name, '0000:05:00.0' pciBusId, 56 numMultiprocessors, 0 deviceId, 5 pid;
         INSERT INTO StringIds VALUES (50, 'solver'); CREATE TABLE ThreadNames AS SELECT 50 nameId, {thread} globalTid"
    ));
    let summary = folder.summary("a");
    assert_eq!(
        (
            &summary["gpus"][0]["sm_count"],
            &summary["gpus"][0]["processes"][0]["name"]
        ),
        (&json!(56), &json!("solver"))
    );
    assert_eq!(summary["sources"][0]["alignment"]["method"], "start");
}

#[test]
fn metrics_go_to_their_gpu_with_units() {
    let folder = Folder::new();
    let type_id = 0x1_0001_0000_0001_i64;
    folder.nsys("a").kernel(5, 7, "k", 10, 20).sql(&format!(
        "INSERT INTO TARGET_INFO_GPU (id, name, cuDevice, clockRate) VALUES (1, 'Other GPU', 1, 2500000000);
         CREATE TABLE TARGET_INFO_GPU_METRICS (typeId, sourceId, typeName, metricId, metricName);
         CREATE TABLE GPU_METRICS (rawTimestamp, timestamp, typeId, metricId, value);
         INSERT INTO TARGET_INFO_GPU_METRICS (metricId, metricName) VALUES
             (0, 'NVLink RX Responses User Data [Throughput %]'), (1, 'SMs Active [Throughput %]'), (2, 'GPC Clock Frequency [MHz]');
         INSERT INTO GPU_METRICS (timestamp, metricId, value) VALUES
             (-5, 0, 10), (5, 0, 30), (5, 1, 75), (-5, 2, 1500000000), (5, 2, 2600000000 - 4294967296), (15, 2, -1);
         UPDATE TARGET_INFO_GPU_METRICS SET typeId = {type_id}; UPDATE GPU_METRICS SET typeId = {type_id}"
    ));
    let summary = folder.summary("a");
    assert_eq!(
        summary["gpus"][1]["counters"],
        json!([
            {"kind": "sm_active", "name": "SMs Active", "unit": "%", "samples": 1, "min": 75, "mean": 75, "max": 75,
             "time_weighted_mean": 75},
            {"kind": "clock", "name": "GPC Clock Frequency", "unit": "MHz", "samples": 2, "min": 1500, "mean": 2050, "max": 2600,
             "time_weighted_mean": 2050},
            {"kind": "nvlink", "name": "NVLink RX Responses User Data", "unit": "%", "samples": 2, "min": 10, "mean": 20, "max": 30,
             "time_weighted_mean": 20},
        ])
    );
    assert_eq!(summary["gpus"][1]["kernel_count"], json!(null));
    assert_eq!(
        warnings(&summary, 0),
        [("repaired-value", 1), ("missing-value", 1)]
    );
}

#[test]
fn lanes_show_priorities_green_contexts_mig_nvtx_and_mpi() {
    let folder = Folder::new();
    let nsys = folder.nsys("a");
    let thread = global_id(5) | 5;
    nsys.kernel(5, 7, "plain", 10, 1_000)
        .kernel(5, 13, "green", 10, 1_000)
        .range(5, "forward", 10, 500);
    for (table, call, start) in [
        ("P2P", "MPI_Send", 0),
        ("COLLECTIVES", "MPI_Bcast", 250),
        ("START_WAIT", "MPI_Wait", 500),
        ("OTHER", "MPI_Init", 750),
    ] {
        let name = nsys.string(call);
        nsys.sql(&format!("CREATE TABLE MPI_{table}_EVENTS AS SELECT {start} start, {start} + 250 end, {thread} globalTid, {name} textId"));
    }
    nsys.sql(&format!(
        "UPDATE TARGET_INFO_GPU SET name = 'Synthetic GPU MIG 2g.10gb', smCount = 28;
         UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET greenContextId = 2 WHERE streamId = 13;
         INSERT INTO NVTX_EVENTS VALUES (500, 1000, 60, NULL, {thread}, {}), (5, NULL, 39, 'a thread name', {thread}, NULL);
         CREATE TABLE MPI_RANKS AS SELECT {thread} globalTid, 3 rank;
         CREATE TABLE TARGET_INFO_CUDA_STREAM AS SELECT 7 streamId, 5 processId, 1 contextId, 4294967291 priority;
         CREATE TABLE TARGET_INFO_CUDA_CONTEXT_INFO AS SELECT 5 processId, 2 contextId, 1 parentContextId, 1 isGreenContext, 16 numMultiprocessors",
        nsys.string("backward")
    ));
    drop(nsys);
    let texts = folder.figure_texts("a");
    assert_has(
        &texts,
        &[
            "priority -5",
            "green context, 16 SMs",
            "2g.10gb · 28 SMs · exclusive",
            "forward",
            "backward",
            "rank 3",
        ],
    );
    assert_has(&texts, &["MPI_Send", "MPI_Bcast", "MPI_Wait", "MPI_Init"]);
    assert_eq!(warnings(&folder.summary("a"), 0), []);
}

#[test]
fn mps_is_inferred_only_where_a_server_ran() {
    let folder = Folder::new();
    let capped = "export CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50; ./a & ./b";
    folder.nsys("server").overlapping_pair().mps_clues(capped);
    folder
        .nsys("daemon")
        .overlapping_pair()
        .mps_clues(capped)
        .sql("DELETE FROM PROCESSES WHERE pid = 91");
    folder.nsys("two-caps").overlapping_pair().mps_clues(
        "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=70 ./a & CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=30 ./b",
    );
    let mps = |file| folder.summary(file)["gpus"][0]["processes"][0]["mps"].clone();
    assert_eq!(
        mps("server"),
        json!({"cap_percent": 50, "cap_sms": 40, "evidence": "inferred", "cap_evidence": "inferred"})
    );
    assert_eq!(mps("daemon"), json!(null));
    assert_eq!(mps("two-caps")["cap_percent"], json!(null));
    assert_eq!(
        sharing(&folder.summary("server")),
        ("concurrent", "inferred")
    );
    assert_eq!(sharing(&folder.summary("daemon")), ("unknown", "none"));
}

#[test]
fn environments_appear_in_no_output() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair().mps_clues("TOKEN=hush CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50 ./a").sql(
        "INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('DeviceEnvironment', 'TOKEN=hush'); INSERT INTO StringIds (value) VALUES ('TOKEN=hush')",
    );
    let outputs = [
        "summary a",
        "summary --json a",
        "kernels a",
        "kernels --csv a",
    ]
    .map(|command| folder.stdout(command));
    assert!(
        outputs
            .into_iter()
            .chain(folder.figure_texts("a --expand"))
            .all(|text| !text.contains("hush"))
    );
}

#[test]
fn a_gzipped_database_with_an_odd_name_opens_and_stays_as_it_was() {
    let folder = Folder::new();
    folder.nsys("a%20?#.json").overlapping_pair();
    let before = std::fs::read(folder.path("a%20?#.json")).unwrap();
    folder.write("packed", gzip(&before));
    assert_eq!(
        folder.summary("packed")["gpus"],
        folder.summary("a%20?#.json")["gpus"]
    );
    assert_eq!(std::fs::read(folder.path("a%20?#.json")).unwrap(), before);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn a_view_in_place_of_a_table_is_not_run() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair().sql(
        "CREATE VIEW CUPTI_ACTIVITY_KIND_MEMSET AS WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start FROM n) SELECT * FROM n",
    );
    assert_eq!(folder.summary("a")["gpus"][0]["memset_count"], 0);
}
