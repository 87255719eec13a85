//! Notices what is doubtful about a source's place on the timeline.

use super::zones::declared_zone;
use crate::harmonize::timeline::{Alignment, AlignmentMethod, Sources};
use crate::harmonize::warning::HarmonizeWarning;
use crate::model::{Declarations, Evidence, Ns, Source, SourceId, Warnings};

/// `original` is an earlier source that it looks like a copy of.
pub fn placement_warnings(
    id: SourceId,
    original: Option<&Source>,
    alignment: &Alignment,
    sources: &Sources,
    declarations: &Declarations,
) -> Warnings {
    let mut warnings = Warnings::default();

    if let Some(original) = original {
        warnings.warn(HarmonizeWarning::LooksLikeCopy { original });
    }

    if let Some(doubt) = doubt_about_method(id, alignment, sources, declarations) {
        warnings.warn(doubt);
    }
    warnings
}

fn doubt_about_method<'a>(
    id: SourceId,
    alignment: &'a Alignment,
    sources: &Sources,
    declarations: &Declarations,
) -> Option<HarmonizeWarning<'a>> {
    match &alignment.method {
        AlignmentMethod::Zoned {
            ahead_of_utc,
            evidence,
            candidates,
        } => match evidence {
            Evidence::None => Some(HarmonizeWarning::UtcAssumed {
                fitting_zones: candidates,
            }),
            Evidence::Inferred => conflict_with_host_zone(*ahead_of_utc, sources),
            Evidence::Declared | Evidence::Recorded => {
                let at_end = declared_zone(id, declarations)?.offset_at(sources[&id].bounds.end);
                if at_end == *ahead_of_utc {
                    return None;
                }
                Some(HarmonizeWarning::ClocksChanged)
            }
        },
        AlignmentMethod::Start if sources.len() > 1 && alignment.shift == 0 => {
            Some(HarmonizeWarning::NoAnchor)
        }
        AlignmentMethod::Start | AlignmentMethod::WallClock => None,
    }
}

/// An inferred zone is suspect if the sources record zones, and it is none of them.
fn conflict_with_host_zone(
    fitting_zone: Ns,
    sources: &Sources,
) -> Option<HarmonizeWarning<'static>> {
    let host_zones: Vec<Ns> = sources
        .values()
        .filter_map(|source| source.metadata.utc_offset)
        .collect();

    // Containers keep UTC whatever their host does.
    if fitting_zone == 0 || host_zones.contains(&fitting_zone) {
        return None;
    }

    Some(HarmonizeWarning::ZoneDiffersFromHost {
        fitting_zone,
        host_zone: *host_zones.first()?,
    })
}
