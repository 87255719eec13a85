//! Against NVIDIA's own headers, libraries and MPS daemon, which `scripts/fetch-nvidia.sh` puts in `GPULANES_NVIDIA`.

use std::path::PathBuf;

use super::*;

#[allow(dead_code)]
#[path = "../../../src/record/local/agent/layout.rs"]
mod layout;

/// With what each is too old for.
const VERSIONS: [(&str, &[&str]); 4] = [
    (
        "11.8",
        &[
            "priority",
            "isGreenContext",
            "Context.numMultiprocessors",
            "SWITCH",
            "CtxSwitch",
            "GreenContext",
        ],
    ),
    (
        "12.9",
        &["priority", "SWITCH", "CtxSwitch", "GreenContext."],
    ),
    ("13.1", &["GreenContext."]),
    ("13.5", &[]),
];

fn fetched(name: &str) -> PathBuf {
    let folder = std::env::var_os("GPULANES_NVIDIA")
        .expect("GPULANES_NVIDIA names the folder of scripts/fetch-nvidia.sh");
    std::path::absolute(folder).unwrap().join(name)
}

/// The newest version of a record's struct, which is the one that the library writes.
fn struct_name(version: &str, record: &str) -> Option<String> {
    let header =
        std::fs::read_to_string(fetched(version).join("include/cupti_activity.h")).unwrap();
    let pattern = regex::Regex::new(&format!(r"\}} *(CUpti_Activity{record}(\d*));")).unwrap();
    pattern
        .captures_iter(&header)
        .max_by_key(|found| found[2].parse().unwrap_or(0))
        .map(|found| found[1].to_owned())
}

#[test]
#[ignore = "needs NVIDIA's headers"]
fn every_offset_and_number_is_that_of_the_real_headers() {
    for (version, lacking) in VERSIONS {
        let mut claims: Vec<_> = layout::VALUES
            .iter()
            .map(|(name, value)| (name.to_string(), format!("{name} == {value}")))
            .collect();
        for (record, kind, number, fields) in layout::ALL {
            let name = struct_name(version, record).unwrap_or_default();
            claims.push((
                format!("{record}."),
                format!("CUPTI_ACTIVITY_KIND_{kind} == {number}"),
            ));
            let claim = |(field, offset): &(&str, usize)| {
                (
                    format!("{record}.{field}"),
                    format!("offsetof({name}, {field}) == {offset}"),
                )
            };
            claims.extend(fields.iter().map(claim));
        }
        claims.retain(|(subject, _)| !lacking.iter().any(|lacked| subject.contains(lacked)));
        // The decoder tells that a field is missing by the record's length.
        for (record, field, offset) in [
            ("Kernel", "priority", layout::kernel::PRIORITY),
            ("Context", "isGreenContext", layout::context::IS_GREEN),
        ] {
            let name = struct_name(version, record).unwrap();
            claims.extend(
                lacking
                    .contains(&field)
                    .then(|| (field.to_owned(), format!("sizeof({name}) <= {offset}"))),
            );
        }
        assert!(claims.len() > 80);
        let source: String = claims
            .iter()
            .map(|(subject, claim)| format!("_Static_assert({claim}, \"{subject}\");\n"))
            .collect();
        let folder = Folder::new();
        folder.write(
            "claims.c",
            format!("#include <stddef.h>\n#include <cupti.h>\n{source}"),
        );
        let mut cc = Command::new("cc");
        let output = cc
            .arg("-fsyntax-only")
            .arg("-I")
            .arg(fetched(version).join("include"))
            .arg(folder.path("claims.c"))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "CUDA {version}: {}",
            text(&output.stderr)
        );
    }
}

/// Later libraries refuse every call without a driver.
#[test]
#[ignore = "needs NVIDIA's headers and libcupti"]
fn records_of_the_real_types_are_walked_by_the_real_library() {
    for (version, missing) in [
        (
            "11.8",
            &["On the GPU", "green context, 16 SMs", "priority -2"][..],
        ),
        ("12.9", &["On the GPU", "priority -2"]),
        ("13.1", &[]),
    ] {
        let machine = Machine::new();
        let records = layout::ALL.iter().filter_map(|(record, ..)| {
            Some(format!(
                "typedef {} {record};\n",
                struct_name(version, record)?
            ))
        });
        let features = [
            ("On the GPU", "SWITCHES"),
            ("green context, 16 SMs", "GREEN_CONTEXTS"),
            ("priority -2", "PRIORITY"),
        ];
        let defined = features
            .iter()
            .filter(|(text, _)| !missing.contains(text))
            .map(|(_, name)| format!("#define HAS_{name} 1\n"));
        machine
            .folder
            .write("types.h", records.chain(defined).collect::<String>());
        let flags = [
            "-shared".into(),
            format!("-I{}", fetched(version).join("include").display()),
            format!("-DREAL_HEADERS={:?}", machine.folder.path("types.h")),
            format!("-DREAL_LIBRARY={:?}", fetched(version).join("libcupti.so")),
            fakes::BUILT.join("lib/libcuda.so.1").display().to_string(),
        ];
        fakes::compile(
            "cupti.c",
            &machine.folder.path("hybrid.so"),
            &flags.each_ref().map(String::as_str),
        );
        kernels::check_every_record(&machine, "--cupti hybrid.so", missing);
    }
}

#[test]
#[ignore = "needs NVIDIA's libcupti"]
fn a_real_libcupti_has_every_function_and_its_refusal_harms_nothing() {
    for (version, _) in VERSIONS {
        let options = format!("--cupti {}", fetched(version).join("libcupti.so").display());
        let summary = Machine::new().record(&options, "program init kernels=3 sync");
        assert!(
            warning(&summary, "not-traced").contains("failed with CUPTI error"),
            "{version}: {summary:#}"
        );
    }
}

#[test]
#[ignore = "needs Debian's nvidia-cuda-mps"]
fn the_real_daemon_is_asked_and_left_as_it_was() {
    let machine = Machine::new()
        .with(
            "PATH",
            format!("{}:/usr/bin:/bin", fetched("mps").display()),
        )
        .with("CUDA_MPS_LOG_DIRECTORY", ".");
    std::fs::create_dir(machine.folder.path(".pipe")).unwrap();
    let log = std::fs::File::create(machine.folder.path("log")).unwrap();
    let mut daemon = machine.command(fetched("mps/nvidia-cuda-mps-control"));
    let mut daemon = Running(
        daemon
            .arg("-f")
            .env("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "33.4")
            .stderr(log.try_clone().unwrap())
            .stdout(log)
            .spawn()
            .unwrap(),
    );
    let doctor = || text(&machine.shell(r#""$GPULANES" doctor"#).stdout);
    eventually("the daemon answers", || {
        doctor()
            .contains("(interface v2) has 0 servers and a default cap of 33.4 %")
            .then_some(())
    });
    let summary = machine.record("--duration 1s", "");
    assert_eq!(
        (
            warning(&summary, "mps-unreachable"),
            &summary["mps_servers"]
        ),
        ("", &serde_json::json!([]))
    );
    let log = machine.read("log");
    let commands: Vec<_> = log
        .lines()
        .filter_map(|line| Some(line.split_once("Cmd:")?.1))
        .collect();
    assert!(commands.len() >= 4, "{commands:?}");
    assert!(
        commands
            .iter()
            .all(|command| command.starts_with("get_") || *command == "lspart"),
        "{commands:?}"
    );
    machine.shell("echo quit | nvidia-cuda-mps-control");
    daemon.0.wait().unwrap();
    // Its socket is still there.
    assert!(machine.folder.path(".pipe/control").exists());
    assert!(doctor().contains("No daemon answers"));
}

#[test]
#[ignore = "needs Python"]
fn the_hardware_check_passes_on_the_fakes_and_fails_when_kernels_are_missing() {
    let check = concat!(
        "python3 ",
        env!("CARGO_MANIFEST_DIR"),
        r#"/tests/hardware/check.py --gpulanes "$GPULANES" --keep out"#
    );
    let output = Machine::new().shell(check);
    assert!(
        output.status.success(),
        "{}{}",
        text(&output.stdout),
        text(&output.stderr)
    );
    assert!(
        text(&output.stdout).contains("MPS: verdict"),
        "{}{}",
        text(&output.stdout),
        text(&output.stderr)
    );
    assert_eq!(
        Machine::new()
            .with("FAKE_CUPTI", "taken")
            .shell(check)
            .status
            .code(),
        Some(1)
    );
}
