//! The recommendation of a sweep, in sentences.

use crate::analysis::{Advice, Basis, Certainty, Figure, Preferred, SettingFigures, SweepResult};
use crate::model::{Ns, Setting};
use crate::text::{duration, listed, with_capital};

impl SweepResult {
    /// The answer comes first, and then what qualifies it.
    pub fn recommendation(&self) -> Vec<String> {
        if let Some(command) = self.command_never_seen() {
            let name = self.sweep.plan.program_name(command);
            return vec![format!(
                "There is no recommendation, since nothing shows that {name} used the GPU."
            )];
        }
        let Some(advice) = self.advice() else {
            return vec!["There is no recommendation without a run together that counts.".into()];
        };

        let mut sentences = vec![answer(&advice, self.sweep.plan.repeats)];
        sentences.extend(ties_text(&advice));
        match advice.loss {
            Some(Certainty::BeyondNoise) => {
                sentences.push("Running them one after the other would get more done.".into());
            }
            Some(_) => sentences.push("Running them one after the other may get more done.".into()),
            None => {}
        }
        for preferred in &advice.preferences {
            sentences.push(self.preference_text(preferred, advice.chosen));
        }
        sentences
    }

    fn preference_text(&self, preferred: &Preferred, chosen: &SettingFigures) -> String {
        let command = preferred.command;
        let name = self.sweep.plan.program_name(command);
        let there = &preferred.figures.programs[command];
        let here = &chosen.programs[command];

        let mut gain = format!(
            "its throughput is {:.2}× instead of {:.2}×",
            there.per_second.against_alone.mean, here.per_second.against_alone.mean
        );
        if self.basis_of(command) == Some(Basis::Steps) {
            gain = format!(
                "its median step takes {}",
                instead(there.median, here.median)
            );
            if let (Some(there), Some(here)) = (there.p99, here.p99) {
                gain += &format!(", and its p99 {}", instead(there, here));
            }
        }

        let setting = preferred.figures.setting.phrase();
        let cost = self.cost_text(preferred, chosen);
        format!("If {name} matters most, use {setting}: {gain}. {cost}.")
    }

    /// What the others give up for one program's preference.
    fn cost_text(&self, preferred: &Preferred, chosen: &SettingFigures) -> String {
        let total = total_of(preferred.figures);
        if self.sweep.plan.commands.len() != 2 {
            return format!("The total is then {total}");
        }

        let other = 1 - preferred.command;
        let rate_in = |it: &SettingFigures| it.programs[other].per_second.against_alone.mean;
        format!(
            "Then {} gets {:.2}× instead of {:.2}×, and the total is {total}",
            self.sweep.plan.program_name(other),
            rate_in(preferred.figures),
            rate_in(chosen)
        )
    }
}

fn instead(there: Figure, here: Figure) -> String {
    let there = duration(there.mean as Ns);
    let here = duration(here.mean as Ns);
    format!("{there} instead of {here}")
}

fn answer(advice: &Advice, repeats: u32) -> String {
    let chosen = advice.chosen.setting.phrase();
    let total = total_of(advice.chosen);
    let Some(rival) = advice.rival else {
        return format!(
            "Only {chosen} was measured, with a total throughput of {total}, so there is nothing \
             to choose between."
        );
    };

    let other = rival.setting.phrase();
    let totals = format!("{total} against {} with {other}", total_of(rival));
    let is_time_sliced = advice.chosen.setting == Setting::TimeSliced;

    match advice.certainty {
        Certainty::NoiseUnknown if repeats == 1 => format!(
            "{} had a total throughput of {totals}. One repeat cannot tell that from noise: sweep \
             with 3 or more.",
            with_capital(&chosen)
        ),
        Certainty::NoiseUnknown => format!(
            "{} had a total throughput of {totals}. Only one run with {} counts, which cannot tell \
             that from noise.",
            with_capital(&chosen),
            if rival.total.count == 1 {
                &other
            } else {
                &chosen
            }
        ),
        Certainty::WithinNoise if is_time_sliced && may_be_better(rival, advice.chosen) => format!(
            "MPS shows no clear gain yet: time slicing has a total throughput of {totals}, the \
             best under MPS, but the difference is within the noise. More repeats or longer runs \
             may tell."
        ),
        Certainty::BeyondNoise if is_time_sliced => format!(
            "Stay with time slicing: its total throughput is {totals}, the best under MPS, and the \
             difference is beyond the noise."
        ),
        Certainty::WithinNoise if is_time_sliced => format!(
            "MPS shows no clear gain, so stay with time slicing: its total throughput is {totals}, \
             the best under MPS, and the difference is within the noise."
        ),
        Certainty::BeyondNoise => format!(
            "Use {chosen}: its total throughput is {totals}, and the difference is beyond the noise."
        ),
        Certainty::WithinNoise => format!(
            "{} has a total throughput of {totals}, but the difference is within the noise. More \
             repeats or longer runs may tell.",
            with_capital(&chosen)
        ),
    }
}

fn may_be_better(rival: &SettingFigures, chosen: &SettingFigures) -> bool {
    rival.total.mean > chosen.total.mean && !rival.total.is_close_to(chosen.total)
}

/// The answer has already spoken of the rival.
fn ties_text(advice: &Advice) -> Option<String> {
    let mut phrases = Vec::new();
    for tie in &advice.ties {
        if advice.rival.is_none_or(|it| it.setting != tie.setting) {
            phrases.push(tie.setting.phrase());
        }
    }

    let phrases: Vec<&str> = phrases.iter().map(String::as_str).collect();
    let verb = match phrases.len() {
        0 => return None,
        1 => "is",
        _ => "are",
    };
    let chosen = advice.chosen.setting.phrase();
    let ties = with_capital(&listed(&phrases));
    Some(format!("{ties} {verb} within the noise of {chosen}."))
}

fn total_of(figures: &SettingFigures) -> String {
    format!("{:.2}×", figures.total.mean)
}
