//! When the GPUs of two sources are one GPU.

use serde_json::json;

use crate::fixtures::*;
use crate::smi::LOG;

const NAME_THE_HOST: &str = "INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'n1');";
const CHANGE_THE_UUID: &str = "UPDATE TARGET_INFO_GPU SET uuid = replace(uuid, '1', 'a')";

fn gpu_count(folder: &Folder, arguments: &str) -> usize {
    folder.summary(arguments)["gpus"].as_array().unwrap().len()
}

/// Two like traces, `a` and `b`, after SQL has changed both and then only the second.
fn two_traces(change_both: &str, change_second: &str) -> Folder {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair().sql(change_both);
    folder
        .nsys("b")
        .overlapping_pair()
        .sql(change_both)
        .sql(change_second);
    folder
}

#[test]
fn device_zero_in_two_traces_is_two_gpus_until_declared() {
    let folder = Folder::new();
    let trace = kineto_trace(42, &[kineto_kernel("k", "10", "100")]);
    folder.write("a", &trace).write("b", &trace);

    assert_eq!(gpu_count(&folder, "a b"), 2);

    let joined = folder.summary("a b --same-gpu");
    assert_eq!(column(&joined["gpus"], "overlap_ns"), json!([100_000]));
    assert_eq!(sharing(&joined), ("unknown", "none"));

    let pids = column(&joined["gpus"][0]["processes"], "pid");
    assert_eq!(pids, json!([42, 42]));
}

#[test]
fn one_uuid_is_one_gpu_whatever_its_index() {
    let folder = two_traces("", "UPDATE TARGET_INFO_GPU SET id = 3");

    assert_eq!(gpu_count(&folder, "a b"), 1);
    assert_eq!(gpu_count(&folder, "a b --same-gpu"), 1);
}

#[test]
fn two_uuids_are_two_gpus_whatever_is_declared() {
    let folder = two_traces("", CHANGE_THE_UUID);

    assert_eq!(gpu_count(&folder, "a b"), 2);
    assert_eq!(gpu_count(&folder, "a b --same-gpu"), 2);
}

#[test]
fn a_uuid_of_zeros_decides_nothing() {
    let zeros = "UPDATE TARGET_INFO_GPU SET uuid = '00000000-0000-0000-0000-000000000000'";
    let folder = two_traces(zeros, "");

    assert_eq!(gpu_count(&folder, "a b"), 2);
    assert_eq!(gpu_count(&folder, "a b --same-gpu"), 1);
}

#[test]
fn one_place_in_one_host_is_one_gpu_without_a_uuid() {
    let no_uuid = format!("{NAME_THE_HOST} UPDATE TARGET_INFO_GPU SET uuid = NULL");
    let folder = two_traces(&no_uuid, "");

    assert_eq!(gpu_count(&folder, "a b"), 1);
    assert_eq!(gpu_count(&folder, "a b --same-gpu"), 1);
}

#[test]
fn mig_instances_in_one_place_are_told_apart_by_their_uuids() {
    let mig = format!("{NAME_THE_HOST} UPDATE TARGET_INFO_GPU SET name = 'G MIG 1g.5gb'");
    let folder = two_traces(&mig, CHANGE_THE_UUID);

    assert_eq!(gpu_count(&folder, "a b"), 2);
    assert_eq!(gpu_count(&folder, "a b --same-gpu"), 2);
}

#[test]
fn mig_instances_without_uuids_are_told_apart_by_their_names() {
    let mig =
        format!("{NAME_THE_HOST} UPDATE TARGET_INFO_GPU SET uuid = NULL, name = 'G MIG 1g.5gb'");
    let folder = two_traces(&mig, "UPDATE TARGET_INFO_GPU SET name = 'G MIG 2g.10gb'");

    assert_eq!(gpu_count(&folder, "a b"), 2);
    assert_eq!(gpu_count(&folder, "a b --same-gpu"), 2);
}

#[test]
fn a_log_joins_the_one_gpu_that_fits() {
    let folder = Folder::new();
    folder.nsys("one").overlapping_pair();
    folder.nsys("twins").overlapping_pair().sql(
        "INSERT INTO TARGET_INFO_GPU (id, name, cuDevice, busLocation)
         VALUES (1, 'Synthetic GPU', 1, '0000:af:00.0')",
    );

    let with_bus = LOG.replace("name", "pci.bus");
    folder.write("named", LOG);
    folder.write("other", LOG.replace("Synthetic", "Other"));
    folder.write("on-bus", with_bus.replace("Synthetic GPU", "0x3B"));

    assert_eq!(gpu_count(&folder, "one named"), 1);
    assert_eq!(gpu_count(&folder, "named one"), 1);
    assert_eq!(gpu_count(&folder, "one other"), 2);
    assert_eq!(gpu_count(&folder, "twins named"), 2);
    assert_eq!(gpu_count(&folder, "twins on-bus"), 1);
}
