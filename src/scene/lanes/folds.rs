//! The rows that stand for lanes which are folded away. A click on one brings those lanes out.

use indexmap::IndexSet;

use super::defaults::is_collapsed;
use super::lane::{Content, Fold, Lane};
use crate::model::{LaneKey, LaneSettings};
use crate::scene::owner::LaneOwner;
use crate::text::{count, counted};

const MINOR_LANES_NUMBER: u16 = 5;
const STREAMS_NUMBER: u16 = 6;
const COPIES_NUMBER: u16 = 7;

const FOLD_HEIGHT: f32 = 20.0;
const MERGED_STREAMS_HEIGHT: f32 = 30.0;

/// The row that stands for `lanes`. It is collapsed unless the user has opened it.
pub fn fold_lane(owner: LaneOwner, fold: Fold, lanes: &[Lane], settings: &LaneSettings) -> Lane {
    let (number, title) = match fold {
        Fold::MinorLanes => (MINOR_LANES_NUMBER, counted(lanes.len(), "more lane")),
        Fold::Streams => (
            STREAMS_NUMBER,
            format!("All {} streams", count(lanes.len())),
        ),
        Fold::Copies => (
            COPIES_NUMBER,
            format!("Copies on {}", counted(lanes.len(), "stream")),
        ),
    };
    let process_key = owner.process().map(|process| process.key);
    let key = LaneKey::Plot(number, owner.gpu().key(), process_key);

    let mut lane = Lane::new(owner, key, Content::Fold(fold), &title, FOLD_HEIGHT);
    let is_collapsed = is_collapsed(settings, key, true);
    lane.collapsed = Some(is_collapsed);
    lane.folded = lanes.iter().map(|lane| lane.key).collect();

    match fold {
        Fold::MinorLanes if is_collapsed => lane.subtitle = titles_of(lanes),
        Fold::Streams if is_collapsed => lane.height = MERGED_STREAMS_HEIGHT,
        _ => {}
    }
    lane
}

/// Each kind of lane once: `SM demand · Copies · API calls`.
fn titles_of(lanes: &[Lane]) -> String {
    let mut titles = IndexSet::new();
    for lane in lanes {
        let without_stream = lane.title.split(", ").next();
        titles.extend(without_stream);
    }
    Vec::from_iter(titles).join(" · ")
}
