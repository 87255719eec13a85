//! The manual says what the program does: its commands run, its names exist, and its links lead
//! somewhere. CONTRIBUTING.md says how to write a page so that these tests can read it.

mod commands;
mod examples;
mod flags;
mod links;
mod names;
mod pages;

/// Fails with every fault at once, since a change to the program often outdates several pages.
#[track_caller]
fn assert_no_faults(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
