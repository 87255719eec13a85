//! How fast each simulated process went.

use super::table;
use crate::model::text::{duration, quantity};
use crate::simulate::{Pace, Scenario};

pub fn paces_text(scenario: &Scenario, paces: &[Pace]) -> String {
    let rows = scenario.processes.iter().zip(paces).map(|(process, pace)| {
        vec![
            process.name.clone(),
            quantity(pace.steps_per_second, ""),
            duration(pace.median_step),
        ]
    });
    table(
        &["Simulated process", "Steps per second", "Median step"],
        1..3,
        rows,
    )
}
