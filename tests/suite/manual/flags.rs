//! The flags that the manual names are those that the program has, and the other way round.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use gpulanes::internal::grammar;
use regex::Regex;

use super::assert_no_faults;
use super::pages::{Page, all_pages};

/// Every command's flags may be explained here.
const MAIN_PAGE: &str = "docs/command-line.md";

/// The other page that may explain a command's flags.
const PAGES_OF_COMMANDS: [(&str, &str); 9] = [
    ("compare", "docs/figures.md"),
    ("doctor", "docs/recording.md"),
    ("export", "docs/sending.md"),
    ("query", "docs/sql.md"),
    ("record", "docs/recording.md"),
    ("render", "docs/figures.md"),
    ("setup", "docs/installing.md"),
    ("simulate", "docs/simulator.md"),
    ("sweep", "docs/sweep.md"),
];

/// The flags of other programs that a page names apart from their command.
const FOREIGN_FLAGS: [&str; 16] = [
    // Cargo
    "--no-default-features",
    // tests/hardware/check.py
    "--only",
    // Docker
    "--ipc",
    "--pid",
    // HyperQueue
    "--overview-interval",
    // ncu
    "--print-summary",
    // nsys
    "--cuda-graph-trace",
    "--gpu-metrics-devices",
    "--gpuctxsw",
    // nvidia-smi
    "--query-compute-apps",
    "--query-gpu",
    // nvprof
    "--print-gpu-trace",
    // rocprof
    "--agent-index",
    "--hip-trace",
    "--hsa-trace",
    "--output-format",
];

/// The window, and each command.
fn commands() -> Vec<clap::Command> {
    let mut program = grammar();
    program.build();

    let mut commands: Vec<_> = program.get_subcommands().cloned().collect();
    commands.push(program);
    commands
}

fn flags_of(command: &clap::Command, is_wanted: fn(&clap::Arg) -> bool) -> BTreeSet<String> {
    let mut flags = BTreeSet::new();
    for argument in command.get_arguments() {
        if let Some(long) = argument.get_long()
            && is_wanted(argument)
        {
            flags.insert(format!("--{long}"));
        }
    }
    flags
}

fn every_flag(_: &clap::Arg) -> bool {
    true
}

fn is_in_help(argument: &clap::Arg) -> bool {
    !argument.is_hide_set()
}

fn flags_in(code: &str) -> Vec<String> {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| Regex::new("--[a-z][a-z0-9-]*").unwrap());

    // What follows a lone `--` belongs to the recorded command.
    let own_part = code.split(" -- ").next().unwrap();
    let found = FLAG.find_iter(own_part);
    found.map(|flag| flag.as_str().to_owned()).collect()
}

/// The command that a span such as `gpulanes export --force` or `kernels --csv` begins with.
fn command_named<'a>(commands: &'a [clap::Command], span: &str) -> Option<&'a clap::Command> {
    let named = |word: &str| commands.iter().find(|it| it.get_name() == word);

    let mut words = span.split(' ');
    let first = named(words.next()?)?;
    if first.get_name() == "gpulanes" {
        return words.next().and_then(named).or(Some(first));
    }
    Some(first)
}

#[test]
fn every_flag_in_a_sentence_exists() {
    let commands = commands();
    let mut any_flags: BTreeSet<_> = FOREIGN_FLAGS.map(String::from).into();
    for command in &commands {
        any_flags.extend(flags_of(command, every_flag));
    }

    let mut faults = Vec::new();
    for page in all_pages() {
        for span in &page.spans {
            let known = match command_named(&commands, span) {
                Some(command) => flags_of(command, every_flag),
                None if span.starts_with("--") => any_flags.clone(),
                None => continue,
            };

            if flags_in(span).iter().any(|flag| !known.contains(flag)) {
                faults.push(format!("{}: `{span}` has an unknown flag", page.path));
            }
        }
    }

    assert_no_faults(&faults);
}

#[test]
fn a_table_of_one_commands_options_has_no_others() {
    let commands = commands();

    let mut faults = Vec::new();
    for page in all_pages() {
        for table in &page.tables {
            if !table.title.starts_with("Option of") {
                continue;
            }

            let listed = table.names.iter().flat_map(|name| flags_in(name));
            let listed: Vec<_> = listed.collect();
            for subject in &table.subjects {
                let known = flags_of(command_named(&commands, subject).unwrap(), is_in_help);
                for flag in listed.iter().filter(|flag| !known.contains(*flag)) {
                    faults.push(format!("{}: `{subject}` has no {flag}", page.path));
                }
            }
        }
    }

    assert_no_faults(&faults);
}

#[test]
fn every_command_and_flag_in_help_is_explained() {
    let main_spans = Page::read(MAIN_PAGE).spans;

    let mut faults = Vec::new();
    for command in commands() {
        let name = command.get_name();
        if !main_spans.iter().any(|span| span == name) {
            faults.push(format!("{MAIN_PAGE} does not list `{name}`"));
        }

        let mut spans = main_spans.clone();
        if let Some((_, path)) = PAGES_OF_COMMANDS.iter().find(|it| it.0 == name) {
            spans.extend(Page::read(path).spans);
        }
        let explained: Vec<_> = spans.iter().flat_map(|span| flags_in(span)).collect();

        for flag in flags_of(&command, is_in_help) {
            if !explained.contains(&flag) {
                faults.push(format!("the pages of `{name}` do not explain {flag}"));
            }
        }
    }

    assert_no_faults(&faults);
}
