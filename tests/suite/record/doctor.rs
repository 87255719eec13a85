//! `gpulanes doctor`, and recording where it cannot start.

use super::*;

fn doctor(machine: &Machine, options: &str) -> (String, Option<i32>) {
    let output = machine.shell(&format!(r#""$GPULANES" doctor {options}"#));
    (
        text(&output.stdout)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
        output.status.code(),
    )
}

#[test]
fn a_working_machine_is_described() {
    let machine = Machine::new().with("FAKE_NVML", "mig");
    machine.shell("nvidia-cuda-mps-control -d");
    let (report, status) = doctor(&machine, "");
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
    assert_has(&[report], &wanted);
    assert_eq!(status, Some(0));
}

#[test]
fn each_problem_comes_with_its_remedy() {
    let machine = Machine::new().with("CUDA_INJECTION64_PATH", "/other/profiler.so");
    machine.shell("nvidia-cuda-mps-control -d; touch .pipe/hang; cp $CUDA_HOME/extras/CUPTI/lib64/* libcupti.so.13");
    let wanted = [
        "is for CUDA 13, and the driver runs only up to 12",
        "pip install nvidia-cuda-cupti-cu12",
        "unset CUDA_INJECTION64_PATH",
        "gave no answer",
    ];
    assert_has(&[doctor(&machine, "--cupti libcupti.so.13").0], &wanted);
}

#[test]
fn without_a_driver_both_commands_exit_1_and_say_so() {
    let unloadable = Machine::new();
    unloadable.folder.write(
        "libnvidia-ml.so.1",
        "not a library, and found before any real one",
    );
    let place = unloadable.folder.path("");
    for (machine, cause, remedy) in [
        (
            unloadable.with("LD_LIBRARY_PATH", place),
            "no NVIDIA driver was found",
            "Install the driver",
        ),
        (
            Machine::new().with("FAKE_NVML", "init=9"),
            "driver is not loaded",
            "nvidia-smi",
        ),
        (
            Machine::new().with("FAKE_NVML", "init=18"),
            "differ in version",
            "Reboot",
        ),
    ] {
        let (recorded, (report, status)) = (
            machine.recorder("", "touch ran").output().unwrap(),
            doctor(&machine, ""),
        );
        assert_eq!((recorded.status.code(), status), (Some(1), Some(1)));
        for said in [text(&recorded.stderr), report] {
            assert_has(&[said], &[cause, remedy]);
        }
        assert!(!machine.folder.path(FILE).exists());
        assert!(!machine.folder.path("ran").exists());
    }
}
