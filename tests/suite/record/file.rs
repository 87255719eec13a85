//! The file of a recording that ends badly, and the files of a job.

use std::os::unix::process::ExitStatusExt;

use serde_json::json;

use super::*;
use crate::stored::tables;

#[test]
fn a_file_is_replaced_only_with_force_and_only_once_recording_starts() {
    let machine = Machine::new();
    machine.folder.write(FILE, "precious");
    let refused = machine.recorder("", "touch ran").output().unwrap();
    assert!(refused.status.code() == Some(1));
    assert!(text(&refused.stderr).contains("exists already"));
    assert!(
        !machine
            .recorder("--force", "touch ran")
            .env("FAKE_NVML", "init=9")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(
        !machine
            .shell(r#""$GPULANES" record --force -o run.gpulanes -- ./mistyped"#)
            .status
            .success()
    );
    assert!(machine.read(FILE) == "precious");
    assert!(!machine.folder.path("ran").exists());
    assert_eq!(
        machine.record("--force --duration 100ms", "")["sources"][0]["format"],
        "gpulanes"
    );
    assert!(
        text(&machine.shell(r#""$GPULANES" record -o missing/f"#).stderr)
            .contains("missing/f: cannot be written")
    );
    assert!(
        text(
            &machine
                .shell(r#"mkdir d; "$GPULANES" record --force -o d"#)
                .stderr
        )
        .contains("not a file")
    );
}

#[test]
fn a_clean_close_merges_small_chunks_and_leaves_one_sound_file() {
    let machine = Machine::new();
    let recorder = machine.start(
        "",
        "program init kernels=10 sleep=700 stream=8 kernels=10 await=go",
    );
    machine.until("several chunks are written", |s| {
        kernel_count(s) == 20 && sample_count(&s["gpus"][0], "Power") > 15
    });
    let is_ours = |entry: &std::fs::DirEntry| {
        ["run.", ".tmp"]
            .iter()
            .any(|start| entry.file_name().to_string_lossy().starts_with(start))
    };
    let visible = || {
        machine
            .folder
            .path("")
            .read_dir()
            .unwrap()
            .flatten()
            .filter(is_ours)
            .count()
    };
    assert_eq!(visible(), 1);
    assert_eq!(kernel_count(&machine.release(recorder)), 20);
    assert_eq!(
        (tables(&machine.folder.path(FILE)).len(), visible()),
        (1, 1)
    );
    let database = rusqlite::Connection::open(machine.folder.path(FILE)).unwrap();
    let pragma = |name: &str| {
        database
            .query_row(&format!("PRAGMA {name}"), [], |row| row.get::<_, String>(0))
            .unwrap()
    };
    assert_eq!(
        [pragma("integrity_check"), pragma("journal_mode")],
        ["ok", "delete"]
    );
}

#[test]
fn a_kill_before_any_page_of_a_write_keeps_every_earlier_chunk() {
    // Chunks of several pages, since each kernel has a name of its own that packs badly.
    let names = (0..500_u64).map(|index| {
        format!(
            "name={:x} kernels=1",
            index.wrapping_mul(0x9e37_79b9_7f4a_7c15)
        )
    });
    let burst = names.collect::<Vec<_>>().join(" ");
    let script = format!(
        "unset LD_PRELOAD; exec program init {} await=unsubscribed",
        [&*burst; 5].join(" sleep=600 ")
    );
    let runs: Vec<_> = (6..22)
        .map(|write| {
            let machine = Machine::new()
                .with("LD_PRELOAD", fakes::BUILT.join("lib/tear.so"))
                .with("TEAR_AT", write.to_string());
            (machine.start("", &script), machine)
        })
        .collect();
    let (mut torn_count, mut most_kernels) = (0, 0);
    for (mut recorder, machine) in runs {
        assert_eq!(recorder.0.wait().unwrap().signal(), Some(9));
        let before = std::fs::read(machine.folder.path(FILE)).unwrap();
        let summary = machine.summary();
        assert!(
            warning(&summary, "truncated").contains("whole chunks"),
            "{summary:#}"
        );
        assert!(warning(&summary, "malformed").is_empty(), "{summary:#}");
        assert_eq!(std::fs::read(machine.folder.path(FILE)).unwrap(), before);
        let database = rusqlite::Connection::open(machine.folder.path(FILE)).unwrap();
        let verdict =
            database.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0));
        torn_count += usize::from(!verdict.is_ok_and(|verdict| verdict == "ok"));
        most_kernels = most_kernels.max(kernel_count(&summary));
    }
    assert!(torn_count > 0, "{torn_count} {most_kernels}");
    assert!(most_kernels > 0, "{torn_count} {most_kernels}");
}

#[test]
fn at_a_size_limit_the_recorder_says_so_and_keeps_what_it_wrote() {
    let machine = Machine::new();
    let output =
        machine.shell(r#"ulimit -f 48; "$GPULANES" record -o run.gpulanes --interval 10ms"#);
    assert!(output.status.code() == Some(1), "{output:?}");
    assert!(
        text(&output.stderr).contains("run.gpulanes: cannot be written"),
        "{output:?}"
    );
    assert!(sample_count(&machine.summary()["gpus"][0], "Power") > 10);
}

#[test]
#[ignore = "needs mount namespaces"]
fn on_a_full_disk_the_command_runs_on_and_recording_resumes_when_there_is_room() {
    let machine = Machine::new();
    let command = "program init kernels=5 sleep=1500; cat /dev/zero >disk/filler
        until grep -q room stderr; do program init kernels=1 sleep=50; done
        rm disk/filler; program init name=after kernels=7 sync exit=4";
    machine.folder.write("command", command);
    let inside = r#"mount -t tmpfs -o size=256k none disk && "$GPULANES" record -o disk/f -- sh command 2>stderr; echo $?; cp disk/f run.gpulanes"#;
    assert_eq!(
        text(
            &machine
                .shell(&format!("mkdir disk; unshare -rm sh -c '{inside}'"))
                .stdout
        ),
        "4\n"
    );
    assert!(machine.read("stderr").contains("the disk is full"));
    assert!(warning(&machine.summary(), "malformed").contains("missing"));
    let kernels = machine.folder.stdout("kernels run.gpulanes --csv");
    assert!(kernels.contains("after,7,"), "{kernels}");
    assert!(kernel_count(&machine.summary()) >= 12, "{kernels}");
}

#[test]
fn the_files_of_a_jobs_tasks_open_as_one_timeline_without_repeats() {
    let machine = Machine::new();
    let task = r#""$GPULANES" record -o 'job/%h-%q{SLURM_PROCID}-%p.gpulanes' -- program cap=50 init await=go length=900000000 kernels=1 sync"#;
    let script = format!(
        "mkdir job; nvidia-cuda-mps-control -d; SLURM_PROCID=0 {task} & SLURM_PROCID=1 {task}; wait"
    );
    let mut job = Running(
        machine
            .command("sh")
            .args(["-c", &script])
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let sees_both = |entry: std::fs::DirEntry| {
        open(&entry.path()).is_ok_and(|own| own.gpus.iter().any(|gpu| gpu.processes.len() == 2))
    };
    eventually("each recorder sees both", || {
        (machine
            .folder
            .path("job")
            .read_dir()
            .ok()?
            .flatten()
            .map(sees_both)
            .filter(|&sees| sees)
            .count()
            == 2)
            .then_some(())
    });
    machine.folder.write("go", "");
    assert!(job.0.wait().unwrap().success());
    let summary = machine.folder.summary("job");
    let (gpu, path) = (
        &summary["gpus"][0],
        summary["sources"][1]["path"].as_str().unwrap(),
    );
    assert!(path.contains("-1-"));
    assert!(!path.contains('%'));
    assert!(summary["gpus"][1].is_null());
    assert_eq!(
        (column(&gpu["processes"], "kernel_count"), sharing(&summary)),
        (json!([1, 1]), ("concurrent", "recorded"))
    );
    assert_eq!(
        column(&column(&gpu["processes"], "mps"), "cap_percent"),
        json!([50, 50])
    );
    assert_eq!(
        (
            summary["mps_servers"].as_array().unwrap().len(),
            gpu["counters"].to_string().matches("\"Power\"").count()
        ),
        (1, 1)
    );
}

#[test]
fn a_file_that_is_moved_while_recording_stays_whole_and_its_old_name_is_left_alone() {
    let machine = Machine::new();
    let script = "program init kernels=3 sync; until mv run.gpulanes moved; do sleep 0.1; done; echo other >run.gpulanes";
    assert!(
        text(&machine.recorder("", script).output().unwrap().stderr)
            .contains("was moved or deleted")
    );
    assert_eq!(
        (
            machine.read(FILE),
            kernel_count(&machine.folder.summary("moved"))
        ),
        ("other\n".into(), 3)
    );
}

#[test]
fn force_writes_through_a_link() {
    let machine = Machine::new();
    machine.shell("mkdir scratch; touch scratch/file; ln -s scratch/file run.gpulanes");
    machine.record("--force --duration 100ms", "");
    assert!(machine.folder.path(FILE).is_symlink());
    assert!(open(&machine.folder.path("scratch/file")).is_ok());
}
