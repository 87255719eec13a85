//! Which setting a sweep speaks for, and how surely.
//!
//! The measure is the total throughput. The simplest setting that no other clearly beats is chosen,
//! since a daemon or a cap that gains nothing is only something to maintain.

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
        let is_like = |one: &SettingFigures, other: &SettingFigures| {
            one.total.differs_from(other.total) == Some(false)
        };
        let is_unbeaten = |one: &&SettingFigures| {
            self.shared_settings()
                .all(|other| other.total.mean <= one.total.mean || is_like(one, other))
        };

        let chosen = self.shared_settings().find(is_unbeaten)?;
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
        let best = settings.min_by(|a, b| cost_in(a).total_cmp(&cost_in(b)))?;

        // Of the settings that serve it equally well, the others lose least in this one.
        let is_as_good =
            |it: &&SettingFigures| figure_in(it).differs_from(figure_in(best)) == Some(false);
        let figures = highest_total(self.shared_settings().filter(is_as_good))?;

        let is_clear = cost_in(figures) < cost_in(chosen)
            && figure_in(figures).differs_from(figure_in(chosen))?;
        is_clear.then_some(Preferred { command, figures })
    }
}

fn highest_total<'a>(
    settings: impl Iterator<Item = &'a SettingFigures>,
) -> Option<&'a SettingFigures> {
    settings.max_by(|a, b| a.total.mean.total_cmp(&b.total.mean))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Sweep, SweepPlan};

    /// The totals of each repeat under time slicing, uncapped MPS and caps.
    fn result_with(totals: [&[f64]; 3]) -> SweepResult {
        let plan = SweepPlan {
            commands: vec!["a".into(), "b".into()],
            caps: vec![vec![50.0, 50.0]],
            repeats: 3,
            duration: None,
        };

        let mut settings = Vec::new();
        for (setting, totals) in plan.settings().into_iter().skip(2).zip(totals) {
            let total = Spread::of(totals.iter().copied()).unwrap();
            settings.push(SettingFigures {
                setting,
                stretch: total,
                total,
                programs: Vec::new(),
            });
        }

        SweepResult {
            sweep: Sweep {
                plan,
                has_mps: true,
                runs: Vec::new(),
            },
            gpu_name: None,
            is_simulated: false,
            methods: vec![None, None],
            settings,
            runs: Vec::new(),
        }
    }

    #[test]
    fn the_simplest_setting_that_none_clearly_beats_is_chosen() {
        let low: &[f64] = &[0.99, 1.0, 1.01];
        let high: &[f64] = &[1.49, 1.5, 1.51];
        let hardly_higher: &[f64] = &[1.5, 1.51, 1.52];
        let noisy: &[f64] = &[0.8, 1.6, 2.4];
        let capped = Setting::Capped(vec![50.0, 50.0]);

        for (totals, setting, certainty) in [
            ([low, low, high], capped, Certainty::BeyondNoise),
            (
                [low, high, hardly_higher],
                Setting::Mps,
                Certainty::BeyondNoise,
            ),
            (
                [high, low, low],
                Setting::TimeSliced,
                Certainty::BeyondNoise,
            ),
            (
                [low, noisy, low],
                Setting::TimeSliced,
                Certainty::WithinNoise,
            ),
            ([low, high, noisy], Setting::Mps, Certainty::BeyondNoise),
            (
                [&[1.0], &[1.5], &[1.2]],
                Setting::Mps,
                Certainty::NoiseUnknown,
            ),
        ] {
            let result = result_with(totals);
            let advice = result.advice().unwrap();

            assert_eq!(advice.chosen.setting, setting, "{totals:?}");
            assert_eq!(advice.certainty, certainty, "{totals:?}");
        }
    }
}
