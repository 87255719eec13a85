//! The recorder against the fake libraries: its intake of kernels, and the cost and memory of
//! sampling.
//!
//! `cargo bench --bench record -- [SECONDS]`

#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
#[path = "../../tests/fakes/mod.rs"]
mod fakes;
#[cfg(target_os = "linux")]
mod recording;
#[cfg(target_os = "linux")]
mod rows;

#[cfg(target_os = "linux")]
fn main() {
    const DEFAULT_SECONDS: u64 = 20;

    let given_seconds = std::env::args().find_map(|argument| argument.parse().ok());
    rows::print_all(given_seconds.unwrap_or(DEFAULT_SECONDS));
}

#[cfg(not(target_os = "linux"))]
fn main() {
    panic!("recording needs Linux");
}
