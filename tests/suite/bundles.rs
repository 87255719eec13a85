//! Archives, Nsight Systems reports, files that only look readable, and limits.

use serde_json::{Value, json};

use crate::fixtures::others::*;
use crate::fixtures::*;

#[test]
fn a_bundle_opens_as_the_folder_that_it_holds() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    let (trace, log) = (
        gzip(std::fs::read(folder.path("a")).unwrap()),
        mps_log(crate::mps_logs::CONTROL),
    );
    let members = [
        ("run/a.gz", &trace[..]),
        ("run/logs/control.log", log.as_bytes()),
        ("run/README", b"Hello"),
    ];
    for bytes in [
        zip(&members),
        tar(&members),
        gzip(tar(&members)),
        zstd::encode_all(&tar(&members)[..], 1).unwrap(),
        tar(&[("run.zip", &zip(&members))]),
    ] {
        let summary = folder.write("sent", bytes).summary("sent");
        let last = summary["sources"][1]["path"].as_str().unwrap();
        assert!(sharing(&summary) == ("concurrent", "recorded"));
        assert!(last.starts_with("sent/"));
        assert!(last.ends_with("run/logs/control.log"));
        assert!(
            folder
                .complaint("summary sent", 0)
                .contains("run/README: is not in a known format")
        );
    }
}

#[test]
fn an_archive_writes_only_inside_its_scratch_folder() {
    let folder = Folder::new();
    let (outside, log) = (
        folder.path("outside").to_str().unwrap().to_owned(),
        DMON.as_bytes(),
    );
    let (link, absolute) = (format!("link -> {outside}"), format!("{outside}/b"));
    folder.write("outside/kept", "").write("scratch/kept", "");
    for bytes in [
        tar(&[
            ("../../outside/a", log),
            (&absolute, log),
            (&link, b""),
            ("link/c", log),
        ]),
        zip(&[
            ("../../outside/a", log),
            (&absolute, log),
            ("..\\..\\outside\\c", log),
        ]),
    ] {
        // The absolute path has a hidden folder in it, so that member is unpacked but not opened.
        let output = program()
            .env("TMPDIR", folder.path("scratch"))
            .args(["summary", "--json"])
            .arg(folder.write("sent", bytes).path("sent"))
            .output()
            .unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(&output.stdout).unwrap()["sources"]
                .as_array()
                .unwrap()
                .len(),
            2
        );
        assert_eq!(
            ["outside", "scratch"]
                .map(|name| std::fs::read_dir(folder.path(name)).unwrap().count()),
            [1, 1]
        );
    }
}

#[test]
fn a_cut_archive_keeps_its_whole_members_and_says_so() {
    let (folder, members) = (
        Folder::new(),
        [("a", DMON.as_bytes()), ("b", &nvprof_database())],
    );
    for whole in [zip(&members), tar(&members)] {
        let output = folder
            .write("sent", &whole[..whole.len() / 2])
            .run("summary --json sent");
        assert_eq!(
            (
                output.status.code(),
                column(
                    &serde_json::from_slice::<Value>(&output.stdout).unwrap()["sources"],
                    "path"
                )
            ),
            (Some(1), json!(["sent/a"]))
        );
        assert!(String::from_utf8_lossy(&output.stderr).contains("cut off"));
    }
}

#[test]
fn what_passes_a_limit_is_refused_with_that_limit() {
    let mut header = tar::Header::new_gnu();
    header.set_size(2 << 30);
    header.set_cksum();
    let events = |event: &dyn Fn(u32) -> String, count| {
        format!("[{}]", (0..count).map(event).collect::<Vec<_>>().join(",")).into_bytes()
    };
    for (bytes, limit) in [
        (header.as_bytes().to_vec(), "unpacks to over 1"),
        (
            zip(&[("b", &zip(&[("c", &zip(&[("d", DMON.as_bytes())]))]))]),
            "an archive within two others",
        ),
        (
            events(
                &|pid| format!(r#"{{"ph":"X","pid":{pid},"ts":1,"dur":1}}"#),
                100_010,
            ),
            "over 200,000 lanes",
        ),
        (
            events(
                &|gpu| format!(r#"{{"ph":"X","cat":"kernel","pid":{gpu},"ts":1,"dur":1}}"#),
                1_030,
            ),
            "over 1,024 GPUs",
        ),
    ] {
        assert!(
            Folder::new()
                .write("file", bytes)
                .complaint("summary file", 1)
                .contains(limit),
            "{limit}"
        );
    }
    let deep = kineto_kernel("k", "1", "2").replace(
        "\"stream\"",
        &format!(
            "\"x\": {}{}, \"stream\"",
            "[".repeat(1 << 20),
            "]".repeat(1 << 20)
        ),
    );
    assert_eq!(
        summary_of(format!("[{deep}]"))["gpus"][0]["kernel_count"],
        1
    );
    assert_eq!(
        warnings(&summary_of(format!("{DMON}{}\n", "9".repeat(2 << 20))), 0)[1],
        ("unknown-line", 1)
    );
}

#[test]
fn files_that_cannot_be_read_are_named_for_what_they_are() {
    let folder = Folder::new();
    folder
        .nsys("rpd")
        .sql("DROP TABLE StringIds; CREATE TABLE rocpd_op (id)");
    assert!(
        folder
            .complaint("summary rpd", 1)
            .contains("an rpd database")
    );
    for (name, bytes, what) in [
        (
            "a.nsys-rep",
            &b"version https://git-lfs.github.com/spec/v1\n"[..],
            "Git LFS pointer",
        ),
        ("a.qdstrm", b"\x01\x02\x03", "QdstrmImporter"),
        ("a", b"NVR\0\x08", "Nsight Compute report"),
        ("a", b"\n\x12\x08\x01\x12\x0d/device:GPU:0", "XPlane"),
        ("a", b"\n\x06\x32\x04\x10\x06", "Perfetto"),
        ("a", b"{\"rocprofiler-sdk-tool\": []}", "JSON of rocprofv3"),
        (
            "a",
            b"Timestamp, DeviceId, GPU Utilization (%), GPU Power (W)\n21:54:35.000, 0, 6.4, 303\n",
            "xpu-smi",
        ),
        ("a", b"device,GPU use (%)\ncard0,5\n", "rocm-smi"),
        (
            "a",
            b"timestamp,gpu,xcp,power_usage\n1750000000,0,0,90\n",
            "amd-smi",
        ),
        (
            "a",
            b"Time (%),Total Time (ns),Instances,Name\n100,5,1,k\n",
            "summary of `nsys stats`",
        ),
        (
            "a",
            b"Index,KernelName,gpu-id,SQ_WAVES\n0,k,0,5\n",
            "no times",
        ),
        ("a", &gzip(""), "is empty"),
    ] {
        let said = folder
            .write(name, bytes)
            .complaint(&format!("summary {name}"), 1);
        assert!(said.contains(what), "{said}");
    }
}

#[cfg(unix)]
#[test]
fn an_unreadable_report_goes_through_the_first_nsys_that_can_export_it_and_only_once() {
    use std::os::unix::fs::PermissionsExt;

    let mut report = report::Report::new();
    report.version = [2027, 3, 1];
    let mut unreadable = report.parts();
    unreadable.compression = "zstd";

    let folder = Folder::new();
    folder.write("sent/run.bin", [b" ", &unreadable.pack()[..]].concat());
    folder.nsys("export").overlapping_pair();
    let exporter = format!(
        "echo >> {0}/runs; head -c 6 \"$8\" | grep -q NVIDIA && cp {0}/export \"$7\"",
        folder.path("").display()
    );
    for (path, script) in [
        (
            "old/bin/nsys",
            "echo 'The report was generated by a newer version.'; exit 1",
        ),
        ("env/nsight-compute-9/host/target-linux-x64/nsys", &exporter),
    ] {
        folder.write(path, format!("#!/bin/sh\nPATH=/bin:/usr/bin\n{script}\n"));
        std::fs::set_permissions(folder.path(path), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let said = folder.complaint("summary sent --nsys old/bin/nsys", 1);
    assert_has(
        &[said],
        &[
            "newer version",
            "Nsight Systems 2027.3 or later",
            "`nsys export --type sqlite run.bin`",
        ],
    );
    assert!(
        folder
            .complaint("summary sent --nsys nowhere", 1)
            .contains("`nsys export --type sqlite run.bin`")
    );
    for _ in 0..2 {
        let search_path =
            std::env::join_paths(["old/bin", "env/bin"].map(|name| folder.path(name))).unwrap();
        let mut command = program();
        command
            .env("PATH", search_path)
            .env("XDG_CACHE_HOME", folder.path("cache"))
            .env_remove("GPULANES_NSYS");
        let summary: Value = serde_json::from_slice(
            &command
                .args(["summary", "--json"])
                .arg(folder.path("sent"))
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap();
        assert_eq!(
            (&summary["gpus"][0]["kernel_count"], warnings(&summary, 0)),
            (&json!(3), vec![("repaired-value", 1)])
        );
    }
    assert_eq!(
        (
            std::fs::read(folder.path("runs")).unwrap().len(),
            std::fs::read_dir(folder.path("sent")).unwrap().count()
        ),
        (1, 1)
    );
    assert_eq!(
        folder
            .path("cache/gpulanes/reports")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o700
    );
}
