//! The bundled lessons and sample traces, as the welcome screen, the Learn menu and the palette
//! list them.

use std::sync::LazyLock;

use crate::lesson::bundled;
use crate::simulate::{SAMPLES, sample};
use crate::ui::action::{Action, TeachAction};
use crate::ui::sweep_action::SweepAction;
use crate::ui::tab::Tab;
use crate::workspace::SweepOrigin;

static LESSON_ITEMS: LazyLock<Vec<CatalogItem>> = LazyLock::new(list_lessons);
static SAMPLE_ITEMS: LazyLock<Vec<CatalogItem>> = LazyLock::new(list_samples);

/// A lesson or a sample.
pub struct CatalogItem {
    pub name: String,
    /// The text of its tooltip.
    pub hint: String,
    /// The action that opens it.
    pub action: Action,
}

pub fn lessons() -> &'static [CatalogItem] {
    &LESSON_ITEMS
}

pub fn samples() -> &'static [CatalogItem] {
    &SAMPLE_ITEMS
}

fn list_lessons() -> Vec<CatalogItem> {
    let mut items = Vec::new();
    for (position, lesson) in bundled().iter().enumerate() {
        items.push(CatalogItem {
            name: format!("{}. {}", position + 1, lesson.title),
            hint: format!("{} steps", lesson.steps.len()),
            action: Action::Teach(TeachAction::Begin(lesson.clone())),
        });
    }
    items
}

fn list_samples() -> Vec<CatalogItem> {
    let files = SAMPLES.iter();
    let items = files.filter_map(|(name, text)| sample_item(name, text));
    items.chain([sample_sweep_item()]).collect()
}

fn sample_sweep_item() -> CatalogItem {
    CatalogItem {
        name: "A sweep of MPS splits".into(),
        hint: "Training and inference in every setting, and which to choose.".into(),
        action: Action::Sweep(SweepAction::Open(SweepOrigin::Sample)),
    }
}

/// `text` is the scenario's file, whose first line is a comment that describes it.
fn sample_item(name: &str, text: &str) -> Option<CatalogItem> {
    let scenario = sample(name)?;
    let first_line = text.lines().next()?;

    Some(CatalogItem {
        name: scenario.title.clone()?,
        hint: first_line.trim_start_matches("# ").to_owned(),
        action: Action::Teach(TeachAction::Simulate(scenario.into(), Tab::Sharing)),
    })
}
