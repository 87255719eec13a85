//! The arguments of events: read, saved, exported and made anonymous.

use serde_json::json;

use crate::export::{ENDINGS, plain_text};
use crate::fixtures::others::*;
use crate::fixtures::torch::*;
use crate::fixtures::*;

const ALL_ARGUMENTS: &str = "SELECT key, value FROM arguments ORDER BY key";

fn folder_with_arguments() -> Folder {
    let mut trace = Torch::new();
    trace.operator("aten::mm", 10..50).with(json!({
        "Input Dims": [[2, 3], []], "Input type": ["float", ""], "prompt": "a \"private\" text",
        "env": {"TOKEN": "hush"}, "config": {"environ": {"TOKEN": "hush"}},
    }));
    trace
        .launch(20)
        .all_reduce(60..90)
        .with(json!({"In msg nelems": 4096}));
    trace.written()
}

#[test]
fn arguments_are_kept_whole_in_saved_files_and_in_chrome_json() {
    let folder = folder_with_arguments();
    let expected = [
        "In msg nelems 4096",
        "Input Dims [[2,3],[]]",
        r#"Input type ["float",""]"#,
        r#"prompt a "private" text"#,
    ];
    assert_eq!(folder.query(ALL_ARGUMENTS, "a"), expected);

    for name in ["out.gpulanes", "out.json"] {
        folder.stdout(&format!("export a -o {name}"));
        assert_eq!(folder.query(ALL_ARGUMENTS, name), expected, "{name}");
    }
}

#[test]
fn a_table_has_them_as_json() {
    let folder = folder_with_arguments();

    folder.stdout("export a -o out.csv");

    let rows = sorted_rows(&plain_text(&folder, "out.csv"), "kind arguments");
    assert_has(&rows, &[r#"kernel {"In msg nelems":4096}"#]);
}

#[test]
fn an_environment_among_them_is_in_no_export() {
    let folder = folder_with_arguments();

    for ending in ENDINGS {
        folder.stdout(&format!("export a -o out.{ending}"));
        assert!(
            !plain_text(&folder, &format!("out.{ending}")).contains("hush"),
            "{ending}"
        );
    }
}

#[test]
fn an_anonymous_export_keeps_numbers_and_types_and_no_other_text() {
    let folder = folder_with_arguments();

    folder.stdout("export a --anonymize -o out.gpulanes");

    let rows = folder.query(ALL_ARGUMENTS, "out.gpulanes");
    assert_eq!(
        rows,
        [
            "In msg nelems 4096",
            "Input Dims [[2,3],[]]",
            r#"Input type ["float",""]"#,
            "prompt removed"
        ]
    );
}

#[test]
fn each_of_many_events_keeps_its_own_through_an_extract() {
    let mut trace = Torch::new();
    for index in (1..=20_000).rev() {
        trace
            .kernel("k", index % 2, 10 * index..10 * index + 15)
            .with(json!({"label": format!("at {}", 10 * index)}));
    }
    let folder = trace.written();

    folder.stdout("export a --from 50us --to 150us -o out.gpulanes");

    let sql = "SELECT count(*), sum(a.value = 'at ' || k.start_ns) FROM kernels k JOIN arguments a ON a.event_id = k.id";
    assert_eq!(folder.query(sql, "a"), ["20000 20000"]);
    assert_eq!(folder.query(sql, "out.gpulanes"), ["10001 10001"]);
}

fn arguments_in(contents: impl AsRef<[u8]>) -> Vec<String> {
    let folder = Folder::new();
    folder.write("a", contents);
    folder.query(ALL_ARGUMENTS, "a")
}

#[test]
fn a_copy_has_the_same_kinds_of_memory_in_each_format() {
    let nsys_csv = "Start (ns),Duration (ns),SrcMemKd,DstMemKd,Device,Strm,Name
1500,2250,Pageable,Device,Synthetic GPU (0),7,[CUDA memcpy Host-to-Device]
5000,1000,Device,,Synthetic GPU (0),7,[CUDA memset]
";
    let nvprof_csv = "Start,Duration,SrcMemType,DstMemType,Device,Stream,Name
us,us,,,,,
1.5,2.25,Pageable,Device,Synthetic GPU (0),7,[CUDA memcpy HtoD]
";
    let nvprof = database(
        "CREATE TABLE StringTable (_id_, value);
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, copyKind, srcKind, dstKind);
        INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (1500, 3750, 1, 1, 3);",
    );

    let expected = ["destination memory Device", "source memory Pageable"];
    assert_eq!(arguments_in(nsys_csv), expected);
    assert_eq!(
        arguments_in(nsys_csv.replace("Pageable", "PAGEABLE")),
        expected
    );
    assert_eq!(arguments_in(nvprof_csv), expected);
    assert_eq!(arguments_in(nvprof), expected);
}

#[test]
fn a_kernel_has_the_same_resources_in_both_rocprofs() {
    let first = "KernelName,gpu-id,BeginNs,EndNs,scr,arch_vgpr,accum_vgpr,sgpr
a.kd,1,10000,20000,16,8,4,32
";
    let third = "Correlation_Id,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Scratch_Size,VGPR_Count,Accum_VGPR_Count,SGPR_Count
6,Agent 1,a,10000,20000,16,8,4,32
";

    let expected = [
        "accumulation registers 4",
        "scalar registers 32",
        "scratch bytes 16",
        "vector registers 8",
    ];
    assert_eq!(arguments_in(first), expected);
    assert_eq!(arguments_in(third), expected);
}

#[test]
fn a_rocpd_database_gives_each_event_its_own_and_no_environment() {
    let folder = Folder::new();
    folder.write("a", rocpd_database());

    let of_table = |table: &str| {
        let sql = format!(
            "SELECT e.name, key, value FROM {table} e JOIN arguments a ON a.event_id = e.id ORDER BY key"
        );
        folder.query(&sql, "a")
    };
    assert_eq!(
        of_table("calls"),
        [
            "hipLaunchKernel sharedMem 64",
            "hipLaunchKernel stream 0x10"
        ]
    );
    assert_eq!(of_table("ranges"), ["step id 9"]);
    assert_eq!(of_table("kernels"), ["a(int, float) vector registers 12"]);
}
