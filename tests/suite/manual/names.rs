//! The JSON keys, CSV columns and SQL columns that the manual lists are those of real output.
//!
//! A table's first title says whose names it lists, as in "JSON key of `gpus[]`".

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;

use super::assert_no_faults;
use super::examples::example_folder;
use super::pages::all_pages;
use crate::fixtures::ncu::{NcuLaunch, ncu_csv};
use crate::fixtures::report::Report;
use crate::fixtures::torch::MS;
use crate::fixtures::{Folder, others};

/// For each object, command or table, its keys or columns.
type Names = BTreeMap<String, BTreeSet<String>>;

/// Each table of CSV by its name in the manual, and the files that it needs.
const CSV_COMMANDS: [(&str, &str); 12] = [
    ("calls", "trace.json"),
    ("compare", "sliced 70-30"),
    ("compare --overall", "sliced 70-30"),
    ("compare FOLDER", "try"),
    ("copies", "trace.json"),
    ("kernels", "train.nsys-rep kernels.csv"),
    ("kernels --at", "2010ms run"),
    ("kernels --neighbours", "run"),
    ("ranges", "trace.json"),
    ("ranges --shapes", "trace.json"),
    ("ranks", "traces"),
    ("steps", "trace.json"),
];

/// Between them, the summaries of these have every key.
const SUMMARY_INPUTS: [&str; 10] = [
    "sample-traces/missed-daemon.gpulanes",
    "traces",
    "run kernels.csv",
    "train.nsys-rep other-kernels.csv",
    "journal.jsonl task.nsys-rep",
    "untraced.nsys-rep",
    "launches.csv",
    "processes.txt",
    "crowd.nsys-rep",
    "run.gpulanes --most-records 1000",
];

/// The names in the tables whose first title begins with these words.
fn documented(title_start: &str) -> Names {
    let mut names = Names::new();
    for table in all_pages().into_iter().flat_map(|page| page.tables) {
        if table.title.starts_with(title_start) {
            for subject in table.subjects {
                let of_subject = names.entry(subject).or_default();
                of_subject.extend(table.names.iter().cloned());
            }
        }
    }
    names
}

#[track_caller]
fn assert_same(documented: &Names, real: &Names) {
    let none = BTreeSet::new();
    let subjects: BTreeSet<_> = documented.keys().chain(real.keys()).collect();

    let mut faults = Vec::new();
    for subject in subjects {
        let documented = documented.get(subject).unwrap_or(&none);
        let real = real.get(subject).unwrap_or(&none);

        for name in documented.difference(real) {
            faults.push(format!("`{subject}` has no `{name}`, as the manual claims"));
        }
        for name in real.difference(documented) {
            faults.push(format!("the manual lacks `{name}` of `{subject}`"));
        }
    }
    assert_no_faults(&faults);
}

fn header_of(csv: &str) -> BTreeSet<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    reader.headers().unwrap().iter().map(String::from).collect()
}

/// Adds the keys of every object in `value`, under its path from the summary, such as `gpus[]`.
/// The metrics of a profiled kernel are all alike, and share one table.
fn collect_keys(value: &Value, path: &str, keys: &mut Names) {
    if let Some(items) = value.as_array() {
        for item in items {
            collect_keys(item, &format!("{path}[]"), keys);
        }
    }

    for (key, member) in value.as_object().into_iter().flatten() {
        keys.entry(path.into()).or_default().insert(key.clone());

        let member_path = match path {
            "summary" => key.clone(),
            "kernel_bounds.kernels[]" => "METRIC".into(),
            _ => format!("{path}.{key}"),
        };
        collect_keys(member, &member_path, keys);
    }
}

/// Writes the files for the keys that only rare cases have.
fn write_rare_cases(folder: &Folder) {
    folder.write("launches.csv", others::LAUNCH_CSV);
    folder.write("processes.txt", others::PMON);

    let other_kernel = NcuLaunch::new("other", [20.0, 90.0, 90.0]);
    folder.write("other-kernels.csv", ncu_csv(&[other_kernel]));

    let mut task = Report::new();
    task.process_with_environment(1, "task", &["HQ_JOB_ID=3", "HQ_TASK_ID=7"]);
    task.kernel(1, 7, "gemm", MS, 2 * MS).launch(1, 0, 1);
    task.kernel(1, 8, "gemm", MS, 2 * MS).launch(1, 2, 3);
    folder.write("task.nsys-rep", task.bytes());

    let mut untraced = Report::new();
    untraced.process(1, "traced").process(2, "neighbour");
    untraced.kernel(1, 7, "gemm", MS, 9 * MS).launch(1, 0, 1);
    untraced.turn(1, MS, 3 * MS).turn(2, 3 * MS, 6 * MS);
    untraced.turn(1, 6 * MS, 9 * MS);
    folder.write("untraced.nsys-rep", untraced.bytes());

    let mut crowd = Report::new();
    for pid in 1..=150 {
        crowd.kernel(pid, 7, "gemm", MS, 2 * MS).launch(pid, 0, 1);
    }
    folder.write("crowd.nsys-rep", crowd.bytes());
}

#[test]
fn the_keys_of_the_summary_are_listed_under_the_right_objects() {
    let folder = example_folder();
    write_rare_cases(&folder);

    let mut real = Names::new();
    for inputs in SUMMARY_INPUTS {
        collect_keys(&folder.summary(inputs), "summary", &mut real);
    }

    assert_same(&documented("JSON key of"), &real);
}

#[test]
fn the_columns_of_each_csv_table_are_listed() {
    let folder = example_folder();

    let mut real = Names::new();
    for (name, inputs) in CSV_COMMANDS {
        let command = name.trim_end_matches(" FOLDER");
        let csv = folder.stdout(&format!("{command} {inputs} --csv"));
        real.insert(name.into(), header_of(&csv));
    }

    folder.stdout("export trace.json -o events.csv");
    let events = fs::read_to_string(folder.path("events.csv")).unwrap();
    real.insert("export".into(), header_of(&events));

    assert_same(&documented("CSV column of"), &real);
}

#[test]
fn the_columns_of_each_sql_table_are_listed() {
    let folder = example_folder();
    let help = folder.stdout("query --help");
    let (_, after_title) = help.split_once("Tables:\n").unwrap();

    let mut real = Names::new();
    for line in after_title.lines().take_while(|line| !line.is_empty()) {
        let (table, _) = line.trim().split_once('(').unwrap();
        let sql = format!("SELECT * FROM {table} LIMIT 1");
        let output = folder.run_with(["query", "--csv", &sql, "trace.json"]);
        let csv = String::from_utf8(output.stdout).unwrap();
        real.insert(table.into(), header_of(&csv));
    }

    assert_same(&documented("SQL column of"), &real);
}
