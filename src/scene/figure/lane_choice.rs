//! Picks the lanes of a figure.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;

use super::hosts::HostNames;
use super::matching::{Matcher, means_all_kernels};
use super::options::{FigureChoices, LaneSelector};
use crate::analysis::Analysis;
use crate::model::{LaneKey, LaneSettings};
use crate::scene::lanes::{Content, Lane, Lanes};

const MOST_NAMES_IN_ERROR: usize = 40;

/// The lanes of each name, in the order in which the names first come.
pub type LanesByName = IndexMap<String, BTreeSet<LaneKey>>;

/// The lanes that a figure has with these settings. A pinned lane goes by the name that it has in
/// its place, and hosts are hidden.
pub fn lanes_by_name(analysis: &Analysis, settings: &LaneSettings) -> LanesByName {
    let hosts = HostNames::new(&analysis.timeline, false);
    let matcher = Matcher::new(&analysis.timeline, &hosts);
    let lanes = Lanes::new(analysis, &mut settings.clone());
    grouped_by_name(&lanes, &matcher)
}

/// Also gives a colour to each process that has none in `settings`.
pub fn chosen_lanes(
    analysis: &Analysis,
    settings: &mut LaneSettings,
    choices: &FigureChoices,
    matcher: &Matcher,
) -> Result<Lanes> {
    let mut lanes = Lanes::new(analysis, settings);
    let had_lanes = lanes.all().next().is_some();
    check_names(analysis, settings, choices, matcher)?;

    if !choices.lanes.is_empty() {
        lanes.pinned.clear();
        lanes.scrolled = named_lanes(analysis, settings, &choices.lanes, matcher);
    }

    let is_hidden = |lane: &Lane| {
        let mut hidden = choices.hidden_lanes.iter();
        hidden.any(|it| matcher.selects_lane(it, lane) || matcher.selects_owner(it, lane))
    };
    for list in [&mut lanes.pinned, &mut lanes.scrolled] {
        list.retain(|lane| {
            !is_hidden(lane) && (choices.shows_details || !is_bare_heading_of_counters(lane))
        });
    }

    ensure!(
        !had_lanes || lanes.all().next().is_some(),
        "the figure would have no lanes. Hide fewer of them"
    );
    Ok(lanes)
}

/// It draws nothing, and is there to be clicked.
fn is_bare_heading_of_counters(lane: &Lane) -> bool {
    lane.content == Content::Counters(None)
}

/// A name that fits no lane is likely misspelt, and the figure would be wrong without a sign of it.
fn check_names(
    analysis: &Analysis,
    settings: &LaneSettings,
    choices: &FigureChoices,
    matcher: &Matcher,
) -> Result<()> {
    let renamed = choices.renamings.iter().map(|renaming| &renaming.old);
    let mut given = Vec::from_iter(choices.lanes.iter().chain(&choices.hidden_lanes));
    given.extend(renamed);
    if given.is_empty() {
        return Ok(());
    }

    let all = every_lane(analysis, settings);
    for selector in given {
        let LaneSelector::Name(name) = selector else {
            continue;
        };
        if all.all().any(|lane| matcher.selects_lane(selector, lane)) {
            continue;
        }

        let titles = grouped_by_name(&all, matcher);
        let first_titles = titles.keys().take(MOST_NAMES_IN_ERROR);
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

fn grouped_by_name(lanes: &Lanes, matcher: &Matcher) -> LanesByName {
    let mut by_name = LanesByName::new();
    for lane in lanes.all() {
        if !is_bare_heading_of_counters(lane) {
            let keys = by_name.entry(matcher.name_of(lane)).or_default();
            keys.insert(lane.key);
        }
    }
    by_name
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
    given: &[LaneSelector],
    matcher: &Matcher,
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

        for selector in given {
            let is_named = matcher.selects_lane(selector, lane);

            if is_named && !is_usual && means_all_kernels(selector) {
                // The closed heading has all its kernels in one lane.
                wanted.extend(heading);
            } else if is_named || (is_usual && matcher.selects_owner(selector, lane)) {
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
