//! The file of a recording that ends badly, and the files of a job.

use std::os::unix::process::ExitStatusExt;

use serde_json::json;

use super::*;
use crate::stored::tables;

/// What SQLite answers to a `PRAGMA` about the recorded file.
fn pragma(machine: &Machine, name: &str) -> rusqlite::Result<String> {
    let database = rusqlite::Connection::open(machine.folder.path(FILE)).unwrap();
    database.query_row(&format!("PRAGMA {name}"), [], |row| row.get(0))
}

/// Counts the recorded file, and any journal or temporary file beside it.
fn count_recorder_files(machine: &Machine) -> usize {
    let mut count = 0;
    for entry in machine.folder.path("").read_dir().unwrap().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("run.") || name.starts_with(".tmp") {
            count += 1;
        }
    }
    count
}

#[test]
fn a_file_is_replaced_only_with_force_and_only_once_recording_starts() {
    let machine = Machine::new();
    machine.folder.write(FILE, "precious");

    let unforced = machine.try_record("", "touch ran");
    assert_exit_code(&unforced, 1);
    assert_stderr_has(&unforced, "exists already");

    let mut recorder = machine.recorder("--force", "touch ran");
    let without_driver = recorder.env("FAKE_NVML", "init=9").output().unwrap();
    assert!(!without_driver.status.success());

    let mistyped = machine.shell(r#""$GPULANES" record --force -o run.gpulanes -- ./mistyped"#);
    assert!(!mistyped.status.success());

    assert_eq!(machine.read(FILE), "precious");
    assert!(!machine.has_file("ran"));

    let replaced = machine.record("--force --duration 100ms", "");
    assert_eq!(replaced["sources"][0]["format"], "gpulanes");

    let in_missing_folder = machine.shell(r#""$GPULANES" record -o missing/f"#);
    assert_stderr_has(&in_missing_folder, "missing/f: cannot be written");

    let onto_folder = machine.shell(r#"mkdir d; "$GPULANES" record --force -o d"#);
    assert_stderr_has(&onto_folder, "not a file");
}

#[test]
fn a_clean_close_merges_small_chunks_and_leaves_one_sound_file() {
    let machine = Machine::new();
    let script = "program init kernels=10 sleep=700 stream=8 kernels=10 await=go";

    let recorder = machine.start("", script);
    machine.until("several chunks are written", |summary| {
        kernel_count(summary) == 20 && power_samples(summary) > 15
    });
    assert_eq!(count_recorder_files(&machine), 1);

    let summary = machine.release(recorder);
    assert_eq!(kernel_count(&summary), 20);
    assert_eq!(tables(&machine.folder.path(FILE)).len(), 1);
    assert_eq!(count_recorder_files(&machine), 1);
    assert_eq!(pragma(&machine, "integrity_check").unwrap(), "ok");
    assert_eq!(pragma(&machine, "journal_mode").unwrap(), "delete");
}

/// Its chunks take several pages, since each kernel has a name of its own that packs badly.
fn script_with_large_chunks() -> String {
    let mut steps = Vec::new();
    for index in 0..500_u64 {
        let name = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        steps.push(format!("name={name:x} kernels=1"));
    }

    let burst = steps.join(" ");
    let bursts = [burst.as_str(); 5].join(" sleep=600 ");
    format!("unset LD_PRELOAD; exec program init {bursts} await=turned-off")
}

#[test]
fn a_kill_before_any_page_of_a_write_keeps_every_earlier_chunk() {
    let script = script_with_large_chunks();
    let mut recordings = Vec::new();
    for fatal_write in 6..22 {
        let machine = Machine::new()
            .with("LD_PRELOAD", fakes::BUILT.join("lib/tear.so"))
            .with("TEAR_AT", fatal_write.to_string());
        let recorder = machine.start("", &script);
        recordings.push((recorder, machine));
    }

    let mut torn_count = 0;
    let mut most_kernels = 0;
    for (mut recorder, machine) in recordings {
        assert_eq!(recorder.0.wait().unwrap().signal(), Some(SIGKILL));

        let path = machine.folder.path(FILE);
        let before_reading = std::fs::read(&path).unwrap();
        let summary = machine.summary();
        assert_warns(&summary, "truncated", "whole chunks");
        assert_eq!(warning(&summary, "malformed"), "", "{summary:#}");
        assert_eq!(std::fs::read(&path).unwrap(), before_reading);

        let is_sound = pragma(&machine, "integrity_check").is_ok_and(|verdict| verdict == "ok");
        if !is_sound {
            torn_count += 1;
        }
        most_kernels = most_kernels.max(kernel_count(&summary));
    }

    assert!(torn_count > 0, "no kill tore its file");
    assert!(most_kernels > 0, "no file kept a kernel");
}

#[test]
fn at_a_size_limit_the_recorder_says_so_and_keeps_what_it_wrote() {
    let machine = Machine::new();
    let script = r#"ulimit -f 48; "$GPULANES" record -o run.gpulanes --interval 10ms"#;

    let output = machine.shell(script);

    assert_exit_code(&output, 1);
    assert_stderr_has(&output, "run.gpulanes: cannot be written");
    assert!(power_samples(&machine.summary()) > 10);
}

#[test]
#[ignore = "needs mount namespaces"]
fn on_a_full_disk_the_command_runs_on_and_recording_resumes_when_there_is_room() {
    let machine = Machine::new();
    let command = "program init kernels=5 sleep=1500; cat /dev/zero >disk/filler
        until grep -q room stderr; do program init kernels=1 sleep=50; done
        rm disk/filler; program init name=after kernels=7 sync exit=4";
    machine.folder.write("command", command);
    let mount = "mount -t tmpfs -o size=256k none disk";
    let record = r#""$GPULANES" record -o disk/f -- sh command 2>stderr"#;
    let inside = format!("{mount} && {record}; echo $?; cp disk/f run.gpulanes");

    let output = machine.shell(&format!("mkdir disk; unshare -rm sh -c '{inside}'"));

    assert_eq!(text(&output.stdout), "4\n");
    assert_contains(&machine.read("stderr"), "the disk is full");

    let summary = machine.summary();
    let kernels = machine.folder.stdout("kernels run.gpulanes --csv");
    assert_warns(&summary, "malformed", "missing");
    assert_contains(&kernels, "after,7,");
    assert!(kernel_count(&summary) >= 12, "{kernels}");
}

/// Counts the files in the folder `job` that show two processes on one GPU.
fn count_files_with_both_tasks(machine: &Machine) -> usize {
    let Ok(entries) = machine.folder.path("job").read_dir() else {
        return 0;
    };

    let mut count = 0;
    for entry in entries.flatten() {
        if let Ok(summary) = open(&entry.path())
            && summary.gpus.iter().any(|gpu| gpu.processes.len() == 2)
        {
            count += 1;
        }
    }
    count
}

#[test]
fn the_files_of_a_jobs_tasks_open_as_one_timeline_without_repeats() {
    let machine = Machine::new();
    let program = "program cap=50 init await=go length=900000000 kernels=1 sync";
    let output_pattern = "job/%h-%q{SLURM_PROCID}-%p.gpulanes";
    let task = format!(r#""$GPULANES" record -o '{output_pattern}' -- {program}"#);
    let script = format!(
        "mkdir job; nvidia-cuda-mps-control -d; SLURM_PROCID=0 {task} & SLURM_PROCID=1 {task}; wait"
    );

    let mut shell = machine.command("sh");
    let mut job = spawn(shell.args(["-c", &script]).stderr(Stdio::null()));
    wait_until("each recorder sees both", || {
        count_files_with_both_tasks(&machine) == 2
    });
    machine.folder.write("go", "");
    assert!(job.0.wait().unwrap().success());

    let summary = machine.folder.summary("job");
    let second_path = summary["sources"][1]["path"].as_str().unwrap();
    assert_contains(second_path, "-1-");
    assert!(!second_path.contains('%'));

    let tasks = processes(&summary);
    let clients = column(tasks, "mps");
    assert_eq!(column(tasks, "kernel_count"), json!([1, 1]));
    assert_eq!(column(&clients, "cap_percent"), json!([50, 50]));
    assert_eq!(sharing(&summary), ("concurrent", "recorded"));

    // Both files have the GPU, the server and the series.
    assert!(summary["gpus"][1].is_null());
    assert_eq!(summary["mps_servers"].as_array().unwrap().len(), 1);
    assert_eq!(mentions(&summary["gpus"][0]["counters"], r#""Power""#), 1);
}

#[test]
fn a_file_that_is_moved_while_recording_stays_whole_and_its_old_name_is_left_alone() {
    let machine = Machine::new();
    let script = "program init kernels=3 sync; \
        until mv run.gpulanes moved; do sleep 0.1; done; \
        echo other >run.gpulanes";

    let output = machine.try_record("", script);

    assert_stderr_has(&output, "was moved or deleted");
    assert_eq!(machine.read(FILE), "other\n");
    assert_eq!(kernel_count(&machine.folder.summary("moved")), 3);
}

#[test]
fn force_writes_through_a_link() {
    let machine = Machine::new();
    machine.shell("mkdir scratch; touch scratch/file; ln -s scratch/file run.gpulanes");

    machine.record("--force --duration 100ms", "");

    assert!(machine.folder.path(FILE).is_symlink());
    assert!(open(&machine.folder.path("scratch/file")).is_ok());
}
