//! Against NVIDIA's own headers, libraries and MPS daemon, which `scripts/fetch-nvidia.sh` puts in
//! `GPULANES_NVIDIA`.

use std::path::PathBuf;

use regex::Regex;
use serde_json::json;

use super::*;

#[allow(dead_code)]
#[path = "../../../src/record/local/agent/layout.rs"]
mod layout;

/// Each version of CUDA, with parts of the subjects of the claims that it is too old for.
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

/// Fields that older records lack: the record, the field and its offset.
const LATER_FIELDS: [(&str, &str, usize); 2] = [
    ("Kernel", "priority", layout::kernel::PRIORITY),
    ("Context", "isGreenContext", layout::context::IS_GREEN),
];

/// Texts in the figure that need a recent CUPTI, each with the macro that makes the fake emit it.
const LATER_FEATURES: [(&str, &str); 3] = [
    ("On the GPU", "HAS_SWITCHES"),
    ("green context, 16 SMs", "HAS_GREEN_CONTEXTS"),
    ("priority -2", "HAS_PRIORITY"),
];

pub fn fetched(name: &str) -> PathBuf {
    let folder = std::env::var_os("GPULANES_NVIDIA")
        .expect("GPULANES_NVIDIA names the folder of scripts/fetch-nvidia.sh");
    std::path::absolute(folder).unwrap().join(name)
}

/// The newest version of a record's struct, which is the one that the library writes.
fn struct_name(version: &str, record: &str) -> Option<String> {
    let path = fetched(version).join("include/cupti_activity.h");
    let header = std::fs::read_to_string(path).unwrap();
    let pattern = Regex::new(&format!(r"\}} *(CUpti_Activity{record}(\d*));")).unwrap();

    let definitions = pattern.captures_iter(&header);
    let newest = definitions.max_by_key(|found| found[2].parse().unwrap_or(0))?;
    Some(newest[1].to_owned())
}

/// Something that the decoder assumes about CUPTI's headers.
struct Claim {
    subject: String,
    /// An expression in C.
    condition: String,
}

fn claims_of_values_and_offsets(version: &str) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (name, value) in layout::VALUES {
        claims.push(Claim {
            subject: name.to_string(),
            condition: format!("{name} == {value}"),
        });
    }

    for (record, kind, number, fields) in layout::ALL {
        claims.push(Claim {
            subject: format!("{record}."),
            condition: format!("CUPTI_ACTIVITY_KIND_{kind} == {number}"),
        });

        let name = struct_name(version, record).unwrap_or_default();
        for (field, offset) in *fields {
            claims.push(Claim {
                subject: format!("{record}.{field}"),
                condition: format!("offsetof({name}, {field}) == {offset}"),
            });
        }
    }
    claims
}

fn claims_for(version: &str, lacking: &[&str]) -> Vec<Claim> {
    let mut claims = claims_of_values_and_offsets(version);
    claims.retain(|claim| !lacking.iter().any(|lacked| claim.subject.contains(lacked)));

    // The decoder tells that a field is missing by the record's length.
    for (record, field, offset) in LATER_FIELDS {
        let name = struct_name(version, record).unwrap();
        if lacking.contains(&field) {
            claims.push(Claim {
                subject: field.to_owned(),
                condition: format!("sizeof({name}) <= {offset}"),
            });
        }
    }
    claims
}

/// Has the C compiler check the claims against one version's headers.
fn compile_claims(version: &str, claims: &[Claim]) -> Output {
    let mut source = String::from("#include <stddef.h>\n#include <cupti.h>\n");
    for Claim { subject, condition } in claims {
        source += &format!("_Static_assert({condition}, \"{subject}\");\n");
    }
    let folder = Folder::new();
    folder.write("claims.c", source);

    let mut cc = fakes::c_compiler();
    cc.arg("-fsyntax-only");
    cc.arg("-I").arg(fetched(version).join("include"));
    cc.arg(folder.path("claims.c")).output().unwrap()
}

#[test]
#[ignore = "needs NVIDIA's headers"]
fn every_offset_and_number_is_that_of_the_real_headers() {
    for (version, lacking) in VERSIONS {
        let claims = claims_for(version, lacking);
        assert!(claims.len() > 70);

        let output = compile_claims(version, &claims);

        let errors = text(&output.stderr);
        assert!(output.status.success(), "CUDA {version}: {errors}");
    }
}

/// A C header that gives the fake CUPTI the real types, and names the features that they have.
fn real_types_header(version: &str, missing_texts: &[&str]) -> String {
    let mut header = String::new();
    for (record, ..) in layout::ALL {
        if let Some(name) = struct_name(version, record) {
            header += &format!("typedef {name} {record};\n");
        }
    }
    for (text, feature) in LATER_FEATURES {
        if !missing_texts.contains(&text) {
            header += &format!("#define {feature} 1\n");
        }
    }
    header
}

/// Builds `hybrid.so`: the fake CUPTI, which fills the real types and has the real library walk
/// them.
fn build_hybrid_cupti(folder: &Folder, version: &str, missing_texts: &[&str]) {
    folder.write("types.h", real_types_header(version, missing_texts));

    let includes = format!("-I{}", fetched(version).join("include").display());
    let headers = format!("-DREAL_HEADERS={:?}", folder.path("types.h"));
    let library = format!("-DREAL_LIBRARY={:?}", fetched(version).join("libcupti.so"));
    let driver = fakes::BUILT.join("lib/libcuda.so.1").display().to_string();
    let flags = ["-shared", &includes, &headers, &library, &driver];
    fakes::compile("cupti.c", &folder.path("hybrid.so"), &flags);
}

/// Later libraries refuse every call without a driver.
#[test]
#[ignore = "needs NVIDIA's headers and libcupti"]
fn records_of_the_real_types_are_walked_by_the_real_library() {
    let missing_texts_by_version: [(&str, &[&str]); 3] = [
        (
            "11.8",
            &["On the GPU", "green context, 16 SMs", "priority -2"],
        ),
        ("12.9", &["On the GPU", "priority -2"]),
        ("13.1", &[]),
    ];

    for (version, missing_texts) in missing_texts_by_version {
        let machine = Machine::new();
        build_hybrid_cupti(&machine.folder, version, missing_texts);

        kernels::check_every_record(&machine, "--cupti hybrid.so", missing_texts);
    }
}

#[test]
#[ignore = "needs NVIDIA's libcupti"]
fn a_real_libcupti_has_every_function_and_its_refusal_harms_nothing() {
    for (version, _) in VERSIONS {
        let options = format!("--cupti {}", fetched(version).join("libcupti.so").display());

        let summary = Machine::new().record(&options, "program init kernels=3 sync");

        let is_refused = warning(&summary, "not-traced").contains("failed with CUPTI error");
        assert!(is_refused, "{version}: {summary:#}");
    }
}

/// Starts the daemon in the foreground with a default cap of 33.4 %. It writes to the file `log`.
fn start_real_daemon(machine: &Machine) -> Running {
    std::fs::create_dir(machine.folder.path(".pipe")).unwrap();
    let log = File::create(machine.folder.path("log")).unwrap();

    let mut daemon = machine.command(fetched("mps/nvidia-cuda-mps-control"));
    daemon.arg("-f");
    daemon.env("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "33.4");
    daemon.stderr(log.try_clone().unwrap()).stdout(log);
    spawn(&mut daemon)
}

/// The commands that the daemon's log says it received.
fn logged_commands(log: &str) -> Vec<&str> {
    let entries = log.lines().filter_map(|line| line.split_once("Cmd:"));
    entries.map(|(_, command)| command).collect()
}

#[test]
#[ignore = "needs Debian's nvidia-cuda-mps"]
fn the_real_daemon_is_asked_and_left_as_it_was() {
    let search_path = format!("{}:/usr/bin:/bin", fetched("mps").display());
    let machine = Machine::new()
        .with("PATH", search_path)
        .with("CUDA_MPS_LOG_DIRECTORY", ".");
    let mut daemon = start_real_daemon(&machine);
    let doctor = || text(&machine.shell(r#""$GPULANES" doctor"#).stdout);
    wait_until("the daemon answers", || {
        doctor().contains("(interface v2) has 0 servers and a default cap of 33.4 %")
    });

    let summary = machine.record("--duration 1s", "");

    assert_eq!(warning(&summary, "mps-unreachable"), "");
    assert_eq!(summary["mps_servers"], json!([]));

    let log = machine.read("log");
    let commands = logged_commands(&log);
    assert!(commands.len() >= 4, "{commands:?}");
    for command in commands {
        let is_query = command.starts_with("get_") || command == "lspart";
        assert!(is_query, "{command:?}");
    }

    // A daemon that has quit leaves its socket behind.
    machine.shell("echo quit | nvidia-cuda-mps-control");
    daemon.0.wait().unwrap();
    assert!(machine.has_file(".pipe/control"));
    assert_contains(&doctor(), "No daemon answers");
}
