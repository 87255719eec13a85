//! `gpulanes doctor`, and recording where it cannot start.

use super::*;

struct Diagnosis {
    /// With one space between words, so that the wrapping of lines does not matter.
    report: String,
    exit_code: Option<i32>,
}

fn doctor(machine: &Machine, options: &str) -> Diagnosis {
    let output = machine.shell(&format!(r#""$GPULANES" doctor {options}"#));
    let stdout = text(&output.stdout);
    let words: Vec<&str> = stdout.split_whitespace().collect();
    Diagnosis {
        report: words.join(" "),
        exit_code: output.status.code(),
    }
}

#[test]
fn a_working_machine_is_described() {
    let machine = Machine::new().with("FAKE_NVML", "mig");
    machine.shell("nvidia-cuda-mps-control -d");

    let diagnosis = doctor(&machine, "");

    let wanted = [
        "ok Driver Version 570.0.fake, for CUDA up to 12.8",
        "2 MIG instances",
        "ok CUPTI",
        "ok Agent",
        "has 1 server",
        "Permissions",
        "Container",
        "WSL",
    ];
    assert_has(&[diagnosis.report], &wanted);
    assert_eq!(diagnosis.exit_code, Some(0));
}

#[test]
fn each_problem_comes_with_its_remedy() {
    let machine = Machine::new().with("CUDA_INJECTION64_PATH", "/other/profiler.so");
    machine.shell("nvidia-cuda-mps-control -d; touch .pipe/hang");
    machine.shell("cp $CUDA_HOME/extras/CUPTI/lib64/* libcupti.so.13");

    let diagnosis = doctor(&machine, "--cupti libcupti.so.13");

    let wanted = [
        "is for CUDA 13, and this driver or GPU needs 12 or older",
        "pip install nvidia-cuda-cupti-cu12",
        "unset CUDA_INJECTION64_PATH",
        "gave no answer",
    ];
    assert_has(&[diagnosis.report], &wanted);
}

#[test]
fn without_a_driver_both_commands_exit_1_and_say_so() {
    let missing = with_unloadable_driver();
    check_both_refuse(&missing, "no NVIDIA driver was found", "Install the driver");

    let not_loaded = Machine::new().with("FAKE_NVML", "init=9");
    check_both_refuse(&not_loaded, "driver is not loaded", "nvidia-smi");

    let mismatched = Machine::new().with("FAKE_NVML", "init=18");
    check_both_refuse(&mismatched, "differ in version", "Reboot");
}

fn with_unloadable_driver() -> Machine {
    let machine = Machine::new();
    let contents = "not a library, and found before any real one";
    machine.folder.write("libnvidia-ml.so.1", contents);

    let library_folder = machine.folder.path("");
    machine.with("LD_LIBRARY_PATH", library_folder)
}

#[track_caller]
fn check_both_refuse(machine: &Machine, cause: &str, remedy: &str) {
    let recorded = machine.try_record("", "touch ran");
    let diagnosis = doctor(machine, "");

    assert_exit_code(&recorded, 1);
    assert_stderr_has(&recorded, cause);
    assert_stderr_has(&recorded, remedy);

    assert_eq!(diagnosis.exit_code, Some(1));
    assert_has(&[diagnosis.report], &[cause, remedy]);

    assert!(!machine.has_file(FILE));
    assert!(!machine.has_file("ran"));
}
