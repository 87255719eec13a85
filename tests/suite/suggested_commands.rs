//! Every command that the program suggests has to run as it is shown.

use std::fs;

use gpulanes::internal::complaint_about;
use regex::Regex;

use crate::fixtures::*;

/// A file's code without its comments, and with the lines of each string joined.
fn code_of(source: &str) -> String {
    let lines = source.lines().map(str::trim_start);
    let code: Vec<&str> = lines.filter(|line| !line.starts_with("//")).collect();
    code.join("\n").replace("\\\n", "")
}

/// Each command in the program's texts, and the file that has it.
fn suggested_commands() -> Vec<(String, String)> {
    let written_out = Regex::new(r"`(?:ssh \S+ )?(gpulanes [^`]*)`").unwrap();
    let on_files = Regex::new(r#"command_on\w*\(\s*"([^"]+)""#).unwrap();

    let mut commands = Vec::new();
    for entry in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")) {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|ending| ending != "rs") {
            continue;
        }

        let code = code_of(&fs::read_to_string(&path).unwrap());
        let file = path.display().to_string();
        for found in written_out.captures_iter(&code) {
            commands.push((found[1].to_owned(), file.clone()));
        }
        for found in on_files.captures_iter(&code) {
            commands.push((format!("gpulanes {} a.json", &found[1]), file.clone()));
        }
    }
    commands
}

#[test]
fn the_parser_takes_every_suggested_command() {
    let commands = suggested_commands();
    assert!(commands.len() > 20, "{commands:#?}");

    let mut refused = Vec::new();
    for (command, file) in commands {
        let words = shell_words::split(&command).unwrap();
        if let Some(complaint) = complaint_about(&words) {
            refused.push(format!("{file}: {command}\n{complaint}"));
        }
    }

    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
fn a_command_without_its_file_would_be_noticed() {
    for command in ["gpulanes summary", "gpulanes record -- python"] {
        let words = shell_words::split(command).unwrap();
        assert!(complaint_about(&words).is_some(), "{command}");
    }
}

#[test]
fn a_suggested_command_has_the_users_file_and_runs() {
    let folder = Folder::new();
    let name = "-it's a $run.sqlite";
    folder
        .nsys(name)
        .overlapping_pair()
        .range(101, "epoch", 0, 9 * SECOND);

    let output = folder.run_with(["steps", "--step", "absent", "--", name]);

    let complaint = String::from_utf8(output.stderr).unwrap();
    let command = complaint.split('`').nth(1).unwrap();
    let words = shell_words::split(command).unwrap();
    let listing = folder.run_with(words[1..].iter().map(String::as_str));
    assert_has(&[String::from_utf8(listing.stdout).unwrap()], &["epoch"]);
}
