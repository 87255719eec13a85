//! The lessons and samples, as the welcome screen and the menu offer them.

use std::sync::LazyLock;

use crate::simulate::{SAMPLES, sample};
use crate::ui::action::{Action, TeachAction};
use crate::ui::lesson::bundled;
use crate::ui::tab::Tab;

pub struct Offer {
    pub name: String,
    pub hint: String,
    pub action: Action,
}

pub fn lesson_offers() -> &'static [Offer] {
    static ALL: LazyLock<Vec<Offer>> = LazyLock::new(|| {
        let offers = (1..).zip(bundled()).map(|(number, lesson)| Offer {
            name: format!("{number}. {}", lesson.title),
            hint: format!("{} steps", lesson.steps.len()),
            action: Action::Teach(TeachAction::Begin(lesson.clone())),
        });
        offers.collect()
    });
    &ALL
}

pub fn sample_offers() -> &'static [Offer] {
    static ALL: LazyLock<Vec<Offer>> = LazyLock::new(|| {
        let offer = |&(name, text): &(&str, &str)| {
            let (scenario, comment) =
                (sample(name)?, text.lines().next()?.trim_start_matches("# "));
            let name = scenario.title.clone()?;
            Some(Offer {
                name,
                hint: comment.into(),
                action: Action::Teach(TeachAction::Simulate(scenario.into(), Tab::Sharing)),
            })
        };
        SAMPLES.iter().filter_map(offer).collect()
    });
    &ALL
}
