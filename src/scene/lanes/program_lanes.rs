//! The lanes that follow from a program's structure: its projected ranges, and the ranks of its job.

use super::defaults::is_collapsed;
use super::lane::{Content, Lane};
use super::rows::TrackRows;
use super::track_lane::OTHER_ROW_HEIGHT;
use crate::analysis::Analysis;
use crate::model::{LaneKey, LaneSettings};
use crate::scene::owner::LaneOwner;
use crate::text::counted;

const PROJECTION_NUMBER: u16 = 2;
const RANKS_NUMBER: u16 = 3;

/// With more levels than this, the projected ranges start collapsed.
const MOST_OPEN_LEVELS: usize = 3;

/// Up to this height the rows of ranks are as tall as they can be. It holds 64 of the thinnest.
const RANKS_HEIGHT: f32 = 256.0;
pub const THINNEST_RANK: f32 = 4.0;
const TALLEST_RANK: f32 = 14.0;
const COLLAPSED_RANKS_HEIGHT: f32 = 22.0;

pub fn projection_lane(owner: LaneOwner, settings: &LaneSettings) -> Option<Lane> {
    // A simulation's ranges only mark its rounds, which its kernels show as well.
    if owner.timeline().simulation_notice().is_some() {
        return None;
    }

    let rows = &owner.projection()?.rows;
    let key = LaneKey::Plot(
        PROJECTION_NUMBER,
        owner.gpu().key(),
        Some(owner.process()?.key),
    );
    let mut lane = Lane::new(owner, key, Content::Projection, "Ranges on the GPU", 0.0);

    if rows.len() > 1 {
        lane.collapsed = Some(is_collapsed(settings, key, rows.len() > MOST_OPEN_LEVELS));
    }
    lane.height = TrackRows::of(&lane, rows).lane_height(OTHER_ROW_HEIGHT);
    Some(lane)
}

pub fn ranks_lanes(analysis: &Analysis, settings: &LaneSettings) -> Vec<Lane> {
    let mut lanes = Vec::new();

    for (position, job) in analysis.jobs().iter().enumerate() {
        let owner = LaneOwner::whole_gpu(analysis, job.ranks[0].place.gpu);
        let key = LaneKey::Plot(RANKS_NUMBER, owner.gpu().key(), None);

        // Collapsing all lanes leaves this one open, since it is the compact view.
        let is_collapsed = settings.collapsed.get(&key) == Some(&true);
        let height = if is_collapsed {
            COLLAPSED_RANKS_HEIGHT
        } else {
            height_for(job.ranks.len())
        };

        let title = counted(job.ranks.len(), "rank");
        let mut lane = Lane::new(owner, key, Content::Ranks(position), &title, height);
        lane.collapsed = Some(is_collapsed);
        lanes.push(lane);
    }

    lanes
}

fn height_for(rank_count: usize) -> f32 {
    let row_height = (RANKS_HEIGHT / rank_count as f32).clamp(THINNEST_RANK, TALLEST_RANK);
    TrackRows::exactly(rank_count).lane_height(row_height.floor())
}
