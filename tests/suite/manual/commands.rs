//! Runs the commands in the manual's `sh` and `console` blocks, and compares what they print.
//!
//! Each page gets a fresh folder of example files, in which its commands run from top to bottom.
//! A command that cannot run here must have its reason in one of the two lists below.

use std::path::Path;
use std::process::{Command, Output};

use gpulanes::internal::{complaint_about, grammar};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use regex::Regex;

use super::assert_no_faults;
use super::examples::example_folder;
use super::pages::{CodeBlock, Page, ROOT, all_pages};
use crate::fixtures::{Folder, page, program_path};

/// The commands of gpulanes that are only parsed, and why.
const ONLY_PARSED: [(Option<&str>, &str); 4] = [
    (None, "the window needs a display"),
    (Some("doctor"), "it fails without a GPU"),
    (Some("record"), "it needs a GPU"),
    (Some("sweep"), "it needs a GPU"),
];

/// How the lines that are not run begin, and why. A `gpulanes` within such a line is still parsed.
const NOT_RUN: [(&str, &str); 16] = [
    (".ci/run", "it runs this test"),
    ("cargo ", "it builds the project, or runs this test"),
    ("docker ", "it needs Docker and a GPU"),
    ("echo quit", "it needs an MPS daemon"),
    ("hq ", "it needs HyperQueue"),
    ("ncu ", "it needs Nsight Compute"),
    ("nsys ", "it needs a GPU"),
    ("nvidia-", "it needs NVIDIA's driver"),
    ("nohup ", "it starts the recorder, which needs a GPU"),
    ("python -m pip ", "it needs the built wheel"),
    ("python ", "it stands for the reader's own program"),
    ("rustup ", "it needs the network"),
    ("scp ", "it needs another host"),
    ("scripts/", "it builds or downloads"),
    ("srun ", "it needs Slurm and a GPU"),
    ("tests/hardware/", "it needs a GPU"),
];

/// The programs besides gpulanes that are run.
const SHELL_BASICS: [&str; 4] = ["cat", "export", "mkdir", "wait"];

/// In shown output, this stands for any text, or alone on its line for any lines.
const GAP: &str = "…";

struct Example {
    line: String,
    /// What a `console` block shows below the command.
    shown_output: Vec<String>,
}

enum Treatment {
    Run,
    /// With the arguments of gpulanes, if the line has any.
    Parse(Option<Vec<String>>),
}

fn examples_in(block: &CodeBlock) -> Vec<Example> {
    let prompt = match block.language.as_str() {
        "sh" => "",
        "console" => "$ ",
        _ => return Vec::new(),
    };

    let mut examples: Vec<Example> = Vec::new();
    for line in block.text.replace("\\\n", "").lines() {
        match line.strip_prefix(prompt) {
            Some("") => {}
            Some(command) => examples.push(Example {
                line: command.to_owned(),
                shown_output: Vec::new(),
            }),
            None => examples.last_mut().unwrap().shown_output.push(line.into()),
        }
    }
    examples
}

/// The words of the line's first command, without the variables that are set for it.
fn words_of(line: &str) -> Vec<String> {
    let words = shell_words::split(line).unwrap().into_iter();
    let is_variable = |word: &String| word.contains('=') && word.starts_with(char::is_uppercase);
    let is_operator = |word: &String| ["|", ">", "&", "&&"].contains(&word.as_str());

    let from_program = words.skip_while(is_variable);
    from_program.take_while(|word| !is_operator(word)).collect()
}

/// The words from `gpulanes` on, also where another program starts it.
fn own_arguments(words: &[String]) -> Option<Vec<String>> {
    let program = match words {
        [cargo, verb, ..] if cargo == "cargo" && verb == "run" => "--",
        [cargo, ..] if cargo == "cargo" => return None,
        _ => "gpulanes",
    };

    let start = words.iter().position(|word| word == program)?;

    // The parser looks up the variables in a file's name, which the other program would set.
    let variable = Regex::new(r"%q\{\w+\}").unwrap();
    let with_value = |word: &String| variable.replace_all(word, "0").into_owned();
    Some(words[start..].iter().map(with_value).collect())
}

fn treatment_of(line: &str) -> Result<Treatment, String> {
    let words = words_of(line);
    let Some(program) = words.first() else {
        return Ok(Treatment::Run);
    };

    if program == "gpulanes" {
        let command = words.get(1).map(String::as_str);
        let command = command.filter(|word| grammar().find_subcommand(word).is_some());
        if ONLY_PARSED.iter().any(|(name, _)| *name == command) {
            return Ok(Treatment::Parse(Some(words)));
        }
        return Ok(Treatment::Run);
    }
    if SHELL_BASICS.contains(&program.as_str()) {
        return Ok(Treatment::Run);
    }

    let whole = words.join(" ");
    if !NOT_RUN.iter().any(|(start, _)| whole.starts_with(start)) {
        return Err("This test neither runs that program nor lists why it cannot.".into());
    }

    // A package leaves out `.ci`, and is tested too.
    let is_script = program.contains('/') && !program.starts_with(".ci");
    if is_script && !Path::new(ROOT).join(program).exists() {
        return Err("The project has no such script.".into());
    }
    Ok(Treatment::Parse(own_arguments(&words)))
}

/// Runs a line as a reader's shell would, with the folder as the reader's home.
fn run_in(folder: &Folder, line: &str) -> Output {
    let script = format!("set -o pipefail; gpulanes() {{ \"$PROGRAM\" \"$@\"; }}\n{line}");

    let mut shell = Command::new("bash");
    shell.args(["-c", &script]).current_dir(folder.path(""));
    shell
        .env_clear()
        .env("PATH", std::env::var("PATH").unwrap());
    shell.env("HOME", folder.path(""));
    shell.env("TMPDIR", folder.path(""));
    shell.env("PROGRAM", std::path::absolute(program_path()).unwrap());
    shell.env("GPULANES_VIEWER", folder.path(page::VIEWER_FILE));
    shell.output().unwrap()
}

/// The lines that are not empty, with one space for each run of blanks.
fn without_layout(text: &str) -> String {
    let mut plain = String::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let words: Vec<_> = line.split_whitespace().collect();
        plain += &words.join(" ");
        plain.push('\n');
    }
    plain
}

fn is_shown_rightly(shown: &str, printed: &str) -> bool {
    let mut pattern = String::new();
    for line in without_layout(shown).lines() {
        if line == GAP {
            pattern += r"(.*\n)*";
        } else {
            pattern += &regex::escape(line).replace(GAP, ".*");
            pattern += r"\n";
        }
    }

    let whole = Regex::new(&format!(r"\A{pattern}\z")).unwrap();
    whole.is_match(&without_layout(printed))
}

fn check_run(folder: &Folder, example: &Example) -> Result<(), String> {
    let output = run_in(folder, &example.line);
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).unwrap());
    }

    let shown = example.shown_output.join("\n");
    let printed = String::from_utf8(output.stdout).unwrap();
    if shown.is_empty() || is_shown_rightly(&shown, &printed) {
        return Ok(());
    }
    Err(format!("The page shows other output than this:\n{printed}"))
}

fn check_example(folder: &Folder, example: &Example) -> Result<(), String> {
    let arguments = match treatment_of(&example.line)? {
        Treatment::Run => return check_run(folder, example),
        Treatment::Parse(arguments) => arguments,
    };

    if !example.shown_output.is_empty() {
        return Err("It is not run, so the output that the page shows cannot be checked.".into());
    }
    if let Some(arguments) = arguments
        && let Some(complaint) = complaint_about(&arguments)
    {
        return Err(complaint);
    }
    Ok(())
}

fn faults_of(page: &Page) -> Vec<String> {
    let examples: Vec<_> = page.blocks.iter().flat_map(examples_in).collect();
    if examples.is_empty() {
        return Vec::new();
    }

    let folder = example_folder();
    let mut faults = Vec::new();
    for example in &examples {
        if let Err(fault) = check_example(&folder, example) {
            faults.push(format!("{}: {}\n{fault}", page.path, example.line));
        }
    }
    faults
}

#[test]
fn every_command_runs_and_prints_what_its_page_shows() {
    let faults: Vec<_> = all_pages().par_iter().flat_map(faults_of).collect();

    assert_no_faults(&faults);
}

#[test]
fn a_wrong_example_is_noticed() {
    let folder = example_folder();
    let is_accepted = |text: &str| {
        let block = CodeBlock {
            language: "console".into(),
            text: text.into(),
        };
        check_example(&folder, &examples_in(&block)[0]).is_ok()
    };

    let query = "$ gpulanes query 'SELECT 12 AS n UNION SELECT 34' trace.json --csv";
    assert!(is_accepted(&format!("{query}\nn\n12\n34")));
    assert!(is_accepted(&format!("{query}\n…\n3…")));
    assert!(!is_accepted(&format!("{query}\nn\n13\n…")));
    assert!(!is_accepted(&format!("{query}\nn\n12")));

    assert!(!is_accepted("$ gpulanes summary absent.json"));
    assert!(!is_accepted("$ gpulanes record -o a --samples-only"));
    assert!(!is_accepted("$ srun gpulanes sweep -o try"));
    assert!(!is_accepted("$ scripts/absent.sh"));
    assert!(!is_accepted("$ unlisted-program"));
}
