//! The words for a process's streams, and for what they cost each other.

use std::fmt::{self, Display, Formatter};

use crate::analysis::{NeighbourCost, OwnNeighbour, StreamsRemark};
use crate::harmonize::Timeline;
use crate::model::TrackRef;
use crate::text::{counted, duration, percent};

impl Display for StreamsRemark {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Communication { total, exposed } if exposed == total => {
                write!(f, "All {} of communication is exposed.", duration(total))
            }
            Self::Communication { exposed: 0, .. } => {
                write!(f, "All communication is hidden behind compute.")
            }
            Self::Communication { total, exposed } => write!(
                f,
                "{} of communication is hidden behind compute, and {} is exposed.",
                percent(total - exposed, total),
                duration(exposed)
            ),
            Self::Copies { total, hidden: 0 } => write!(
                f,
                "No kernel ran during the {} of copying.",
                duration(total)
            ),
            Self::Copies { total, hidden } => write!(
                f,
                "{} of copying is hidden behind kernels, and {} is exposed.",
                percent(hidden, total),
                duration(total - hidden)
            ),
            Self::SeveralStreams {
                stream_count,
                overlap: 0,
                ..
            } => write!(
                f,
                "{} ran kernels, but never two at once.",
                counted(stream_count, "stream")
            ),
            Self::SeveralStreams {
                stream_count,
                overlap,
                busy,
            } => write!(
                f,
                "{} ran kernels, and overlap for {} of the busy time.",
                counted(stream_count, "stream"),
                percent(overlap, busy)
            ),
            Self::OneStream => write!(f, "All kernels ran on one stream."),
        }
    }
}

impl Timeline {
    /// `Stream 7`, or the name that the user gave it.
    pub fn stream_title(&self, track: TrackRef) -> String {
        match (self.stream_name(track), self.track(track).key.kind.stream()) {
            (Some(name), _) => name.to_owned(),
            (None, _) if self.track(track).has_unknown_streams() => "All streams".into(),
            (None, Some(stream)) => format!("Stream {}", stream.id),
            (None, None) => String::new(),
        }
    }
}

impl NeighbourCost<OwnNeighbour> {
    pub fn own_neighbour_title(&self, timeline: &Timeline) -> String {
        match self.neighbour {
            OwnNeighbour::Stream(track) => timeline.stream_title(track),
            OwnNeighbour::Kernel(name) => {
                let source = timeline.source(self.longest.track.source);
                source.names.short(name).to_owned()
            }
        }
    }

    /// The title, with `and others` where the cost may be a third's.
    pub fn own_neighbour_text(&self, timeline: &Timeline) -> String {
        let title = self.own_neighbour_title(timeline);
        if self.may_be_due_to_others() {
            format!("{title} and others")
        } else {
            title
        }
    }
}
