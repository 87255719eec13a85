//! Which setting a sweep speaks for, and how surely.
//!
//! The measure is the total throughput. A daemon or a cap that gains nothing is only something to
//! maintain. So the choice begins at the simplest setting, and moves only to one that clearly beats
//! the present choice.

use super::measured::Basis;
use super::result::{SettingFigures, SweepResult};
use super::spread::{Certainty, Spread};
use crate::model::Setting;

pub struct Advice<'a> {
    pub chosen: &'a SettingFigures,
    /// The other settings whose totals are within the noise of the chosen one's.
    pub ties: Vec<&'a SettingFigures>,
    /// What the chosen one is set against: time slicing, or if that is chosen, the best under MPS.
    pub rival: Option<&'a SettingFigures>,
    /// Of the difference between the chosen one and its rival.
    pub certainty: Certainty,
    /// Is there if even the chosen one gets less done than running one after the other.
    pub loss: Option<Certainty>,
    /// The programs that are clearly better off in another setting.
    pub preferences: Vec<Preferred<'a>>,
}

pub struct Preferred<'a> {
    pub command: usize,
    pub figures: &'a SettingFigures,
}

impl SweepResult {
    /// Absent until the commands have been measured together.
    pub fn advice(&self) -> Option<Advice<'_>> {
        let chosen = self.chosen_setting()?;
        let mut others: Vec<&SettingFigures> = self.shared_settings().collect();
        others.retain(|other| other.setting != chosen.setting);

        let time_sliced = others.iter().find(|it| it.setting == Setting::TimeSliced);
        let rival = match time_sliced {
            Some(&time_sliced) => Some(time_sliced),
            None => highest_total(&others),
        };
        let certainty = match rival {
            Some(rival) => chosen.total.difference_from(rival.total),
            None => Certainty::NoiseUnknown,
        };

        let mut ties = others;
        ties.retain(|it| it.total.difference_from(chosen.total) == Certainty::WithinNoise);

        let mut preferences = Vec::new();
        for command in 0..self.sweep.plan.commands.len() {
            preferences.extend(self.preference_of(command, chosen));
        }

        Some(Advice {
            chosen,
            ties,
            rival,
            certainty,
            loss: self.loss_of(chosen),
            preferences,
        })
    }

    fn chosen_setting(&self) -> Option<&SettingFigures> {
        let mut chosen = self.shared_settings().next()?;
        while let Some(better) = self.simplest_that_beats(chosen) {
            chosen = better;
        }
        Some(chosen)
    }

    fn simplest_that_beats(&self, present: &SettingFigures) -> Option<&SettingFigures> {
        self.shared_settings()
            .find(|other| other.total.exceeds(present.total))
    }

    /// The total of a command alone is 1, with the noise of its runs.
    fn loss_of(&self, chosen: &SettingFigures) -> Option<Certainty> {
        let mut certainty = Certainty::BeyondNoise;

        for alone in self.settings.iter().filter(|it| it.setting.is_alone()) {
            if !alone.total.exceeds(chosen.total) {
                return None;
            }
            if alone.total.difference_from(chosen.total) == Certainty::NoiseUnknown {
                certainty = Certainty::NoiseUnknown;
            }
        }
        Some(certainty)
    }

    /// Gives nothing unless the command is clearly better off in another setting.
    fn preference_of(&self, command: usize, chosen: &SettingFigures) -> Option<Preferred<'_>> {
        let interest = Interest {
            command,
            is_latency: self.basis_of(command)? == Basis::Steps,
        };

        let mut better: Vec<&SettingFigures> = self.shared_settings().collect();
        better.retain(|other| interest.clearly_prefers(other, chosen));

        // Of the settings that serve it equally well, the others lose least in this one.
        let mut best = better.clone();
        best.retain(|one| !better.iter().any(|it| interest.clearly_prefers(it, one)));
        let figures = highest_total(&best)?;
        Some(Preferred { command, figures })
    }
}

/// What one command wants: short steps if it has steps, and else a high throughput.
struct Interest {
    command: usize,
    is_latency: bool,
}

impl Interest {
    fn figure_in(&self, figures: &SettingFigures) -> Spread {
        let program = &figures.programs[self.command];
        if self.is_latency {
            program.median.against_alone
        } else {
            program.per_second.against_alone
        }
    }

    fn clearly_prefers(&self, one: &SettingFigures, other: &SettingFigures) -> bool {
        let one = self.figure_in(one);
        let other = self.figure_in(other);

        let is_better = if self.is_latency {
            one.mean < other.mean
        } else {
            one.mean > other.mean
        };
        is_better && one.difference_from(other) == Certainty::BeyondNoise
    }
}

fn highest_total<'a>(settings: &[&'a SettingFigures]) -> Option<&'a SettingFigures> {
    let settings = settings.iter().copied();
    settings.max_by(|a, b| a.total.mean.total_cmp(&b.total.mean))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Sweep, SweepPlan};

    /// The totals of each repeat under time slicing, uncapped MPS and caps. Alone they vary by 2 %.
    fn result_with(totals: [&[f64]; 3]) -> SweepResult {
        let plan = SweepPlan {
            commands: vec!["a".into(), "b".into()],
            caps: vec![vec![50.0, 50.0]],
            repeats: 3,
            duration: None,
            step: None,
        };

        let mut settings = Vec::new();
        let alone: [&[f64]; 2] = [&[0.98, 1.0, 1.02]; 2];
        let all_totals = alone.into_iter().chain(totals);
        for (setting, totals) in plan.settings().into_iter().zip(all_totals) {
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
    fn the_choice_leaves_a_simpler_setting_only_for_a_clearly_better_one() {
        let low: &[f64] = &[0.99, 1.0, 1.01];
        let high: &[f64] = &[1.49, 1.5, 1.51];
        let hardly_higher: &[f64] = &[1.5, 1.51, 1.52];
        let noisy: &[f64] = &[0.8, 1.6, 2.4];
        let capped = Setting::Capped(vec![50.0, 50.0]);

        for (totals, setting, certainty) in [
            ([low, low, high], capped.clone(), Certainty::BeyondNoise),
            // A setting that is too noisy for any to beat it is not chosen for that.
            (
                [low, &[0.5, 0.9, 1.3], high],
                capped,
                Certainty::BeyondNoise,
            ),
            ([low, high, &[1.505]], Setting::Mps, Certainty::BeyondNoise),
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

    #[test]
    fn a_loss_against_running_alone_must_be_beyond_the_noise() {
        let cases: [(&[f64], _); 4] = [
            (&[0.79, 0.8, 0.81], Some(Certainty::BeyondNoise)),
            (&[0.8], Some(Certainty::NoiseUnknown)),
            (&[0.77, 0.97, 1.17], None),
            (&[0.97, 0.97, 0.97], None),
        ];

        for (totals, loss) in cases {
            let result = result_with([totals; 3]);
            assert_eq!(result.advice().unwrap().loss, loss, "{totals:?}");
        }
    }
}
