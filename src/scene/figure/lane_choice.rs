//! Picks the lanes of a figure by their names.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;

use super::names::{KERNELS, Names};
use super::options::FigureChoices;
use crate::analysis::Analysis;
use crate::model::{LaneKey, LaneSettings};
use crate::scene::lanes::{Content, Lane, Lanes};

const MOST_NAMES_IN_ERROR: usize = 40;

/// The different names of the lanes that a figure has with these settings, from top to bottom.
pub fn lane_names(analysis: &Analysis, settings: &LaneSettings) -> Vec<String> {
    let choices = FigureChoices::default();
    let names = Names::new(&analysis.timeline, &choices);
    distinct_titles(&unpinned_lanes(analysis, settings.clone()), &names)
}

/// Also gives a colour to each process that has none in `settings`.
pub fn chosen_lanes(
    analysis: &Analysis,
    settings: &mut LaneSettings,
    choices: &FigureChoices,
    names: &Names,
) -> Result<Lanes> {
    let mut lanes = Lanes::new(analysis, settings);
    let had_lanes = lanes.all().next().is_some();
    check_names(analysis, settings, choices, names)?;

    if !choices.lanes.is_empty() {
        lanes.pinned.clear();
        lanes.scrolled = named_lanes(analysis, settings, &choices.lanes, names);
    }

    let is_hidden = |lane: &Lane| {
        let mut hidden = choices.hidden_lanes.iter();
        hidden.any(|name| names.names_lane(name, lane) || names.names_heading_above(name, lane))
    };
    let only_folds = |lane: &Lane| lane.content == Content::Counters(None);
    for list in [&mut lanes.pinned, &mut lanes.scrolled] {
        list.retain(|lane| !is_hidden(lane) && (choices.shows_details || !only_folds(lane)));
    }

    ensure!(
        !had_lanes || lanes.all().next().is_some(),
        "the figure would have no lanes. Hide fewer of them"
    );
    Ok(lanes)
}

/// A name that fits no lane is likely misspelt, and the figure would be wrong without a sign of it.
fn check_names(
    analysis: &Analysis,
    settings: &LaneSettings,
    choices: &FigureChoices,
    names: &Names,
) -> Result<()> {
    let renamed = choices.renamings.iter().map(|renaming| &renaming.old);
    let mut given = Vec::from_iter(choices.lanes.iter().chain(&choices.hidden_lanes));
    given.extend(renamed);
    if given.is_empty() {
        return Ok(());
    }

    let all = every_lane(analysis, settings);
    for name in given {
        if all.all().any(|lane| names.names_lane(name, lane)) {
            continue;
        }

        let titles = distinct_titles(&all, names);
        let first_titles = titles.iter().take(MOST_NAMES_IN_ERROR);
        let mut known: Vec<String> = first_titles.map(|title| format!("“{title}”")).collect();
        if titles.len() > known.len() {
            known.push(format!("and {} more", titles.len() - known.len()));
        }
        bail!(
            "no lane, process or GPU is called “{name}”. The names are {}",
            known.join(", ")
        );
    }
    Ok(())
}

fn distinct_titles(lanes: &Lanes, names: &Names) -> Vec<String> {
    let mut titles = IndexSet::new();
    for lane in lanes.all() {
        if lane.content != Content::Counters(None) {
            titles.insert(names.usual_title(lane));
        }
    }
    titles.into_iter().collect()
}

fn unpinned_lanes(analysis: &Analysis, mut settings: LaneSettings) -> Lanes {
    settings.pinned.clear();
    Lanes::new(analysis, &mut settings)
}

fn every_lane(analysis: &Analysis, settings: &LaneSettings) -> Lanes {
    let mut opened = settings.clone();
    opened.all_collapsed = Some(false);
    opened.collapsed.clear();
    opened.hidden.clear();
    unpinned_lanes(analysis, opened)
}

/// The named lanes, below their headings. A lane that is named itself shows even if its heading is
/// closed, while a named heading brings the lanes that it usually shows.
fn named_lanes(
    analysis: &Analysis,
    settings: &LaneSettings,
    given: &[String],
    names: &Names,
) -> Vec<Lane> {
    let all = every_lane(analysis, settings);
    let usual = unpinned_lanes(analysis, settings.clone());
    let usual: BTreeMap<LaneKey, &Lane> = usual.all().map(|lane| (lane.key, lane)).collect();

    let mut wanted = BTreeSet::new();
    let mut heading = None;
    for lane in all.all() {
        if lane.is_heading() {
            heading = Some(lane.key);
        }
        let is_usual = usual.contains_key(&lane.key);

        for name in given {
            let is_named = names.names_lane(name, lane);

            if is_named && !is_usual && name.eq_ignore_ascii_case(KERNELS) {
                // The closed heading has all its kernels in one lane.
                wanted.extend(heading);
            } else if is_named || (is_usual && names.names_heading_above(name, lane)) {
                wanted.insert(lane.key);
            }
        }
    }

    let mut open_headings = BTreeSet::new();
    for lane in all.all().filter(|lane| wanted.contains(&lane.key)) {
        match lane.content {
            Content::Gpu | Content::Notes | Content::Ranks(_) => {}
            Content::Process => open_headings.extend([(lane.gpu, None)]),
            _ => open_headings.extend([(lane.gpu, None), (lane.gpu, lane.process)]),
        }
    }

    let mut chosen = Vec::new();
    for lane in all.all() {
        if lane.is_heading() && open_headings.contains(&(lane.gpu, lane.process)) {
            chosen.push(lane.clone());
        } else if wanted.contains(&lane.key) {
            chosen.push(usual.get(&lane.key).copied().unwrap_or(lane).clone());
        }
    }

    for lane in &mut chosen {
        lane.is_pinned = false;
    }
    chosen
}
