//! Who held a GPU, how often and for how long, as context switches show it.

use std::collections::BTreeMap;

use crate::analysis::tally::Tally;
use crate::harmonize::{Gpu, ProcessId, Timeline};
use crate::model::{Ns, Span, TrackKind};

/// The turns on a GPU under one pid.
#[derive(Clone, Copy, Debug)]
pub struct TurnHolder {
    /// The pid on the host, or 0 for another user's contexts.
    pub pid: u32,
    /// Set where the turns are those of just one process.
    pub process: Option<ProcessId>,
    pub turns: Tally,
}

/// The one that held the GPU longest comes first.
pub fn holders(timeline: &Timeline, gpu: &Gpu, range: Span) -> Vec<TurnHolder> {
    let mut turns_by_holder = BTreeMap::<_, Vec<Span>>::new();
    for &track in &gpu.turn_tracks {
        let TrackKind::Turns { pid, .. } = timeline.track(track).key.kind else {
            continue;
        };

        let process = gpu.owner_of_turns(track);
        timeline.for_each_event(track, range, |turn| {
            let turns = turns_by_holder.entry((pid, process)).or_default();
            turns.push(turn.span.clipped(range));
        });
    }

    let mut holders = Vec::new();
    for ((pid, process), turns) in turns_by_holder {
        holders.push(TurnHolder {
            pid,
            process,
            turns: tally_once(turns),
        });
    }
    holders.sort_by_key(|holder| -holder.turns.sum);
    holders
}

/// Two captures of one GPU hold the same turns, so turns that overlap count as one.
fn tally_once(mut turns: Vec<Span>) -> Tally {
    turns.sort_unstable_by_key(|turn| turn.start);

    let mut tally = Tally::default();
    let mut counted_until = Ns::MIN;
    for turn in turns {
        let is_new = turn.start >= counted_until;
        let uncounted = (turn.end - turn.start.max(counted_until)).max(0);
        tally.add(Tally {
            count: u64::from(is_new),
            sum: uncounted,
        });
        counted_until = counted_until.max(turn.end);
    }
    tally
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_that_two_captures_saw_counts_once() {
        let first_capture = [Span::new(0, 10), Span::new(10, 20), Span::new(40, 50)];
        let second_capture = [Span::new(11, 21), Span::new(41, 49), Span::new(60, 70)];

        let tally = tally_once([first_capture, second_capture].concat());
        assert_eq!(tally, Tally { count: 4, sum: 41 });
    }
}
