//! The words for the warnings that a source earns beside other sources, or under a declaration.

use std::fmt;

use crate::harmonize::HarmonizeWarning;
use crate::model::Ns;
use crate::text::{duration, quantity, utc_offset};

const MOST_ZONES_LISTED: usize = 6;

impl fmt::Display for HarmonizeWarning<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LooksLikeCopy { original } => write!(
                f,
                "It looks like a copy of {}, so the same run counts twice. Open only one",
                original.name_with_container()
            ),
            Self::LeftOutAsRepeat { originals } => f.write_str(&left_out(originals)),
            Self::SharesEvents { originals } => f.write_str(&shares_events(originals)),
            Self::UtcAssumed { fitting_zones } => write!(
                f,
                "Its times have no zone, so UTC is assumed{}. Set it in Sources or with --timezone",
                hint_at_zones(fitting_zones)
            ),
            Self::ZoneDiffersFromHost {
                fitting_zone,
                host_zone,
            } => write!(
                f,
                "It meets the other sources only as {}, but the traced host kept {}. If it is from \
                 another run, set its zone",
                utc_offset(fitting_zone),
                utc_offset(host_zone)
            ),
            Self::ClocksChanged => f.write_str(
                "The clocks changed while it was written, so its later times are off. Split it \
                 there",
            ),
            Self::NoAnchor => f.write_str(
                "It has no wall-clock anchor, so it is placed at the start. Move it in Sources or \
                 with --offset",
            ),
            Self::FarApart { gap, earlier } => write!(
                f,
                "It starts {} after {} ends. Move it in Sources or with --offset to see both at \
                 once",
                duration(gap),
                earlier.file_name()
            ),
            Self::GpusNotJoined => f.write_str(
                "Its GPU is not joined to the other, because the files record them as different \
                 GPUs or MIG instances",
            ),
            Self::MarkerNotFound { marker } => write!(
                f,
                "Its run has no range called {marker:?}, so it is lined up at its first kernel"
            ),
            Self::MarkerNotSought { marker } => write!(
                f,
                "Its run is too large to search for a range called {marker:?}, so it is lined up at \
                 its first kernel"
            ),
            Self::StaysClient { pid } => write!(
                f,
                "{} stays an MPS client, because a file names it as one",
                process_with(pid)
            ),
            Self::StaysOutsideMps { pid } => write!(
                f,
                "{} stays outside MPS, because the recording shows that it was no client",
                process_with(pid)
            ),
            Self::KeepsServerCap { pid, percent } => write!(
                f,
                "{} keeps its server's cap of {}, which a client can only lower",
                process_with(pid),
                quantity(percent, "%")
            ),
        }
    }
}

fn left_out(originals: &[String]) -> String {
    let files = some_files(originals);
    format!("It is left out, because the same run is open as {files}. Open it alone to see it")
}

fn shares_events(originals: &[String]) -> String {
    let files = some_files(originals);
    format!("It has events that are also in {files}, so those count twice. Open only one")
}

/// A merged file may have hundreds of parts.
fn some_files(names: &[String]) -> String {
    match names {
        [first, _, _, ..] => format!("{first} and {} other files", names.len() - 1),
        _ => names.join(" and "),
    }
}

/// An aside that lists the zones which would fit, with its leading space. Empty if none would.
fn hint_at_zones(zones: &[Ns]) -> String {
    if zones.is_empty() {
        return String::new();
    }

    let listed = zones.iter().take(MOST_ZONES_LISTED);
    let names: Vec<String> = listed.map(|&zone| utc_offset(zone)).collect();
    let names = names.join(", ");

    if zones.len() > MOST_ZONES_LISTED {
        format!(" ({names} and others would fit)")
    } else {
        format!(" ({names} would fit)")
    }
}

/// The subject of a sentence about a process, whose file may give no pid.
fn process_with(pid: Option<u32>) -> String {
    match pid {
        Some(pid) => format!("Pid {pid}"),
        None => "Its process".to_owned(),
    }
}
