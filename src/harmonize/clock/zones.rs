//! Decides how each source is tied to UTC, which for a log means finding its time zone.
//!
//! A declared zone is taken as it is. Otherwise the log is tried in every zone, and if just one
//! makes it meet a source whose UTC times are known, that zone is inferred. Failing that, UTC is
//! assumed. A zone is given here by how far it is ahead of UTC.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::harmonize::timeline::{AlignmentMethod, Sources};
use crate::model::{Clock, Declarations, Evidence, HOUR, MINUTE, Ns, Source, SourceId, Span, Zone};

const ZONES_IN_HOURS: RangeInclusive<Ns> = -12..=14;
/// The zones in use that are not whole hours.
const ODD_ZONES_IN_MINUTES: [Ns; 13] = [
    -570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825,
];
/// How far a log may miss a source that it belongs with. A monitor is often started just before or
/// after the work, and control.log falls silent while clients work.
const LONGEST_MISS: Ns = 2 * MINUTE;

pub type Methods = BTreeMap<SourceId, AlignmentMethod>;

/// A source whose UTC times are known.
struct AnchoredSource {
    bounds_in_utc: Span,
    zone: Option<Ns>,
}

pub fn choose_methods(sources: &Sources, declarations: &Declarations) -> Methods {
    let mut methods = Methods::new();
    for (&id, source) in sources {
        if let Some(method) = stated_method(source, declared_zone(id, declarations)) {
            methods.insert(id, method);
        }
    }

    // A log that gets its zone can give another one its own: server.log may cover a trace that
    // control.log does not.
    while let Some((id, zone)) = log_with_one_fitting_zone(sources, &methods) {
        methods.insert(id, zoned(zone, Evidence::Inferred));
    }

    let anchored = anchored_sources(sources, &methods);
    for (&id, log) in sources {
        methods.entry(id).or_insert_with(|| AlignmentMethod::Zoned {
            ahead_of_utc: 0,
            evidence: Evidence::None,
            candidates: fitting_zones(log.bounds, &anchored),
        });
    }
    methods
}

pub fn declared_zone(id: SourceId, declarations: &Declarations) -> Option<&Zone> {
    let own = declarations.zones.get(&id);
    own.or(declarations.default_zone.as_ref())
}

/// What is added to the source's times to give UTC.
pub fn utc_anchor(source: &Source, method: &AlignmentMethod) -> Option<Ns> {
    match (source.metadata.clock, method) {
        (Clock::Utc { anchor }, _) => Some(anchor),
        (_, AlignmentMethod::Zoned { ahead_of_utc, .. }) => Some(-ahead_of_utc),
        _ => None,
    }
}

/// The source's zone, unless that is unknown or merely assumed.
pub fn known_zone(source: &Source, method: &AlignmentMethod) -> Option<Ns> {
    match *method {
        AlignmentMethod::Zoned {
            evidence: Evidence::None,
            ..
        } => None,
        AlignmentMethod::Zoned { ahead_of_utc, .. } => Some(ahead_of_utc),
        AlignmentMethod::WallClock | AlignmentMethod::Start => source.metadata.utc_offset,
    }
}

/// The method that follows from the file or from a declaration, without regard to other sources.
fn stated_method(source: &Source, declared_zone: Option<&Zone>) -> Option<AlignmentMethod> {
    match source.metadata.clock {
        Clock::Utc { .. } => Some(AlignmentMethod::WallClock),
        Clock::Unanchored => Some(AlignmentMethod::Start),
        Clock::Local => {
            let zone = declared_zone?.offset_at(source.bounds.start);
            Some(zoned(zone, Evidence::Declared))
        }
    }
}

fn zoned(ahead_of_utc: Ns, evidence: Evidence) -> AlignmentMethod {
    AlignmentMethod::Zoned {
        ahead_of_utc,
        evidence,
        candidates: Vec::new(),
    }
}

/// The first log without a method that meets the other sources in just one zone, and that zone.
fn log_with_one_fitting_zone(sources: &Sources, methods: &Methods) -> Option<(SourceId, Ns)> {
    let anchored = anchored_sources(sources, methods);

    for (&id, log) in sources {
        if !methods.contains_key(&id)
            && let [zone] = fitting_zones(log.bounds, &anchored)[..]
        {
            return Some((id, zone));
        }
    }
    None
}

fn anchored_sources(sources: &Sources, methods: &Methods) -> Vec<AnchoredSource> {
    let mut anchored = Vec::new();
    for (id, method) in methods {
        let source = &sources[id];
        if let Some(anchor) = utc_anchor(source, method) {
            anchored.push(AnchoredSource {
                bounds_in_utc: source.bounds.shifted(anchor),
                zone: known_zone(source, method),
            });
        }
    }
    anchored
}

/// The zones in which a log meets an anchored source, ascending. If it meets some in their own
/// zones, only those count.
fn fitting_zones(log_bounds: Span, anchored: &[AnchoredSource]) -> Vec<Ns> {
    let meets = |source: &AnchoredSource, zone: Ns| {
        let log_in_utc = log_bounds.shifted(-zone);
        log_in_utc.padded(LONGEST_MISS).meets(source.bounds_in_utc)
    };

    let mut zones = Vec::new();
    for source in anchored {
        if let Some(zone) = source.zone
            && meets(source, zone)
        {
            zones.push(zone);
        }
    }

    if zones.is_empty() {
        zones = all_zones()
            .filter(|&zone| anchored.iter().any(|source| meets(source, zone)))
            .collect();
    }

    zones.sort_unstable();
    zones.dedup();
    zones
}

fn all_zones() -> impl Iterator<Item = Ns> {
    let whole_hours = ZONES_IN_HOURS.map(|hours| hours * HOUR);
    whole_hours.chain(ODD_ZONES_IN_MINUTES.map(|minutes| minutes * MINUTE))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trace_at_noon(zone: Option<Ns>) -> [AnchoredSource; 1] {
        [AnchoredSource {
            bounds_in_utc: Span::new(12 * HOUR, 12 * HOUR + MINUTE),
            zone,
        }]
    }

    #[test]
    fn a_short_log_fits_one_zone() {
        let log = Span::new(14 * HOUR, 14 * HOUR + MINUTE);

        assert_eq!(fitting_zones(log, &trace_at_noon(None)), [2 * HOUR]);
    }

    #[test]
    fn the_zone_of_the_trace_wins_among_several_that_fit() {
        let log = Span::new(13 * HOUR, 14 * HOUR);

        assert_eq!(fitting_zones(log, &trace_at_noon(None)), [HOUR, 2 * HOUR]);
        assert_eq!(fitting_zones(log, &trace_at_noon(Some(HOUR))), [HOUR]);
    }
}
