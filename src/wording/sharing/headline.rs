//! The one sentence that says how a GPU was shared.

use std::fmt::{self, Display, Formatter};

use crate::analysis::{
    Headline, MixedSharing, Participants, ProcessTitles, StreamsRemark, TimeTogether,
};
use crate::model::{Evidence, Ns};
use crate::text::{counted, duration, listed};
use crate::wording::hedges::likely;

/// More processes than this are counted, and not named.
const MOST_NAMES: usize = 3;

impl Display for Headline {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::NoKernelData => write!(f, "There is no kernel data for this GPU."),
            Self::NoKernelKnown => write!(f, "No kernel is known in this range."),
            Self::NoTracedKernel => write!(f, "No traced kernel ran in this range."),
            Self::NoKernelInRange => write!(f, "No kernel ran in this range."),

            Self::ProcessesNotToldApart => write!(f, "The file does not tell its processes apart."),
            Self::OverlapNotInOverview => write!(
                f,
                "An overview does not have the overlap between sources. A shorter range shows it."
            ),
            Self::PairsNotInOverview => write!(
                f,
                "The processes share the GPU in different ways, and an overview does not say which \
                 of them met. A shorter range shows it."
            ),
            Self::NoOverlapAsPlaced => {
                write!(f, "The kernels do not overlap as the files are placed.")
            }
            Self::LostKernelsMayOverlap { process } => {
                write!(
                    f,
                    "Kernels of {process} are lost, and may have overlapped the others."
                )
            }
            Self::OtherWorkLost => write!(f, "What else ran on this GPU is lost."),
            Self::OnlyKnownProcess { known, lost } => {
                write!(
                    f,
                    "Only {known} is known to have run kernels, but data of {lost} is lost."
                )
            }

            Self::OnlyProcess { process, streams } => only_process(f, process, "kernels", *streams),
            Self::OnlyTracedProcess { process, streams } => {
                only_process(f, process, "traced kernels", *streams)
            }
            Self::NeverOverlapped { process_count } => {
                write!(
                    f,
                    "The {process_count} processes never had kernels in flight at once."
                )
            }
            Self::TurnsWithUntraced {
                traced,
                neighbours,
                held,
                evidence,
            } => turns_with_untraced(f, traced, neighbours, *held, *evidence),

            Self::RanTogether {
                participants,
                time,
                evidence,
            } => ran_together(f, participants, *time, *evidence),
            Self::TookTurns {
                participants,
                overlap,
                evidence,
            } => took_turns(f, participants, *overlap, *evidence),
            Self::OverlapUnexplained {
                participants,
                overlap,
            } => overlap_unexplained(f, participants, *overlap),
            Self::Mixed(mixed) => mixed.fmt(f),
        }
    }
}

fn only_process(
    f: &mut Formatter,
    process: &str,
    kernels: &str,
    streams: Option<StreamsRemark>,
) -> fmt::Result {
    if let Some(streams) = streams {
        write!(f, "{streams} ")?;
    }
    write!(f, "Only {process} ran {kernels}.")
}

fn turns_with_untraced(
    f: &mut Formatter,
    traced: &ProcessTitles,
    neighbours: &ProcessTitles,
    held: Ns,
    evidence: Evidence,
) -> fmt::Result {
    let likely = likely(evidence);
    let were = if neighbours.count() == 1 {
        "was"
    } else {
        "were"
    };
    let held = duration(held);

    write!(
        f,
        "{traced} {likely}took turns with {neighbours}, which {were} not traced and held the GPU \
         for {held}."
    )
}

fn ran_together(
    f: &mut Formatter,
    who: &Participants,
    time: TimeTogether,
    evidence: Evidence,
) -> fmt::Result {
    let likely = likely(evidence);
    if who.is_pair() {
        write!(f, "{who} {likely}ran together for {time}.")
    } else {
        write!(
            f,
            "{who} {likely}ran together, two or more at once for {time}."
        )
    }
}

fn took_turns(
    f: &mut Formatter,
    who: &Participants,
    overlap: Ns,
    evidence: Evidence,
) -> fmt::Result {
    let likely = likely(evidence);
    let overlap = duration(overlap);
    write!(
        f,
        "{who} {likely}took turns, though their kernels overlap for {overlap}."
    )
}

fn overlap_unexplained(f: &mut Formatter, who: &Participants, overlap: Ns) -> fmt::Result {
    let overlap = duration(overlap);
    if who.is_pair() {
        write!(f, "{who} both had kernels in flight for {overlap}.")
    } else {
        write!(
            f,
            "{who} had kernels in flight, two or more at once for {overlap}."
        )
    }
}

impl Display for MixedSharing {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self {
            groups,
            time,
            outsiders,
            ..
        } = self;

        let hedge = likely(self.evidence_of_together);
        if let [only] = &groups[..] {
            write!(f, "{only} {hedge}ran together for {time}")?;
        } else {
            let count = groups.len();
            let names: Vec<_> = groups.iter().map(ToString::to_string).collect();
            let names = names.join("; ");
            write!(
                f,
                "{count} groups ({names}) {hedge}ran together within each for {time}"
            )?;
        }

        let hedge = likely(self.evidence_of_turns);
        if outsiders.count() == 0 {
            write!(f, ", and the groups {hedge}took turns.")
        } else {
            write!(f, ", and {outsiders} {hedge}took turns with them.")
        }
    }
}

/// `a, b and c`, `9 processes`
impl Display for ProcessTitles {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.count() > MOST_NAMES {
            return f.write_str(&counted(self.count(), "process"));
        }

        let titles: Vec<_> = self.0.iter().map(String::as_str).collect();
        f.write_str(&listed(&titles))
    }
}

/// `a and b`, `All 16 processes`, `Of 5 processes, a and b`, `9 of 16 processes`
impl Display for Participants {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let titles = &self.titles;
        let count = titles.count();
        let all = self.working_count;

        let are_all = count == all;
        let are_few = count <= MOST_NAMES;
        match (are_all, are_few) {
            (true, true) => write!(f, "{titles}"),
            (true, false) => write!(f, "All {all} processes"),
            (false, true) => write!(f, "Of {all} processes, {titles}"),
            (false, false) => write!(f, "{count} of {all} processes"),
        }
    }
}

/// `1.20 s`, `up to 1.20 s`
impl Display for TimeTogether {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let bound = match (self.may_be_less, self.may_be_more) {
            (true, true) => "roughly ",
            (true, false) => "up to ",
            (false, true) => "at least ",
            (false, false) => "",
        };
        write!(f, "{bound}{}", duration(self.time))
    }
}
