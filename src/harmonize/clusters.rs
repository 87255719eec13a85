//! Notices sources that lie so far apart that one view would show each as a sliver.

use super::timeline::PlacedSources;
use crate::model::{SECOND, SourceId, Span, Track, WarningKind};
use crate::text::duration;

/// Gaps this many times as long as the data on either side split it.
const GAP_RATIO: i64 = 10;

#[derive(Clone, Debug)]
pub struct Cluster {
    /// Of its GPU work, if it has any.
    pub span: Span,
    pub has_work: bool,
    pub sources: Vec<SourceId>,
}

pub(super) fn find(sources: &mut PlacedSources) -> Vec<Cluster> {
    let (mut clusters, mut others) = (Vec::new(), Vec::new());
    for (&id, placed) in sources.iter() {
        let transfers = || {
            Span::hull_of(
                placed
                    .source
                    .tracks
                    .iter()
                    .filter(|track| track.key.gpu.is_some())
                    .filter_map(Track::bounds),
            )
        };
        match placed.source.work_bounds().or_else(transfers) {
            Some(work) => clusters.push(Cluster {
                span: work.shifted(placed.alignment.offset),
                has_work: true,
                sources: vec![id],
            }),
            None => others.push(Cluster {
                span: placed.bounds(),
                has_work: false,
                sources: vec![id],
            }),
        }
    }
    for other in others {
        match clusters
            .iter_mut()
            .find(|cluster| cluster.has_work && is_near(cluster.span, other.span))
        {
            Some(cluster) => cluster.sources.extend(other.sources),
            None => clusters.push(other),
        }
    }
    clusters.sort_by_key(|cluster| cluster.span.start);
    while let Some(left) = clusters
        .windows(2)
        .position(|pair| is_near(pair[0].span, pair[1].span))
    {
        let right = clusters.remove(left + 1);
        let left = &mut clusters[left];
        left.span = match (left.has_work, right.has_work) {
            (true, false) => left.span,
            (false, true) => right.span,
            _ => left.span.hull(right.span),
        };
        left.has_work |= right.has_work;
        left.sources.extend(right.sources);
    }
    for pair in clusters.windows(2) {
        let gap = duration(pair[1].span.start - pair[0].span.end);
        let earlier = sources[&pair[0].sources[0]].source.file_name();
        if let Some(placed) = sources.get_mut(&pair[1].sources[0]) {
            placed.placement_warnings.add(WarningKind::FarApart, || {
                format!("It starts {gap} after {earlier} ends. Move it in Sources or with --offset to see both at once")
            });
        }
    }
    clusters
}

fn is_near(a: Span, b: Span) -> bool {
    let gap = a.start.max(b.start) - a.end.min(b.end);
    gap <= a
        .duration()
        .saturating_add(b.duration())
        .saturating_mul(GAP_RATIO)
        .max(SECOND)
}
