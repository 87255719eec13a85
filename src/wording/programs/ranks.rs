//! The words for ranks, their waits and their clocks.

use crate::analysis::{Analysis, ClockCorrection, Job, Lateness};
use crate::harmonize::Timeline;
use crate::text::{capitalized, count, counted, duration};

impl Lateness {
    /// Which rank is late.
    pub fn verdict(&self, analysis: &Analysis, job: &Job) -> String {
        if self.collective_count == 0 {
            return "No collective could be matched across the ranks here.".into();
        }
        let Some(position) = self.latest_rank() else {
            return "No rank waited for another.".into();
        };

        let totals = self.ranks[position];
        format!(
            "{} is waited for longest: {} of the {} of waiting. It joined {} of {} last.",
            capitalized(&analysis.rank_name(&job.ranks[position])),
            duration(totals.caused),
            duration(self.total_caused()),
            count(totals.late_count),
            counted(totals.collective_count, "collective"),
        )
    }
}

impl Job {
    /// Why there may be none.
    pub const NONE_FOUND: &str = "These files hold no job of several ranks. Ranks need rank numbers or \
        communication kernels, and must lie within a minute of each other.";

    /// What limits the figures about its ranks.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();

        if let Some(world_size) = self.world_size
            && self.absent_rank_count() > 0
        {
            caveats.push(format!(
                "Only {} of {world_size} ranks are open, so transfer includes the wait for the rest.",
                self.ranks.len()
            ));
        }
        if self.unmatched_count > 0 {
            let count = count(self.unmatched_count);
            caveats.push(format!(
                "Collectives with no match on another rank are left out: {count}."
            ));
        }
        caveats
    }
}

impl ClockCorrection {
    pub fn text(&self, timeline: &Timeline) -> String {
        let direction = if self.change < 0 { "earlier" } else { "later" };
        format!(
            "By the ends of {}, {} likely belongs {} {direction}, give or take {}.",
            counted(self.fit.collective_count, "collective"),
            timeline.source(self.source).file_name(),
            duration(self.change.abs()),
            duration(self.fit.error),
        )
    }
}
