//! Chooses the streams that keep a lane while a process's many streams are folded into one row.

use std::cmp::Reverse;

use super::lane::{Content, Lane};
use crate::harmonize::Timeline;
use crate::model::Ns;

/// At most `count` of the lanes of streams, in the order that they have.
pub fn busiest_streams(timeline: &Timeline, mut streams: Vec<Lane>, count: usize) -> Vec<Lane> {
    // In a live view the busiest would change places all the time, so the first ones stay.
    if timeline.live_edge().is_some() {
        streams.truncate(count);
        return streams;
    }

    let mut by_time: Vec<_> = streams.into_iter().enumerate().collect();
    by_time.sort_by_cached_key(|(_, lane)| Reverse(kernel_time(timeline, lane)));
    by_time.truncate(count);

    by_time.sort_by_key(|&(position, _)| position);
    by_time.into_iter().map(|(_, lane)| lane).collect()
}

fn kernel_time(timeline: &Timeline, lane: &Lane) -> Ns {
    let Content::Track(track) = lane.content else {
        return 0;
    };

    let rows = timeline.track(track).rows().iter();
    rows.fold(0, |sum, row| sum.saturating_add(row.spans().total()))
}
