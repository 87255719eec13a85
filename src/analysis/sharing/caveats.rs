//! The remarks that any verdict can end with: what its headline leaves out, and what is lost.

use super::conclusion::Conclusion;
use super::headline::Headline;
use super::reason::{NeighbourWeight, Remark};
use super::situation::Situation;
use super::untraced::total_time;

/// Adds the untraced neighbours and the pairs that the headline leaves out, and the lost time.
pub fn add_caveats(situation: &Situation, conclusion: &mut Conclusion) {
    let Situation { gpu, range, .. } = *situation;

    let named_count = match &conclusion.headline {
        Headline::TurnsWithUntraced { neighbours, .. } => neighbours.count(),
        _ => 0,
    };
    let unnamed = &situation.untraced.neighbours[named_count..];
    if !unnamed.is_empty() {
        conclusion.remarks.push(Remark::UntracedNeighbours {
            neighbours: situation.neighbour_titles(unnamed),
            held: total_time(unnamed, |neighbour| neighbour.held),
            weight: neighbour_weight(situation),
        });
    }

    let left_out = situation.pairs_left_out;
    conclusion
        .remarks
        .extend(left_out.map(Remark::PairsLeftOut));

    let lost = gpu.lost.covered(range);
    if lost > 0 {
        conclusion.remarks.push(Remark::DataLost {
            time: lost,
            has_survivors: gpu.lost.shared_time(&situation.activity.busy, range) > 0,
        });
    }
}

fn neighbour_weight(situation: &Situation) -> NeighbourWeight {
    if situation.untraced.is_notable || situation.working.is_empty() {
        NeighbourWeight::NotDismissed
    } else if situation.untraced.has_uncounted_turns() {
        NeighbourWeight::TooLittleWithoutDesktop
    } else {
        NeighbourWeight::TooLittle
    }
}
