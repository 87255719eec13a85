//! Writes results to stdout, and messages to stderr.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Context;

/// A reader that stops early, as `head` does, is no failure.
pub fn print(bytes: &[u8]) -> anyhow::Result<()> {
    match write_to_stdout(bytes) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("the result cannot be written"),
    }
}

/// JSON lets through some control characters that a terminal would obey, so those are escaped too.
pub fn print_json(json: &str) -> anyhow::Result<()> {
    let mut text = String::new();
    for character in json.chars() {
        if character.is_control() && character != '\n' {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }

    text.push('\n');
    print(text.as_bytes())
}

fn write_to_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(bytes)?;
    stdout.flush()
}

/// Writes a line such as `warning: …`.
pub fn report(level: &str, message: impl Display) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{level}: {message}");
}
