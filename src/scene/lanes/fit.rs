//! Fits the lanes into a height, so that the kernels of all processes are in view.
//!
//! A ladder of foldings leads from everything on show to one row for each GPU. The first rung is
//! taken on which the key lanes end within the height. Then the lanes are stretched to use the
//! room. Whatever follows the last key lane may be left to scrolling.

use super::folding::{Folding, Processes, Summaries, has_kernels, traced_process_count};
use super::heights::{SNUG, TALL, THIN, TIGHT, USUAL};
use super::lane::{Content, Lane};
use super::list::Lanes;
use crate::analysis::Analysis;
use crate::model::{Density, LaneSettings};

/// If all lanes fit at this stretch, kernels have enough room and nothing need be folded.
const EASY_STRETCH: f32 = -0.6;
/// Otherwise, the most of the height that may lie above the first process.
const MOST_SUMMARY_SHARE: f32 = 0.36;
/// On the same condition, processes keep their minor lanes only if all kernels lie within this.
const MOST_UNFOLDED_SHARE: f32 = 0.7;
const STRETCH_STEP: f32 = 1.0 / 32.0;
const COMPACT_STRETCH: f32 = -1.5;
const ROOMY_STRETCH: f32 = 0.25;

const MANY_STREAMS: usize = 24;
const SOME_STREAMS: usize = 6;
const FEW_STREAMS: usize = 2;

/// A folding, and how far its lanes may shrink before the next one is tried.
#[derive(Clone, Copy, PartialEq)]
struct Rung {
    folding: Folding,
    least_stretch: f32,
}

const fn rung(summaries: Summaries, processes: Processes, streams: usize, least: f32) -> Rung {
    Rung {
        folding: Folding {
            summaries,
            processes,
            most_streams: streams,
        },
        least_stretch: least,
    }
}

// Lanes that fit nowhere are left to scroll on one of these: for one process, and for several.
const TIGHTEST_WITH_STREAMS: Rung =
    rung(Summaries::One, Processes::OnlyKernels, FEW_STREAMS, TIGHT);
const TIGHTEST_WITH_NAMES: Rung = rung(Summaries::One, Processes::Collapsed, SOME_STREAMS, TIGHT);

#[rustfmt::skip]
const LADDER: [Rung; 12] = [
    rung(Summaries::All,  Processes::Open,        MANY_STREAMS, SNUG),
    rung(Summaries::Main, Processes::Open,        MANY_STREAMS, SNUG),
    rung(Summaries::All,  Processes::OnlyKernels, MANY_STREAMS, SNUG),
    rung(Summaries::All,  Processes::OnlyKernels, SOME_STREAMS, SNUG),
    rung(Summaries::Main, Processes::OnlyKernels, SOME_STREAMS, SNUG),
    rung(Summaries::One,  Processes::OnlyKernels, SOME_STREAMS, TIGHT),
    TIGHTEST_WITH_STREAMS,
    rung(Summaries::All,  Processes::Collapsed,   SOME_STREAMS, SNUG),
    rung(Summaries::Main, Processes::Collapsed,   SOME_STREAMS, SNUG),
    TIGHTEST_WITH_NAMES,
    rung(Summaries::One,  Processes::Collapsed,   SOME_STREAMS, THIN),
    rung(Summaries::None, Processes::Collapsed,   SOME_STREAMS, TIGHT),
];

/// How the window lays its lanes out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    pub(super) folding: Folding,
    pub(super) stretch: f32,
    /// Where on the ladder the search ended.
    rung: usize,
}

impl Fit {
    /// Every lane on show, at its usual height.
    pub const UNFOLDED: Self = Self::with(Folding::NOTHING, USUAL);

    const fn with(folding: Folding, stretch: f32) -> Self {
        Self {
            folding,
            stretch,
            rung: 0,
        }
    }

    /// `room` is the height for all lanes, in points, if it is known yet.
    pub fn new(
        analysis: &Analysis,
        settings: &LaneSettings,
        density: Density,
        room: Option<f32>,
    ) -> Self {
        let mut folding = Folding::usual(analysis);
        folding.most_streams = MANY_STREAMS;

        match (density, room) {
            (Density::Fit, Some(room)) => Self::search(analysis, settings, room, 0),
            (Density::Fit, None) => Self::with(folding, USUAL),
            (Density::Roomy, _) => Self::with(folding, ROOMY_STRETCH),
            (Density::Compact, _) => {
                folding.summaries = Summaries::Main;
                folding.most_streams = SOME_STREAMS;
                if folding.processes == Processes::Open {
                    folding.processes = Processes::OnlyKernels;
                }
                Self::with(folding, COMPACT_STRETCH)
            }
        }
    }

    /// For lanes that were all chosen to be seen, as a lesson's are. They only shrink or grow.
    pub fn of_chosen_lanes(analysis: &Analysis, settings: &LaneSettings, room: f32) -> Self {
        let folding = Folding::usual(analysis);
        let lanes = Lanes::folded(analysis, settings, folding);

        let least = match folding.processes {
            Processes::Collapsed => THIN,
            _ => TIGHT,
        };
        let stretch = most_stretch(least, TALL, |stretch| lanes.height_at(stretch) <= room);
        Self::with(folding, stretch.unwrap_or(TIGHT))
    }

    /// For data that keeps changing. This fit stays while it can, and otherwise only gets tighter,
    /// so that lanes do not move to and fro.
    pub fn kept_or_tightened(
        self,
        analysis: &Analysis,
        settings: &LaneSettings,
        room: f32,
    ) -> Self {
        let mut tighter = Self::search(analysis, settings, room, self.rung);
        if tighter.rung == self.rung {
            tighter.stretch = tighter.stretch.min(self.stretch);
        }
        tighter
    }

    fn search(analysis: &Analysis, settings: &LaneSettings, room: f32, first_rung: usize) -> Self {
        for (position, rung) in LADDER.iter().enumerate().skip(first_rung) {
            if !rung.suits(analysis) {
                continue;
            }

            let lanes = Lanes::folded(analysis, settings, rung.folding);
            if rung.crowds_out_kernels(analysis, &lanes, room) {
                continue;
            }
            if let Some(stretch) = best_stretch(&lanes, rung.least_stretch, room) {
                return Self::on_rung(position, stretch);
            }
        }

        if traced_process_count(analysis) == 1 {
            Self::on_rung(TIGHTEST_WITH_STREAMS.position(), TIGHT)
        } else {
            Self::on_rung(TIGHTEST_WITH_NAMES.position(), SNUG)
        }
    }

    fn on_rung(position: usize, stretch: f32) -> Self {
        Self {
            folding: LADDER[position].folding,
            stretch,
            rung: position,
        }
    }
}

impl Rung {
    fn position(self) -> usize {
        LADDER.iter().take_while(|&&rung| rung != self).count()
    }

    /// Whether its rows may get too thin to hold their names.
    fn has_thin_rows(self) -> bool {
        self.least_stretch <= THIN
    }

    fn suits(self, analysis: &Analysis) -> bool {
        if self.folding.processes != Processes::Collapsed {
            return true;
        }
        if traced_process_count(analysis) == 1 {
            return false;
        }

        // The row of a GPU says as much as that of its only process, and can be taller.
        let has_several_gpus = analysis.timeline.gpus.len() > 1;
        let are_gpus_enough =
            has_several_gpus && has_kernels(analysis) && !analysis.has_shared_gpu();
        match self.folding.summaries {
            Summaries::None => has_several_gpus,
            _ => !(self.has_thin_rows() && are_gpus_enough),
        }
    }

    /// Whether lanes that a later rung folds leave the kernels no more than the edge of the room.
    fn crowds_out_kernels(self, analysis: &Analysis, lanes: &Lanes, room: f32) -> bool {
        if !has_kernels(analysis) || lanes.height_at(EASY_STRETCH) <= room {
            return false;
        }

        let is_summary = |lane: &&Lane| lane.content != Content::Process;
        let summaries = lanes.scrolled.iter().take_while(is_summary);
        let summary_height: f32 = summaries.map(|lane| lane.heights.at(SNUG)).sum();
        if self.folding.summaries < Summaries::One && summary_height > MOST_SUMMARY_SHARE * room {
            return true;
        }

        let can_fold_processes =
            self.folding.processes == Processes::Open && traced_process_count(analysis) > 1;
        can_fold_processes && key_height(lanes, SNUG) > MOST_UNFOLDED_SHARE * room
    }
}

/// Nothing if the key lanes do not fit even at the `least` stretch.
fn best_stretch(lanes: &Lanes, least: f32, room: f32) -> Option<f32> {
    let for_all = most_stretch(least, TALL, |stretch| lanes.height_at(stretch) <= room);
    // Where the rest has to scroll anyway, the key lanes need not be small for its sake.
    let at_ease = most_stretch(SNUG, USUAL, |stretch| {
        key_height(lanes, stretch) <= room / 2.0
    });
    let for_key_lanes = most_stretch(least, SNUG, |stretch| key_height(lanes, stretch) <= room);

    for_all.or(at_ease).or(for_key_lanes)
}

/// The greatest stretch in the range at which `fits` holds.
fn most_stretch(least: f32, most: f32, fits: impl Fn(f32) -> bool) -> Option<f32> {
    let step_count = ((most - least) / STRETCH_STEP) as usize;
    let stretches: Vec<f32> = (0..=step_count)
        .map(|step| least + step as f32 * STRETCH_STEP)
        .collect();

    // A bisection is enough. Only a fold is taller when thin, and by less than the rows under it gain.
    let fitting_count = stretches.partition_point(|&stretch| fits(stretch));
    stretches[..fitting_count].last().copied()
}

/// From the top of the lanes to the bottom of the last key lane.
fn key_height(lanes: &Lanes, stretch: f32) -> f32 {
    let last = lanes.scrolled.iter().rposition(|lane| lane.is_key);
    let up_to_last = &lanes.scrolled[..last.map_or(0, |position| position + 1)];

    let counted = lanes.pinned.iter().chain(up_to_last);
    counted.map(|lane| lane.heights.at(stretch)).sum()
}
