//! How far each kind of lane can shrink and grow.
//!
//! The five numbers of a [`Heights`] are those for thin, tight, snug, usual and tall lanes.

use super::heights::Heights;
use super::lane::{Content, Fold, Lane};
use super::program_lanes::THINNEST_RANK;
use super::rows::{THINNEST_ROW, TrackRows};
use crate::analysis::Analysis;
use crate::model::LaneKey;

// In points.
const ONE_LINE: f32 = 18.0;
const TWO_LINES: f32 = 28.0;
/// A row of this height still has room for the names in its bars.
const LOWEST_NAMED_ROW: f32 = 14.0;
const NAMED_RANK: f32 = 12.0;
const AMPLE_STREAM: f32 = 48.0;
const TALL_STREAM: f32 = 96.0;

const RANKS_NAMED_IF_TIGHT: usize = 4;
const RANKS_NAMED_IF_SNUG: usize = 8;

/// The heights of a lane that has its usual one.
pub fn heights_of(lane: &Lane, analysis: &Analysis) -> Heights {
    let usual = lane.height;
    let around = |tight: f32, snug: f32, tall: f32| {
        let tight = tight.min(usual);
        Heights([tight, tight, snug.min(usual), usual, tall.max(usual)])
    };
    let is_open = lane.collapsed == Some(false);

    match lane.content {
        Content::Gpu if is_open => around(20.0, 22.0, 30.0),
        Content::Gpu => around(20.0, 24.0, 56.0),
        Content::Process if is_open => around(19.0, 20.0, 28.0),
        Content::Process if lane.shows_merged_activity(analysis) => {
            Heights([4.0, 13.0, ONE_LINE, usual, TALL_STREAM])
        }
        Content::Process => Heights([4.0, 15.0, 20.0, usual, 30.0]),
        Content::Fold(Fold::Streams) if !is_open => of_kernels(20.0, 26.0, usual),
        // The names of thin rows reach into the fold above them.
        Content::Fold(_) => Heights([ONE_LINE, 14.0, 16.0, usual, usual]),
        Content::Counters(_) => around(ONE_LINE, TWO_LINES, usual),
        Content::Counter(_) => around(ONE_LINE, TWO_LINES, 2.0 * usual),
        Content::Plot(_) => match lane.key {
            LaneKey::Sharing(_) => around(16.0, 20.0, 44.0),
            LaneKey::Servers(_) => around(20.0, 22.0, usual),
            LaneKey::Caps(_) | LaneKey::Partition(_) => {
                let snug = (0.65 * usual).max(TWO_LINES);
                around((0.5 * usual).max(ONE_LINE), snug, 1.5 * usual)
            }
            _ => around(ONE_LINE, (0.5 * usual).max(TWO_LINES), 1.4 * usual),
        },
        Content::Track(_) | Content::Projection => {
            let rows = TrackRows::shown_by(lane, analysis).unwrap_or(TrackRows::exactly(1));
            let named = rows.lane_height(LOWEST_NAMED_ROW);
            let tight = rows.lane_height(2.0 * THINNEST_ROW).max(20.0);

            if lane.is_stream(analysis) {
                of_kernels(tight, named.max(26.0), usual)
            } else {
                around(tight, named, 1.2 * usual)
            }
        }
        Content::Ranks(job) => {
            let count = analysis.jobs()[job].ranks.len();
            let thinnest = TrackRows::exactly(count).lane_height(THINNEST_RANK);
            let with_names = |most: usize| {
                let named = TrackRows::exactly(count.min(most)).lane_height(NAMED_RANK);
                named.max(thinnest)
            };
            around(
                with_names(RANKS_NAMED_IF_TIGHT),
                with_names(RANKS_NAMED_IF_SNUG),
                usual,
            )
        }
        Content::Notes => Heights::fixed(usual),
    }
}

/// Kernels are the first to gain from room to spare.
fn of_kernels(tight: f32, snug: f32, usual: f32) -> Heights {
    let tall = (1.5 * usual).max(TALL_STREAM);
    Heights([tight, tight, snug.min(usual), usual.max(AMPLE_STREAM), tall])
}
