//! The results of a simulation, kept as the "before" that later ones are compared with.

use std::collections::BTreeMap;

use super::simulated::Simulated;
use crate::simulate::{Pace, Scenario};
use crate::text::quantity;

/// The shares of more processes than this would not fit in a line.
const MOST_LISTED_SHARES: usize = 4;

pub struct PinnedRun {
    /// How the GPU was shared, as in `MPS with caps, 70/30`.
    pub setting: String,
    /// By the name of the process, since others may be added or removed afterwards.
    paces: BTreeMap<String, Pace>,
}

impl PinnedRun {
    pub fn new(simulated: &Simulated) -> Self {
        let mut paces = BTreeMap::new();
        for (process, pace) in simulated.scenario.processes.iter().zip(&simulated.paces) {
            paces.insert(process.name.clone(), pace.clone());
        }

        let setting = setting_of(&simulated.scenario);
        Self { setting, paces }
    }

    pub fn pace_of(&self, process_name: &str) -> Option<&Pace> {
        self.paces.get(process_name)
    }
}

fn setting_of(scenario: &Scenario) -> String {
    let mode = scenario.mode.label();
    if !scenario.mode.has_shares() || scenario.processes.len() > MOST_LISTED_SHARES {
        return mode.to_owned();
    }

    let mut shares = Vec::new();
    for process in &scenario.processes {
        shares.push(quantity(scenario.share_of(process).round(), ""));
    }
    format!("{mode}, {}", shares.join("/"))
}
