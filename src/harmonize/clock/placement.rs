//! Finds the offset of each source, from its anchor, its host's clock and the user's shift.

use super::copies::EarlierSources;
use super::warnings::placement_warnings;
use super::zones::{Methods, choose_methods, known_zone, utc_anchor};
use crate::harmonize::timeline::{
    Alignment, AlignmentMethod, Placed, PlacedSources, Sources, WallClock,
};
use crate::model::{Clock, Declarations, Ns, RemoteClock, Source, TIME_LIMIT};

pub struct SourcesOnOneClock {
    pub sources: PlacedSources,
    pub wall_clock: Option<WallClock>,
}

/// The timeline's zero comes to lie `zero` after the start of the earliest source.
pub fn place_sources(
    sources: &Sources,
    declarations: &Declarations,
    zero: Ns,
) -> SourcesOnOneClock {
    let methods = choose_methods(sources, declarations);
    let origin = earliest_start_in_utc(sources, &methods);

    let mut earlier_sources = EarlierSources::default();
    let mut placed_sources = PlacedSources::new();
    for (&id, source) in sources {
        let method = &methods[&id];
        let automatic_offset = match (corrected_anchor(source, method, sources), origin) {
            (Some(anchor), Some(origin)) => anchor - origin,
            _ => -source.zero(),
        };
        let shift = declarations.shifts.get(&id).copied().unwrap_or(0);
        let offset = automatic_offset.saturating_add(shift).saturating_sub(zero);

        let alignment = Alignment {
            method: method.clone(),
            offset: within_time_limit(offset, source),
            shift,
            fit: declarations
                .clock_fits
                .get(&id)
                .copied()
                .filter(|fit| fit.shift == shift),
            correction: clock_correction(source, sources).cloned(),
            uncertainty: None,
        };
        let original = earlier_sources.add(source);
        let placed = Placed {
            source: source.clone(),
            is_left_out: false,
            placement_warnings: placement_warnings(id, original, &alignment, sources, declarations),
            alignment,
        };
        placed_sources.insert(id, placed);
    }

    SourcesOnOneClock {
        sources: placed_sources,
        wall_clock: origin.map(|origin| wall_clock(origin, sources, &methods)),
    }
}

/// Absent where no source is tied to a wall clock.
fn earliest_start_in_utc(sources: &Sources, methods: &Methods) -> Option<Ns> {
    let starts = sources.iter().filter_map(|(id, source)| {
        let anchor = corrected_anchor(source, &methods[id], sources)?;
        Some(anchor + source.zero())
    });
    starts.min()
}

/// What turns the source's times into UTC, allowing for its host's clock being ahead.
fn corrected_anchor(source: &Source, method: &AlignmentMethod, sources: &Sources) -> Option<Ns> {
    let anchor = utc_anchor(source, method)?;
    let ahead = clock_correction(source, sources).map_or(0, |clock| clock.ahead);
    Some(anchor - ahead)
}

/// A remote recording measures its host's clock. The measurement holds for all the sources of that
/// host, and matters only beside those of another.
fn clock_correction<'a>(source: &Source, sources: &'a Sources) -> Option<&'a RemoteClock> {
    let host = source.metadata.host.as_ref()?;

    let mut hosts = sources
        .values()
        .filter_map(|other| other.metadata.host.as_ref());
    if hosts.all(|other| other == host) {
        return None;
    }

    sources
        .values()
        .filter(|other| other.metadata.host.as_ref() == Some(host))
        .find_map(|other| other.metadata.observed.remote_clock.as_ref())
}

/// The offset nearest to `offset` that keeps all of the source within the limits of time.
fn within_time_limit(offset: Ns, source: &Source) -> Ns {
    let lowest = -TIME_LIMIT - source.bounds.start;
    let highest = TIME_LIMIT - source.bounds.end;
    offset.clamp(lowest, highest)
}

/// The time of day is shown in the first zone that is known, or else in UTC.
fn wall_clock(origin: Ns, sources: &Sources, methods: &Methods) -> WallClock {
    let zone = sources
        .iter()
        .find_map(|(id, source)| known_zone(source, &methods[id]));
    let is_tied_to_utc = sources
        .values()
        .any(|source| matches!(source.metadata.clock, Clock::Utc { .. }));

    let ahead_of_utc = match zone {
        None if is_tied_to_utc => Some(0),
        zone => zone,
    };
    WallClock {
        at_zero: origin + zone.unwrap_or(0),
        ahead_of_utc,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::harmonize::harmonize;
    use crate::model::{HOUR, SECOND, SourceId, SourceMetadata};

    fn source_on(host: &str, anchor: Ns) -> Source {
        Source {
            metadata: SourceMetadata {
                host: Some(host.into()),
                clock: Clock::Utc { anchor },
                resolution: 1,
                ..SourceMetadata::default()
            },
            ..Source::default()
        }
    }

    /// Two sources of a server whose clock was measured, by the first, to be 7 s ahead.
    fn sources_of_server() -> Sources {
        let mut recording = source_on("server", HOUR + 8 * SECOND);
        recording.metadata.observed.remote_clock = Some(RemoteClock {
            watcher: "laptop".into(),
            ahead: 7 * SECOND,
            error: 300,
        });
        let trace = source_on("server", HOUR + 9 * SECOND);

        Sources::from([
            (SourceId(1), Arc::new(recording)),
            (SourceId(2), Arc::new(trace)),
        ])
    }

    fn starts_and_uncertainties(sources: &Sources) -> Vec<(Ns, Option<Ns>)> {
        let timeline = harmonize(sources, &Declarations::default());
        let placed = timeline.sources.values();
        placed
            .map(|placed| (placed.start(), placed.alignment.uncertainty))
            .collect()
    }

    #[test]
    fn a_measured_clock_corrects_all_of_its_hosts_sources_beside_another_hosts() {
        let mut sources = sources_of_server();
        sources.insert(SourceId(0), Arc::new(source_on("laptop", HOUR)));

        assert_eq!(
            starts_and_uncertainties(&sources),
            [(0, Some(1)), (SECOND, Some(301)), (2 * SECOND, Some(301))]
        );
    }

    #[test]
    fn a_measured_clock_adds_no_error_among_its_own_hosts_sources() {
        assert_eq!(
            starts_and_uncertainties(&sources_of_server()),
            [(0, Some(1)), (SECOND, Some(1))]
        );
    }
}
