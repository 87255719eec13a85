//! AMD's profilers. Their clocks count from boot, so these files have no wall-clock anchor.

pub mod rocpd;
pub mod rocprof;
pub mod rocprofv3;

/// `MEMORY_COPY_HOST_TO_DEVICE` as the other formats call it.
fn copy_name(direction: &str) -> String {
    let words = direction
        .trim_start_matches("MEMORY_COPY_")
        .replace('_', " ");
    words
        .chars()
        .enumerate()
        .map(|(index, c)| {
            if index == 0 {
                c
            } else {
                c.to_ascii_lowercase()
            }
        })
        .collect()
}
