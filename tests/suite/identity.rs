use serde_json::json;

use crate::fixtures::*;
use crate::smi::LOG;

fn gpu_count(folder: &Folder, arguments: &str) -> usize {
    folder.summary(arguments)["gpus"].as_array().unwrap().len()
}

#[test]
fn device_zero_in_two_traces_is_two_gpus_until_declared() {
    let folder = Folder::new();
    for name in ["a", "b"] {
        folder.write(name, kineto_trace(42, &[kineto_kernel("k", "10", "100")]));
    }
    let joined = folder.summary("a b --same-gpu");
    assert_eq!(gpu_count(&folder, "a b"), 2);
    assert_eq!(
        (column(&joined["gpus"], "overlap_ns"), sharing(&joined)),
        (json!([100_000]), ("unknown", "none"))
    );
    assert_eq!(
        column(&joined["gpus"][0]["processes"], "pid"),
        json!([42, 42])
    );
}

#[test]
fn what_the_files_record_decides() {
    const HOST: &str = "INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'n1');";
    for (both, second, expected, when_declared) in [
        ("", "UPDATE TARGET_INFO_GPU SET id = 3", 1, 1),
        (
            "",
            "UPDATE TARGET_INFO_GPU SET uuid = replace(uuid, '1', 'a')",
            2,
            2,
        ),
        (
            "UPDATE TARGET_INFO_GPU SET uuid = '00000000-0000-0000-0000-000000000000'",
            "",
            2,
            1,
        ),
        (
            &format!("{HOST} UPDATE TARGET_INFO_GPU SET uuid = NULL"),
            "",
            1,
            1,
        ),
        (
            &format!("{HOST} UPDATE TARGET_INFO_GPU SET name = 'G MIG 1g.5gb'"),
            "UPDATE TARGET_INFO_GPU SET uuid = replace(uuid, '1', 'a')",
            2,
            2,
        ),
        (
            &format!("{HOST} UPDATE TARGET_INFO_GPU SET uuid = NULL, name = 'G MIG 1g.5gb'"),
            "UPDATE TARGET_INFO_GPU SET name = 'G MIG 2g.10gb'",
            2,
            2,
        ),
    ] {
        let folder = Folder::new();
        folder.nsys("a").overlapping_pair().sql(both);
        folder.nsys("b").overlapping_pair().sql(both).sql(second);
        assert_eq!(
            (
                gpu_count(&folder, "a b"),
                gpu_count(&folder, "a b --same-gpu")
            ),
            (expected, when_declared),
            "{both} {second}"
        );
    }
}

#[test]
fn a_log_joins_the_one_gpu_that_fits() {
    let folder = Folder::new();
    folder.nsys("one").overlapping_pair();
    folder.nsys("twins").overlapping_pair().sql(
        "INSERT INTO TARGET_INFO_GPU (id, name, cuDevice, busLocation) VALUES (1, 'Synthetic GPU', 1, '0000:af:00.0')",
    );
    folder
        .write("named", LOG)
        .write("other", LOG.replace("Synthetic", "Other"));
    folder.write(
        "on-bus",
        LOG.replace("name", "pci.bus")
            .replace("Synthetic GPU", "0x3B"),
    );
    let counts = [
        "one named",
        "named one",
        "one other",
        "twins named",
        "twins on-bus",
    ]
    .map(|files| gpu_count(&folder, files));
    assert_eq!(counts, [1, 1, 2, 2, 1]);
}
