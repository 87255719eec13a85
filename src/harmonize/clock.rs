//! Where each source lies on the timeline, how that is known, and how far it can be trusted.

use super::ids::ServerId;
use std::collections::{BTreeMap, BTreeSet};
use typed_index_collections::TiSlice;

use super::timeline::PlacedSources;
use super::{Gpu, Placed, Server, Sources};
use crate::model::{
    Clock, Declarations, Evidence, HOUR, MINUTE, Ns, RemoteClock, Source, SourceId, Span,
    TIME_LIMIT, WarningKind, Warnings,
};
use crate::text::{duration, utc_offset};

#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    pub method: Method,
    /// Turns the source's times into the timeline's. It includes `shift`.
    pub offset: Ns,
    /// The part that the user gave.
    pub shift: Ns,
    /// The measurement by which its host's clock is corrected, where the sources are from several hosts.
    pub correction: Option<RemoteClock>,
    /// Absent where nothing bounds it, as between the clocks of two hosts.
    pub uncertainty: Option<Ns>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    WallClock,
    /// A wall clock in a zone that the file does not give. With no evidence, `candidates` are those that would fit.
    Zoned {
        ahead_of_utc: Ns,
        evidence: Evidence,
        candidates: Vec<Ns>,
    },
    /// No anchor, so its start is put at the timeline's.
    Start,
}

impl Alignment {
    /// The name in `summary --json`.
    pub fn key(&self) -> &'static str {
        match self.method {
            _ if self.shift != 0 => "manual",
            Method::WallClock => "wall-clock",
            Method::Zoned {
                evidence: Evidence::None,
                ..
            } => "assumed-timezone",
            Method::Zoned {
                evidence: Evidence::Inferred,
                ..
            } => "inferred-timezone",
            Method::Zoned { .. } => "declared-timezone",
            Method::Start => "start",
        }
    }

    pub fn description(&self) -> String {
        let method = match self.method {
            Method::WallClock => "by its wall-clock anchor".into(),
            Method::Zoned {
                ahead_of_utc,
                evidence,
                ..
            } => match (utc_offset(ahead_of_utc), evidence) {
                (zone, Evidence::None) => format!("by its clock, assumed to be {zone}"),
                (zone, Evidence::Inferred) => {
                    format!("by its clock, likely {zone} (from the other sources)")
                }
                (zone, _) => format!("by its clock, declared as {zone}"),
            },
            Method::Start => "by its start, as it has no wall-clock anchor".to_owned(),
        };
        let method = match &self.correction {
            Some(clock) => format!(
                "{method}, less the {} by which that clock was ahead of {}'s",
                duration(clock.ahead),
                clock.watcher
            ),
            None => method,
        };
        if self.shift == 0 {
            method
        } else {
            format!("{method}, then moved by hand")
        }
    }

    /// Whether its place rests on nothing but a default.
    pub fn is_guess(&self) -> bool {
        self.shift == 0
            && matches!(
                self.method,
                Method::Start
                    | Method::Zoned {
                        evidence: Evidence::None,
                        ..
                    }
            )
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WallClock {
    /// What the traced host's clock showed at time zero, in nanoseconds since 1970.
    pub at_zero: Ns,
    /// Absent where no source or declaration gives the zone.
    pub ahead_of_utc: Option<Ns>,
}

pub(super) fn align(
    sources: &Sources,
    declarations: &Declarations,
    zero: Ns,
) -> (PlacedSources, Option<WallClock>) {
    let methods = choose_methods(sources, declarations);
    let correction = |id: &SourceId| clock_correction(sources, &sources[id]);
    let anchor = |id: &SourceId| {
        Some(anchor_of(&sources[id], &methods[id])? - correction(id).map_or(0, |clock| clock.ahead))
    };
    let origin = sources
        .iter()
        .filter_map(|(id, source)| Some(anchor(id)? + source.zero()))
        .min();
    let place = |(id, source): (&SourceId, &std::sync::Arc<Source>)| {
        let automatic = anchor(id)
            .zip(origin)
            .map_or(-source.zero(), |(anchor, origin)| anchor - origin);
        let shift = declarations.shifts.get(id).copied().unwrap_or(0);
        let offset = automatic.saturating_add(shift).saturating_sub(zero).clamp(
            -TIME_LIMIT - source.bounds.start,
            TIME_LIMIT - source.bounds.end,
        );
        let alignment = Alignment {
            method: methods[id].clone(),
            offset,
            shift,
            correction: correction(id).cloned(),
            uncertainty: None,
        };
        let placement_warnings = warnings_for(*id, &alignment, sources, declarations);
        (
            *id,
            Placed {
                source: source.clone(),
                alignment,
                placement_warnings,
            },
        )
    };
    let zone_shown = sources
        .iter()
        .find_map(|(id, source)| known_zone(source, &methods[id]));
    let has_utc = sources
        .values()
        .any(|source| matches!(source.clock, Clock::Utc { .. }));
    let wall_clock = origin.map(|origin| WallClock {
        at_zero: origin + zone_shown.unwrap_or(0),
        ahead_of_utc: zone_shown.or(has_utc.then_some(0)),
    });
    (sources.iter().map(place).collect(), wall_clock)
}

/// A remote recording measures its host's clock. That holds for all the host's sources, and matters only beside others.
fn clock_correction<'a>(sources: &'a Sources, source: &Source) -> Option<&'a RemoteClock> {
    let host = source.host.as_ref()?;
    let of_host = sources
        .values()
        .filter(|other| other.host.as_ref() == Some(host));
    let has_other_host = sources
        .values()
        .any(|other| other.host.as_ref().is_some_and(|other| other != host));
    of_host
        .filter(|_| has_other_host)
        .find_map(|other| other.observed.remote_clock.as_ref())
}

/// What turns the source's times into UTC.
fn anchor_of(source: &Source, method: &Method) -> Option<Ns> {
    match (source.clock, method) {
        (Clock::Utc { anchor }, _) => Some(anchor),
        (_, Method::Zoned { ahead_of_utc, .. }) => Some(-ahead_of_utc),
        _ => None,
    }
}

fn known_zone(source: &Source, method: &Method) -> Option<Ns> {
    match method {
        Method::Zoned {
            ahead_of_utc,
            evidence,
            ..
        } => (*evidence != Evidence::None).then_some(*ahead_of_utc),
        _ => source.utc_offset,
    }
}

fn choose_methods(sources: &Sources, declarations: &Declarations) -> BTreeMap<SourceId, Method> {
    let zoned = |ahead_of_utc, evidence, candidates| Method::Zoned {
        ahead_of_utc,
        evidence,
        candidates,
    };
    let mut methods = BTreeMap::new();
    for (&id, source) in sources {
        let declared = declarations
            .zones
            .get(&id)
            .or(declarations.default_zone.as_ref());
        methods.extend(match source.clock {
            Clock::Utc { .. } => Some((id, Method::WallClock)),
            Clock::Unanchored => Some((id, Method::Start)),
            Clock::Local => declared.map(|zone| {
                (
                    id,
                    zoned(
                        zone.offset_at(source.bounds.start),
                        Evidence::Declared,
                        Vec::new(),
                    ),
                )
            }),
        });
    }
    // A log that gets its zone can give another one its own: server.log may cover a trace that control.log does not.
    loop {
        let anchored: Vec<_> = methods
            .iter()
            .filter_map(|(id, method)| {
                Some((
                    sources[id].bounds.shifted(anchor_of(&sources[id], method)?),
                    known_zone(&sources[id], method),
                ))
            })
            .collect();
        let open = sources.iter().filter(|(id, _)| !methods.contains_key(id));
        let fits: Vec<_> = open
            .map(|(&id, source)| (id, fitting_zones(source, &anchored)))
            .collect();
        match fits.iter().find(|(_, zones)| zones.len() == 1) {
            Some((id, zones)) => {
                drop(methods.insert(*id, zoned(zones[0], Evidence::Inferred, Vec::new())))
            }
            None => {
                methods.extend(
                    fits.into_iter()
                        .map(|(id, zones)| (id, zoned(0, Evidence::None, zones))),
                );
                return methods;
            }
        }
    }
}

/// Offsets in use that are not whole hours, in minutes.
const ODD_ZONES: [Ns; 13] = [
    -570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825,
];

/// The zones in which a log meets a source whose UTC times are known. That source's own zone wins if it is among them.
fn fitting_zones(log: &Source, anchored: &[(Span, Option<Ns>)]) -> Vec<Ns> {
    // A monitor is often started just before or after the run, and control.log falls silent while clients work.
    let meets = |zone: Ns, span: Span| log.bounds.shifted(-zone).padded(2 * MINUTE).meets(span);
    let mut zones: Vec<Ns> = anchored
        .iter()
        .filter_map(|&(span, zone)| zone.filter(|&zone| meets(zone, span)))
        .collect();
    if zones.is_empty() {
        let all = (-12..=14)
            .map(|hours| hours * HOUR)
            .chain(ODD_ZONES.map(|minutes| minutes * MINUTE));
        zones = all
            .filter(|&zone| anchored.iter().any(|&(span, _)| meets(zone, span)))
            .collect();
    }
    zones.sort_unstable();
    zones.dedup();
    zones
}

fn warnings_for(
    id: SourceId,
    alignment: &Alignment,
    sources: &Sources,
    declarations: &Declarations,
) -> Warnings {
    let (mut warnings, bounds) = (Warnings::default(), sources[&id].bounds);
    if let Some((_, original)) = sources
        .range(..id)
        .find(|(_, earlier)| sources[&id].looks_like_copy_of(earlier))
    {
        warnings.add(WarningKind::Duplicate, || {
            format!(
                "It looks like a copy of {}, so the same run counts twice. Open only one",
                original.file_name()
            )
        });
    }
    match &alignment.method {
        Method::Zoned { evidence: Evidence::None, candidates, .. } => {
            warnings.add(WarningKind::AssumedTimezone, || {
                let fitting: Vec<_> = candidates.iter().take(6).map(|&zone| utc_offset(zone)).collect();
                let more = if candidates.len() > fitting.len() { " and others" } else { "" };
                let hint = if fitting.is_empty() {
                    String::new()
                } else {
                    format!(" ({}{more} would fit)", fitting.join(", "))
                };
                format!("Its times have no zone, so UTC is assumed{hint}. Set it in Sources or with --timezone")
            })
        }
        Method::Zoned { ahead_of_utc, evidence: Evidence::Inferred, .. } => {
            let mut recorded = sources.values().filter_map(|source| source.utc_offset);
            // Containers keep UTC whatever their host does.
            if let Some(own) =
                recorded.clone().next().filter(|_| *ahead_of_utc != 0 && !recorded.any(|zone| zone == *ahead_of_utc))
            {
                warnings.add(WarningKind::ConflictingTimezone, || {
                    let (fitting, own) = (utc_offset(*ahead_of_utc), utc_offset(own));
                    format!("It meets the other sources only as {fitting}, but the traced host kept {own}. If it is from another run, set its zone")
                });
            }
        }
        Method::Zoned { ahead_of_utc, .. } => {
            let declared = declarations.zones.get(&id).or(declarations.default_zone.as_ref());
            if declared.is_some_and(|zone| zone.offset_at(bounds.end) != *ahead_of_utc) {
                warnings.add(WarningKind::ClockChange, || {
                    "The clocks changed while it was written, so its later times are off. Split it there".into()
                });
            }
        }
        Method::Start if sources.len() > 1 && alignment.shift == 0 => warnings.add(WarningKind::NoAnchor, || {
            "It has no wall-clock anchor, so it is placed at the start. Move it in Sources or with --offset".into()
        }),
        _ => {}
    }
    warnings
}

/// On one host only the stamps' resolution separates two sources. No file says how far the clocks of two hosts differ.
pub(super) fn bound_uncertainty(
    sources: &mut PlacedSources,
    gpus: &[Gpu],
    servers: &TiSlice<ServerId, Server>,
) {
    let on_gpu = |gpu: &Gpu| {
        let logs = gpu
            .servers
            .iter()
            .flat_map(|&server| servers[server].logs.iter().copied());
        gpu.members
            .iter()
            .map(|member| member.source)
            .chain(logs)
            .collect()
    };
    let mut by_host = BTreeMap::<_, Vec<_>>::new();
    for (&id, placed) in sources.iter() {
        placed
            .source
            .host
            .iter()
            .for_each(|host| by_host.entry(host).or_default().push(id));
    }
    let mut groups: Vec<Vec<SourceId>> = gpus
        .iter()
        .filter(|gpu| gpu.key().is_some())
        .map(on_gpu)
        .collect();
    groups.extend(
        servers
            .iter()
            .map(|server| server.logs.clone())
            .chain(by_host.into_values()),
    );
    let mut first_host: BTreeSet<_> = sources.keys().take(1).copied().collect();
    while let Some(group) = groups
        .iter()
        .position(|group| group.iter().any(|id| first_host.contains(id)))
    {
        first_host.extend(groups.swap_remove(group));
    }
    // Logs that all lack a zone are off by the same amount, which does not part them.
    let lacks_zone = |placed: &Placed| {
        matches!(
            placed.alignment.method,
            Method::Zoned {
                evidence: Evidence::None,
                ..
            }
        )
    };
    let are_guesses_harmless = sources.len() == 1 || sources.values().all(lacks_zone);
    // The host whose clock it is set by, and how well.
    let reference = |placed: &Placed| match &placed.alignment.correction {
        Some(clock) => Some((clock.watcher.clone(), clock.error)),
        None => Some((placed.source.host.clone()?, 0)),
    };
    let first_reference = sources.values().next().and_then(reference);
    for (id, placed) in sources {
        let measured = reference(placed)
            .zip(first_reference.as_ref())
            .filter(|(own, first)| own.0 == first.0);
        let error = first_host
            .contains(id)
            .then_some(0)
            .or(measured.map(|(own, first)| own.1 + first.1));
        let is_placed =
            placed.alignment.shift == 0 && (are_guesses_harmless || !placed.alignment.is_guess());
        placed.alignment.uncertainty = error
            .filter(|_| is_placed)
            .map(|error| error + placed.source.resolution);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::SECOND;

    #[test]
    fn a_measured_clock_corrects_all_of_its_hosts_sources_beside_another_hosts() {
        let source = |host: &str, anchor, remote_clock| {
            let mut source = Source {
                host: Some(host.into()),
                clock: Clock::Utc { anchor },
                resolution: 1,
                ..Source::default()
            };
            source.observed.remote_clock = remote_clock;
            std::sync::Arc::new(source)
        };
        let clock = RemoteClock {
            watcher: "laptop".into(),
            ahead: 7 * SECOND,
            error: 300,
        };
        let all = [
            source("laptop", HOUR, None),
            source("server", HOUR + 8 * SECOND, Some(clock)),
            source("server", HOUR + 9 * SECOND, None),
        ];
        let placed = |sources: &[_]| {
            let timeline = crate::harmonize::harmonize(
                &(0..).map(SourceId).zip(sources.to_vec()).collect(),
                &Declarations::default(),
            );
            timeline
                .sources
                .values()
                .map(|placed| (placed.start(), placed.alignment.uncertainty))
                .collect::<Vec<_>>()
        };
        assert_eq!(
            placed(&all),
            [(0, Some(1)), (SECOND, Some(301)), (2 * SECOND, Some(301))]
        );
        assert_eq!(placed(&all[1..]), [(0, Some(1)), (SECOND, Some(1))]);
    }
}
