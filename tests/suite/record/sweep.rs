//! `gpulanes sweep` on the fakes: its runs, its daemon, and what it does when things go wrong.

use std::collections::HashMap;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};

use super::*;

const SIGINT: i32 = 2;

/// `sh work NAME PARTNER LENGTH` runs 200 kernels of that length in a grandchild. In a run together
/// it first waits for its partner, so that the two meet however busy the machine is.
const WORK: &str = r#"
run=$(ls -dt out/[0-9]* | head -n 1)
case $run in *alone*) partner=$1 ;; *) partner=$2 ;; esac
echo "$CUDA_MPS_PIPE_DIRECTORY" >>pipes
env | grep -e ^CUDA_MPS -e ^CUDA_VISIBLE | sort
program init "touch=$run/.$1" "await=$run/.$partner" "name=$1" "length=$3" kernels=200 sync &
wait $!
"#;

/// Starts CUDA, leaves its pid in `stuck`, and goes on until it is ended.
const STUCK: &str = "program init touch=stuck await=never";

const PAIR: [&str; 4] = [
    "--run",
    "sh work one two 4999500",
    "--run",
    "sh work two one 3999500",
];

fn with_work(machine: Machine) -> Machine {
    machine.folder.write("work", WORK);
    machine
}

fn sweeper(machine: &Machine, options: &str, runs: &[&str]) -> Command {
    // Tests that a shell runs in the background inherit an ignored SIGINT.
    let mut command = machine.command("env");
    command.arg("--default-signal=INT").arg(program_path());
    command.args(["sweep", "-o", "out"]).args(runs);
    command.args(options.split_whitespace());
    command
}

fn sweep(machine: &Machine, options: &str, runs: &[&str]) -> Output {
    sweeper(machine, options, runs).output().unwrap()
}

/// The rows of the sweep's CSV, by run and program, as in `1-mps a`.
fn measured(machine: &Machine) -> HashMap<String, HashMap<String, String>> {
    let rows = csv_rows(&machine.folder.stdout("compare out --csv")).into_iter();
    rows.map(|row| (format!("{} {}", row["run"], row["program"]), row))
        .collect()
}

fn is_alive(pid: &str) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
    stat.is_ok_and(|stat| !stat.contains(") Z "))
}

/// From the first line of its log, which has the pid as its only number of several digits.
fn daemon_pid(machine: &Machine, run: &str) -> String {
    let log = machine.read(&format!("out/logs/{run}.daemon.txt"));
    let pattern = regex::Regex::new(r"(?:daemon|Control) +(\d+)").unwrap();
    pattern.captures(&log).unwrap()[1].to_owned()
}

fn assert_left_nothing(machine: &Machine, run: &str) {
    assert!(!is_alive(&daemon_pid(machine, run)));
    for pipes in machine.read("pipes").lines() {
        assert!(!Path::new(pipes).parent().unwrap().exists(), "{pipes}");
    }
}

#[test]
fn every_setting_is_run_checked_and_measured_and_another_daemon_is_left_alone() {
    let deep_folder = "folder/".repeat(20);
    let machine = with_work(Machine::new())
        .with("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "5")
        .with("CUDA_MPS_CLIENT_PRIORITY", "1")
        .with("CUDA_VISIBLE_DEVICES", "0");
    let deep_folder = machine.folder.path(&deep_folder);
    std::fs::create_dir_all(&deep_folder).unwrap();
    let machine = machine.with("TMPDIR", deep_folder);
    assert_succeeded(&machine.shell("nvidia-cuda-mps-control -d"));

    let output = sweep(&machine, "--caps 70/30 --repeat 2", &PAIR);

    assert_succeeded(&output);
    assert_stderr_has(&output, "Run 5 of 10: MPS 70/30, repeat 1");
    assert_stderr_has(&output, "Run 6 of 10: sh (a) alone, repeat 2");
    let report = text(&output.stdout);
    assert_contains(&report, "MPS shows no clear gain");
    assert_eq!(machine.folder.stdout("compare out"), report);

    let rows = measured(&machine);
    assert_eq!(rows.len(), 16);
    for (name, row) in &rows {
        let length = if name.ends_with('a') {
            4_999_500
        } else {
            3_999_500
        };
        assert_eq!(row["not_counted"], "", "{name}");
        assert_eq!(row["median_ns"], length.to_string(), "{name}");
    }

    let summary = machine.folder.summary("out/2-mps-70-30");
    let caps = column(&column(processes(&summary), "mps"), "cap_percent");
    assert_eq!(caps, serde_json::json!([70, 30]));

    let variables = |log: &str| {
        let log = machine.read(&format!("out/logs/{log}.txt"));
        let settings = log.lines().filter(|line| line.starts_with("CUDA"));
        let settings = settings.filter(|line| !line.contains("_DIRECTORY=/tmp/gpulanes-"));
        settings.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(variables("1-time-sliced.a"), "CUDA_VISIBLE_DEVICES=0");
    assert_eq!(variables("1-mps.a"), "");
    assert_eq!(
        variables("1-mps-70-30.b"),
        "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=30"
    );

    assert_left_nothing(&machine, "2-mps-70-30");
    assert!(machine.has_file(".pipe/clients"));
    assert!(!machine.has_file(".pipe/commands"));

    let again = sweep(&machine, "", &PAIR);
    assert_exit_code(&again, 1);
    assert_stderr_has(&again, "out is not empty");
    assert_eq!(machine.folder.stdout("compare out"), report);
}

#[test]
fn the_daemon_of_a_client_on_another_gpu_is_not_even_asked() {
    let machine = with_work(Machine::new()).with("FAKE_NVML", "gpus=2");
    assert_succeeded(&machine.shell("nvidia-cuda-mps-control -d"));
    let mut client = machine.command("program");
    client.args(["init", "touch=joined", "await=never"]);
    let _client = spawn(client.env("FAKE_CUDA", "gpu=1"));
    machine.read("joined");

    assert_succeeded(&sweep(&machine, "--gpu 0 --caps none --repeat 1", &PAIR));

    assert!(!machine.has_file(".pipe/commands"));
}

#[test]
fn without_the_control_program_the_rest_is_run() {
    let machine = with_work(Machine::new());
    let tools = "mkdir bin; for tool in sh ls head env grep sort sleep program; \
        do ln -s \"$(command -v $tool)\" bin; done";
    assert_succeeded(&machine.shell(tools));
    let search_path = machine.folder.path("bin");
    let machine = machine.with("PATH", search_path);

    let output = sweep(&machine, "--repeat 1", &PAIR);

    assert_succeeded(&output);
    let report = text(&output.stdout);
    assert_contains(&report, "the runs under MPS are left out");
    assert_contains(&report, "Only time slicing was measured");
    assert_eq!(measured(&machine).len(), 4);
}

#[test]
fn a_failed_run_ends_its_other_command_and_the_sweep_goes_on() {
    let machine = with_work(Machine::new());
    let is_at_70 = r#"[ "$CUDA_MPS_ACTIVE_THREAD_PERCENTAGE" = 70 ]"#;
    let failing = format!(
        "if {is_at_70}; then program await=stuck exit=3; else {}; fi",
        PAIR[1]
    );

    let runs = ["--run", &failing, "--run", &stuck_at_30()];
    let output = sweep(&machine, "--caps 70/30,50/50 --repeat 1", &runs);

    assert_exit_code(&output, 1);
    assert_stderr_has(
        &output,
        "exited with status 3. See out/logs/1-mps-70-30.a.txt",
    );
    assert_contains(&text(&output.stdout), "MPS 70/30: not counted");
    assert_eq!(measured(&machine)["1-mps-50-50 b"]["not_counted"], "");
    assert!(!is_alive(&machine.read("stuck")));
    assert_left_nothing(&machine, "1-mps-70-30");
}

/// The second of the pair, which gets stuck under a cap of 30 %.
fn stuck_at_30() -> String {
    let is_at_30 = r#"[ "$CUDA_MPS_ACTIVE_THREAD_PERCENTAGE" = 30 ]"#;
    format!("if {is_at_30}; then {STUCK}; else {}; fi", PAIR[3])
}

#[test]
fn a_daemon_that_does_not_start_costs_only_its_runs() {
    let machine = with_work(Machine::new()).with("FAKE_MPS", "broken");

    let output = sweep(&machine, "--caps none --repeat 1", &PAIR);

    assert_exit_code(&output, 1);
    let rows = measured(&machine);
    assert_contains(
        &rows["1-mps a"]["not_counted"],
        "the MPS daemon ended at once",
    );
    assert_eq!(rows["1-time-sliced a"]["not_counted"], "");
}

#[test]
fn a_daemon_that_does_not_quit_is_ended() {
    let machine = with_work(Machine::new()).with("FAKE_MPS", "deaf");

    assert_succeeded(&sweep(&machine, "--caps none --repeat 1", &PAIR));

    assert_left_nothing(&machine, "1-mps");
}

#[test]
fn a_run_does_not_count_if_a_client_misses_the_daemon_or_its_cap() {
    let machine = with_work(Machine::new());
    let wayward = format!(
        "case $CUDA_MPS_ACTIVE_THREAD_PERCENTAGE in \
         30) export CUDA_MPS_PIPE_DIRECTORY=$PWD/nowhere ;; \
         50) export CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=20 ;; esac; {}",
        PAIR[3]
    );

    let runs = ["--run", PAIR[1], "--run", &wayward];
    let output = sweep(&machine, "--caps 70/30,50/50 --repeat 1", &runs);

    assert_exit_code(&output, 1);
    let rows = measured(&machine);
    assert_contains(
        &rows["1-mps-70-30 a"]["not_counted"],
        "case did not join the MPS daemon",
    );
    assert_contains(
        &rows["1-mps-50-50 a"]["not_counted"],
        "case ran with a cap of 20 %",
    );
    assert_eq!(rows["1-mps-70-30 a"]["per_second"], "");
    assert_eq!(rows["1-mps a"]["not_counted"], "");
}

#[test]
fn a_gpu_that_others_compute_on_is_refused_unless_that_is_allowed() {
    let machine = with_work(Machine::new()).with("FAKE_NVML", "gpus=2");
    machine.folder.write(".processes/5000010", "0 G 90 Xorg");
    machine.folder.write(".processes/5000011", "1 C 900 solver");
    let options = "--caps none --repeat 1";

    let refused = sweep(&machine, options, &PAIR);
    assert_exit_code(&refused, 1);
    assert_stderr_has(&refused, "error: GPU 1 is in use by solver");
    assert!(!machine.has_file("out"));

    let missing = sweep(&machine, "--gpu 2", &PAIR);
    assert_stderr_has(&missing, "there is no GPU 2");

    let beside = sweep(&machine, &format!("{options} --gpu 0"), &PAIR);
    assert_succeeded(&beside);
    assert!(!text(&beside.stdout).contains("another process"));
    let client_log = machine.read("out/logs/1-mps.a.txt");
    assert_contains(&client_log, "CUDA_VISIBLE_DEVICES=GPU-a0a0");

    assert_succeeded(&machine.shell("rm -r out"));
    let machine = machine.with("CUDA_VISIBLE_DEVICES", "GPU-a0a0");
    machine.folder.write(".processes/5000011", "0 C 900 solver");
    assert_exit_code(&sweep(&machine, options, &PAIR), 1);

    let allowed = sweep(&machine, &format!("{options} --allow-busy"), &PAIR);
    assert_succeeded(&allowed);
    assert_contains(&text(&allowed.stdout), "another process was on the GPU");
}

/// Starts a sweep in a process group of its own, and waits until its last run is stuck.
fn start_until_stuck(machine: &Machine, options: &str) -> Running {
    let first = format!(
        "[ -n \"$CUDA_MPS_ACTIVE_THREAD_PERCENTAGE\" ] || {}",
        PAIR[1]
    );
    let runs = ["--run", &first, "--run", &stuck_at_30()];
    let mut command = sweeper(
        machine,
        &format!("--caps 70/30 --repeat 1 {options}"),
        &runs,
    );
    command.stdout(File::create(machine.folder.path("stdout")).unwrap());
    command.stderr(Stdio::null()).process_group(0);

    let running = spawn(&mut command);
    machine.read("stuck");
    running
}

#[test]
fn an_interrupted_sweep_stops_its_daemon_and_keeps_its_finished_runs() {
    for (name, number) in [("INT", SIGINT), ("TERM", SIGTERM)] {
        let machine = with_work(Machine::new());
        let mut running = start_until_stuck(&machine, "");

        // The whole group gets it, as from a terminal.
        signal(format!("-{}", running.0.id()), name);

        assert_eq!(wait_for_exit(&mut running).signal(), Some(number));
        assert!(!is_alive(&machine.read("stuck")));
        assert_left_nothing(&machine, "1-mps-70-30");
        assert_contains(
            &machine.read("out/logs/1-mps-70-30.daemon.txt"),
            "Exit with status 0",
        );

        let report = machine.folder.stdout("compare out");
        assert_contains(&report, "it has 4 of its 5 runs");
        assert_contains(&report, "One repeat cannot tell");
        assert_contains(&report, "1 repeat planned");
        assert_eq!(machine.read("stdout"), report);
    }
}

#[test]
fn even_a_killed_sweep_leaves_no_daemon_and_no_command() {
    let machine = with_work(Machine::new());
    let machine = with_own_temporary_folder(machine);
    let running = start_until_stuck(&machine, "");

    drop(running);

    let daemon = daemon_pid(&machine, "1-mps-70-30");
    wait_until("the daemon is gone", || !is_alive(&daemon));
    wait_until("the command is gone", || !is_alive(&machine.read("stuck")));
}

/// What a killed sweep cannot remove then goes with the machine's folder.
fn with_own_temporary_folder(machine: Machine) -> Machine {
    let folder = machine.folder.path("");
    machine.with("TMPDIR", folder)
}

#[test]
fn commands_without_an_end_are_ended_after_the_duration() {
    let machine = Machine::new();
    let runs = ["--run", STUCK, "--run", STUCK];

    let output = sweep(&machine, "--caps none --repeat 1 --duration 300ms", &runs);

    assert_succeeded(&output);
    assert_eq!(measured(&machine).len(), 6);
    assert_contains(&text(&output.stdout), "was ended before it had a wall time");
}

#[test]
fn commands_that_share_no_gpu_get_no_recommendation() {
    let first = "program init length=1000000 paced=600";
    let elsewhere = format!("FAKE_CUDA=gpu=1 {first}");

    for (second, reason) in [
        (elsewhere.as_str(), "ran on different GPUs"),
        ("sleep 0.5", "nothing shows that sleep used the GPU"),
    ] {
        let machine = Machine::new().with("FAKE_NVML", "gpus=2");
        let runs = ["--run", first, "--run", second];

        let report = text(&sweep(&machine, "--caps none --repeat 1", &runs).stdout);

        assert_contains(&report, "There is no recommendation");
        assert_contains(&report, reason);
    }
}

#[test]
fn a_command_is_asked_to_end_only_once() {
    let machine = Machine::new();
    let server = "trap 'echo asked' TERM; sleep 60 & wait; sleep 0.3; sleep 0.1";

    let runs = ["--run", server, "--run", server];
    sweep(&machine, "--caps none --repeat 1 --duration 500ms", &runs);

    let log = machine.read("out/logs/1-alone-a.a.txt");
    assert_eq!(log.matches("asked\n").count(), 1, "{log}");
}

#[test]
fn without_cupti_wall_times_are_compared_and_the_caps_still_checked() {
    let machine = Machine::new().with("FAKE_CUPTI", "taken");
    let runs = [
        "--run",
        "program init sleep=900",
        "--run",
        "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=${CUDA_MPS_ACTIVE_THREAD_PERCENTAGE:+30} \
         program init sleep=900",
    ];

    let output = sweep(&machine, "--caps 70/30,50/50 --repeat 1", &runs);

    let rows = measured(&machine);
    assert_eq!(rows["1-mps-70-30 b"]["basis"], "wall_time");
    assert_eq!(rows["1-mps-70-30 b"]["count"], "1");
    assert_contains(&rows["1-mps-50-50 b"]["not_counted"], "a cap of 30 %");
    assert!(!text(&output.stdout).contains("nothing shows that it joined"));
}

#[test]
fn a_command_that_is_not_traced_is_no_stranger_to_its_own_run() {
    let traced = "program init length=1000000 paced=1500";
    let untraced = "FAKE_CUPTI=taken program init sleep=1800";

    let runs = ["--run", traced, "--run", untraced];
    let output = sweep(&Machine::new(), "--caps none --repeat 1", &runs);

    assert_succeeded(&output);
    let report = text(&output.stdout);
    assert_contains(&report, "the totals are too high");
    assert!(!report.contains("another process"), "{report}");
}

#[test]
fn a_wrong_command_line_starts_nothing() {
    let machine = Machine::new();
    for (options, runs, complaint) in [
        ("", &PAIR[..2], "needs from 2 to 26 commands"),
        (
            "--caps 70/20/10",
            &PAIR,
            "does not give one cap to each of the 2",
        ),
        ("--caps 70/0", &PAIR, "\"0\" is not a cap"),
        ("--caps 0.7/0.3", &PAIR, "look like fractions"),
        ("--caps 70:30", &PAIR, "as in 70/30"),
        ("--caps 70,30", &PAIR, "as in 70/30"),
        ("--caps 50/50,50/50", &PAIR, "given twice"),
        ("--repeat 0", &PAIR, "from 1 to 100"),
    ] {
        let output = sweep(&machine, options, runs);

        assert_exit_code(&output, 2);
        assert_stderr_has(&output, complaint);
        assert!(!machine.has_file("out"));
    }
}

const REMOTE: &str = concat!(
    "--remote server --remote-program ",
    env!("CARGO_BIN_EXE_gpulanes")
);

fn check_remote_sweep(machine: &Machine) {
    let command = "echo \"it's $CUDA_MPS_ACTIVE_THREAD_PERCENTAGE\"; seq 30000; \
        program init length=2000000 paced=100";

    let options = format!("{REMOTE} --caps 70/30 --repeat 1");
    let output = sweep(machine, &options, &["--run", command, "--run", command]);

    assert_succeeded(&output);
    assert_stderr_has(&output, "Run 5 of 5: MPS 70/30");
    assert_eq!(machine.folder.stdout("compare out"), text(&output.stdout));
    assert_eq!(measured(machine)["1-alone-b b"]["median_ns"], "2000000");
    assert_eq!(
        kernel_count(&machine.folder.summary("out/1-mps-70-30")),
        200
    );
    assert!(!is_alive(&daemon_pid(machine, "1-mps-70-30")));

    // This log is longer than one piece.
    let numbers: String = (1..=30_000).map(|number| format!("{number}\n")).collect();
    let log = machine.read("out/logs/1-mps-70-30.b.txt");
    assert!(log.starts_with(&format!("it's 30\n{numbers}")));
}

#[test]
fn a_remote_sweep_fills_the_folder_here() {
    check_remote_sweep(&remote::with_stand_in());
}

#[test]
#[ignore = "needs OpenSSH's client and server"]
fn a_remote_sweep_works_through_a_real_sshd_on_loopback() {
    let machine = Machine::new().with("GPULANES_SSH", "ssh -F config");
    let _server = remote::start_sshd(&machine, "");

    check_remote_sweep(&machine);
}

/// Its second run gets stuck, and leaves its pid in `stuck`.
fn start_remote_until_stuck(machine: &Machine) -> Running {
    let runs = ["--run", "program init kernels=50 sync", "--run", STUCK];
    let mut command = sweeper(machine, REMOTE, &runs);
    command.stderr(File::create(machine.folder.path("stderr")).unwrap());

    let running = spawn(command.stdout(Stdio::null()).process_group(0));
    machine.read("stuck");
    machine.until_recorder_says("Run 2 of 21");
    running
}

#[test]
fn an_interrupted_remote_sweep_ends_there_too() {
    let machine = remote::with_stand_in();
    let mut running = start_remote_until_stuck(&machine);

    signal(format!("-{}", running.0.id()), "INT");

    assert_eq!(wait_for_exit(&mut running).signal(), Some(SIGINT));
    assert!(!is_alive(&machine.read("stuck")));
    assert_eq!(measured(&machine).len(), 1);
}

#[test]
fn a_dropped_link_keeps_the_runs_that_had_ended() {
    let machine = with_own_temporary_folder(remote::with_stand_in());
    let mut running = start_remote_until_stuck(&machine);

    signal(machine.read("ssh-pid").trim(), "KILL");

    assert_eq!(wait_for_exit(&mut running).code(), Some(1));
    assert_contains(&machine.read("stderr"), "the link to server was lost");
    assert_eq!(measured(&machine).len(), 1);
    wait_until("the command is gone", || !is_alive(&machine.read("stuck")));
}

#[test]
fn what_keeps_a_remote_sweep_from_starting_is_told_here() {
    let machine = remote::with_stand_in();
    machine.folder.write(".processes/5000011", "0 C 900 solver");

    for (options, complaint) in [
        (REMOTE, "on server, GPU 0 is in use by solver"),
        (&format!("{REMOTE} --gpu 3"), "on server, there is no GPU 3"),
        (
            "--remote server --remote-program /nowhere",
            "no sweep answered on server",
        ),
    ] {
        let output = sweep(&machine, options, &PAIR);

        assert_exit_code(&output, 1);
        assert_stderr_has(&output, complaint);
        assert!(!machine.has_file("out"));
    }
}

/// The test's own program cannot record, so the window's sweep runs on a host that has gpulanes.
#[cfg(feature = "gui")]
#[test]
fn the_window_runs_a_sweep_shows_its_runs_and_stops_it_before_it_quits() {
    use egui::{Event, Key, Modifiers};

    let programs = Path::new(&program_path()).parent().unwrap().to_owned();
    let ssh = format!(
        r#"sh -c 'for last; do :; done; PATH={}:$PATH; eval "$last"' ssh"#,
        programs.display()
    );

    Machine::new()
        .with("GPULANES_SSH", ssh)
        .run_test_inside(|folder| {
            let mut window = crate::fixtures::window::Window::open(folder, &[]);
            window.click("Sweep…").settle();
            for (field, text) in [
                ("Command a field", "program init length=1000000 paced=50"),
                ("Command b field", STUCK),
                ("Host field", "server"),
                ("Folder field", "out"),
                ("Caps field", "70"),
            ] {
                window.click(field).settle().send(Event::Text(text.into()));
            }
            window.wait_for("70 does not give one cap to each of the 2 commands");
            window.enter("/30");

            window
                .wait_for("Run 2 of 15")
                .wait_for("Sweeping on server");
            window.click("Timeline of program (a) alone, repeat 1");
            window.wait_for("Stream 7 lane of program");
            let stuck = eventually("the second run starts", || {
                std::fs::read_to_string("stuck")
                    .ok()
                    .filter(|pid| !pid.is_empty())
            });

            window
                .press(Modifiers::COMMAND, Key::Q)
                .wait_for("Stop the sweep?");
            window.click("Stop and quit");
            window.wait_for("Its finished runs are in out");
            assert!(!is_alive(&stuck));
        });
}

#[test]
#[ignore = "needs Debian's nvidia-cuda-mps"]
fn debians_real_daemon_is_started_and_stopped() {
    let fetched = PathBuf::from(std::env::var_os("GPULANES_NVIDIA").unwrap());
    let real = std::path::absolute(fetched).unwrap().join("mps");
    let fake_programs = fakes::BUILT.join("bin");
    let search_path = format!(
        "{}:{}:/usr/bin:/bin",
        real.display(),
        fake_programs.display()
    );
    let machine = with_work(Machine::new()).with("PATH", search_path);

    let output = sweep(&machine, "--caps none --repeat 1", &PAIR);

    // The fake driver cannot join a real daemon, just as a client with no way to it cannot.
    assert_contains(&text(&output.stdout), "did not join the MPS daemon");

    // The two recorders ask at the same moments, and both must be answered.
    let summary = machine.folder.summary("out/1-mps");
    assert_eq!(mentions(&summary, "mps-unreachable"), 0);

    let log = machine.read("out/logs/1-mps.daemon.txt");
    assert_contains(&log, machine.read("pipes").lines().last().unwrap());
    assert_contains(&log, "Cmd:quit");
    assert_contains(&log, "Exit with status 0");
    assert_left_nothing(&machine, "1-mps");
}
