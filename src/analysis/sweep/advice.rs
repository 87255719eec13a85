//! Which setting a sweep speaks for, and how surely.
//!
//! The measure is the total throughput. Of the settings that the noise does not tell from the best,
//! the simplest is chosen, since a daemon or a cap that gains nothing is only something to maintain.

use super::measured::Basis;
use super::result::{SettingFigures, SweepResult};
use super::spread::Spread;
use crate::model::Setting;

pub struct Advice<'a> {
    pub chosen: &'a SettingFigures,
    /// The other settings whose totals are within the noise of the chosen one's.
    pub ties: Vec<&'a SettingFigures>,
    /// What the chosen one is set against: time slicing, or if that is chosen, the best under MPS.
    pub rival: Option<&'a SettingFigures>,
    pub certainty: Certainty,
    /// The programs that are clearly better off in another setting.
    pub preferences: Vec<Preferred<'a>>,
}

/// Whether the chosen setting differs from its rival.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certainty {
    BeyondNoise,
    WithinNoise,
    /// One of them has a single run that counts.
    NoiseUnknown,
}

pub struct Preferred<'a> {
    pub command: usize,
    pub figures: &'a SettingFigures,
}

impl SweepResult {
    /// Absent until the commands have been measured together.
    pub fn advice(&self) -> Option<Advice<'_>> {
        let best = highest_total(self.shared_settings())?;
        let is_like = |one: &SettingFigures, other: &SettingFigures| {
            one.total.differs_from(other.total) == Some(false)
        };

        let mut simplest_first = self.shared_settings();
        let chosen = simplest_first.find(|it| is_like(it, best)).unwrap_or(best);
        let others = || {
            self.shared_settings()
                .filter(|it| it.setting != chosen.setting)
        };

        let time_sliced = others().find(|it| it.setting == Setting::TimeSliced);
        let rival = time_sliced.or_else(|| highest_total(others()));
        let certainty = match rival.and_then(|rival| chosen.total.differs_from(rival.total)) {
            Some(true) => Certainty::BeyondNoise,
            Some(false) => Certainty::WithinNoise,
            None => Certainty::NoiseUnknown,
        };

        let commands = 0..self.sweep.plan.commands.len();
        Some(Advice {
            chosen,
            ties: others().filter(|it| is_like(it, chosen)).collect(),
            rival,
            certainty,
            preferences: commands
                .filter_map(|command| self.preference_of(command, chosen))
                .collect(),
        })
    }

    /// A program with steps is judged by their latency, and any other by its throughput.
    fn preference_of(&self, command: usize, chosen: &SettingFigures) -> Option<Preferred<'_>> {
        let has_steps = self.basis_of(command)? == Basis::Steps;
        let figure_in = |figures: &SettingFigures| -> Spread {
            let program = &figures.programs[command];
            if has_steps {
                program.median.against_alone
            } else {
                program.per_second.against_alone
            }
        };
        let cost_in = |figures: &SettingFigures| {
            let mean = figure_in(figures).mean;
            if has_steps { mean } else { -mean }
        };

        let settings = self.shared_settings();
        let figures = settings.min_by(|a, b| cost_in(a).total_cmp(&cost_in(b)))?;
        let is_clear = figure_in(figures).differs_from(figure_in(chosen))?;
        is_clear.then_some(Preferred { command, figures })
    }
}

fn highest_total<'a>(
    settings: impl Iterator<Item = &'a SettingFigures>,
) -> Option<&'a SettingFigures> {
    settings.max_by(|a, b| a.total.mean.total_cmp(&b.total.mean))
}
