//! The table of how fast each simulated process went.

use super::table::text_table;
use crate::simulate::{Pace, Scenario};
use crate::text::{duration, quantity};

pub fn paces_text(scenario: &Scenario, paces: &[Pace]) -> String {
    let mut rows = Vec::new();
    for (process, pace) in scenario.processes.iter().zip(paces) {
        rows.push(vec![
            process.name.clone(),
            quantity(pace.steps_per_second, ""),
            duration(pace.median_step),
        ]);
    }

    let header = ["Simulated process", "Steps per second", "Median step"];
    text_table(&header, 1..3, rows)
}
