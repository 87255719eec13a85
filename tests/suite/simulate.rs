//! `gpulanes simulate`, and the sample traces.

use crate::fixtures::*;

const SMALL: &str = "gpu = 'toy'\nmode = 'mps'\nduration = '5ms'\n\n[[process]]\nname = 'a'\n[[process.phase]]\nkernels = [\n  { name = 'k', blocks = 9, time = '90us' },\n]\n";

fn samples() -> Folder {
    let folder = Folder::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sample-traces"))
        .unwrap()
        .map(Result::unwrap)
    {
        folder.write(
            entry.file_name().to_str().unwrap(),
            std::fs::read(entry.path()).unwrap(),
        );
    }
    folder
}

#[test]
fn samples_match_their_scenarios_and_the_ordinary_analysis_reaches_their_claims() {
    let folder = samples();
    let readme = std::fs::read_to_string(folder.path("README.md"))
        .unwrap()
        .replace('`', "");
    let rows: Vec<Vec<_>> = readme
        .lines()
        .filter(|line| line.starts_with("| "))
        .skip(1)
        .map(|row| row.split('|').map(str::trim).collect())
        .collect();
    assert_eq!(
        2 * rows.len() + 1,
        std::fs::read_dir(folder.path("")).unwrap().count()
    );
    for row in rows {
        let (name, verdict, findings) = (row[1], row[3], row[4]);
        folder.stdout(&format!("simulate {name}.toml -o fresh"));
        let chunks = |file: &str| crate::stored::bodies(&folder.path(file));
        assert!(
            chunks("fresh") == chunks(&format!("{name}.gpulanes")),
            "remake {name}.gpulanes as its README says"
        );
        let summary = folder.summary("fresh");
        let mut kinds: Vec<_> = summary["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| found["kind"].as_str().unwrap())
            .collect();
        kinds.dedup();
        assert_eq!(
            (
                sharing(&summary).0,
                &*kinds.join(", "),
                warnings(&summary, 0)
            ),
            (verdict, findings, Vec::new()),
            "{name}"
        );
    }
}

#[test]
fn simulated_data_says_so_everywhere_and_joins_no_real_gpu() {
    let (folder, file) = (samples(), "mps-70-30.gpulanes");
    assert_eq!(folder.summary(file)["sources"][0]["simulated"], true);
    for command in [
        "summary",
        "kernels",
        "kernels --csv",
        "kernels --neighbours --csv",
        "kernels --at 1ms",
        "compare mig.gpulanes",
    ] {
        assert!(
            folder
                .stdout(&format!("{command} {file}"))
                .contains("Simulated"),
            "{command}"
        );
    }
    assert_has(
        &folder.figure_texts(file),
        &[
            "Simulated GPU 0",
            "Simulated: this comes from a teaching model",
        ],
    );
    folder.nsys("real").overlapping_pair();
    let both = folder.summary(&format!("real {file} --same-gpu"));
    assert_eq!(
        (
            column(&both["sources"], "simulated"),
            column(&both["gpus"], "sm_count")
        ),
        (
            serde_json::json!([false, true]),
            serde_json::json!([80, 108])
        )
    );
}

#[test]
fn a_wrong_scenario_gets_its_line_and_the_cause() {
    let (folder, second) = (
        Folder::new(),
        "[[process]]\nname = 'b'\nworkload = 'training'\nshare = 100",
    );
    for (text, complaint) in [
        (
            SMALL.replace("toy", "a9"),
            "line 1: there is no GPU \"a9\". Use one of v100, a100, a10g, a5000, rtx4090, h100, toy",
        ),
        (
            SMALL.replace("'mps'", "'mpi'"),
            "line 2: unknown variant `mpi`",
        ),
        (
            SMALL.replace("'mps'", "'mig'").replace("toy", "a10g"),
            "line 2: the A10G has no MIG",
        ),
        (SMALL.replace("'5ms'", "'5'"), "line 3: "),
        (
            SMALL.replace("'5ms'", "'5h'"),
            "line 3: `duration` must be from 1.00 µs to 60 s",
        ),
        (
            SMALL.replace("'5ms'", "'60s'").replace("90us", "1us"),
            "line 3: the scenario is too large",
        ),
        (
            SMALL.replace("name = 'a'", "nmae = 'a'"),
            "line 6: unknown field `nmae`",
        ),
        (
            SMALL.replace("'a'", "'a'\nshare = nan"),
            "line 7: `share` must be a percentage",
        ),
        (
            SMALL.replace("kernels =", "repeat = 4000000000\nkernels ="),
            "line 8: `repeat` must be",
        ),
        (
            SMALL.replace("= 9,", "= 0,"),
            "line 9: `blocks` must be from 1 to 1,000,000",
        ),
        (
            SMALL.replace("= 9,", "= 9, threads = 1024, registers = 200,"),
            "line 9: one block does not fit on an SM",
        ),
        (
            format!("{SMALL}[[process]]\nname = 'b'\nworkload = 'nap'"),
            "line 13: there is no workload \"nap\"",
        ),
        (
            SMALL.replace("'mps'", "'partitions'") + second,
            "line 14: a partition of 8 SMs does not fit in the 7",
        ),
        (
            SMALL.replace("'mps'", "'mig'") + second,
            "line 14: a MIG instance of 7g does not fit",
        ),
        (
            SMALL.to_owned() + &format!("{second}\n").repeat(48),
            "line 200: a scenario needs from 1 to 48",
        ),
        (
            SMALL.to_owned() + &"#".repeat(300_000),
            "line 11: the file passes 256 KiB",
        ),
        (format!("x = {}", "[".repeat(100_000)), "line 1: "),
    ] {
        let said = folder
            .write("s.toml", &text)
            .complaint("simulate s.toml -o out", 1);
        assert!(said.contains(&format!("s.toml: {complaint}")), "{said}");
        assert!(!folder.path("out").exists(), "{said}");
    }
    assert!(
        folder
            .write("s.toml", SMALL)
            .complaint("summary s.toml", 1)
            .contains("gpulanes simulate")
    );
}

#[test]
fn a_scenario_reads_alike_however_an_editor_saved_it() {
    let folder = Folder::new();
    let run = |bytes: Vec<u8>| folder.write("s", bytes).stdout("simulate s -o out");
    let windows = format!("\u{feff}{}", SMALL.replace('\n', "\r\n"));
    let plain = run(SMALL.into());
    assert_eq!(
        [
            run(windows.clone().into()),
            run(windows.encode_utf16().flat_map(u16::to_le_bytes).collect())
        ],
        [plain.clone(), plain]
    );
}

#[test]
fn only_an_earlier_simulation_is_replaced_without_force() {
    let folder = Folder::new();
    folder
        .write("s", SMALL)
        .write("kept", crate::stored::VERSION_1);
    assert!(
        folder
            .complaint("simulate s -o kept", 1)
            .contains("--force")
    );
    assert!(
        folder
            .complaint("simulate s -o s --force", 1)
            .contains("itself")
    );
    assert_eq!(
        std::fs::read(folder.path("kept")).unwrap(),
        crate::stored::VERSION_1
    );
    folder.stdout("simulate s -o kept --force");
    assert!(
        folder
            .stdout("simulate s -o kept")
            .contains("Steps per second")
    );
}
