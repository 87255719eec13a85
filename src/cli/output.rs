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
