//! Notices sources that lie so far apart that one view would show each as a sliver.
//!
//! Sources that lie near one another form a cluster. GPU work sets a cluster's span, so that a
//! monitor which ran all day does not hide a trace of a few seconds.
//!
//! ```text
//! traces       ##  ###                                        ####
//! monitor    ------------
//! clusters     [-----]                                        [--]
//! ```

use super::timeline::{Cluster, PlacedSources};
use super::warning::HarmonizeWarning;
use crate::model::{SECOND, Source, Span, Track};

/// A gap parts two spans if it is more than this many times as long as both together.
const GAP_RATIO: i64 = 10;

/// In the order of time.
pub fn find_clusters(sources: &PlacedSources) -> Vec<Cluster> {
    let mut clusters = Vec::new();
    let mut without_work = Vec::new();
    for (&id, placed) in sources {
        match bounds_of_gpu_work(&placed.source) {
            Some(work) => clusters.push(Cluster {
                span: placed.on_timeline(work),
                has_work: true,
                sources: vec![id],
            }),
            None => without_work.push(Cluster {
                span: placed.bounds(),
                has_work: false,
                sources: vec![id],
            }),
        }
    }

    for log in without_work {
        let nearby_work = clusters
            .iter_mut()
            .find(|cluster| cluster.has_work && is_near(cluster.span, log.span));
        match nearby_work {
            Some(cluster) => cluster.sources.extend(log.sources),
            None => clusters.push(log),
        }
    }

    clusters.sort_by_key(|cluster| cluster.span.start);
    while let Some(position) = first_near_pair(&clusters) {
        let later = clusters.remove(position + 1);
        absorb(&mut clusters[position], later);
    }
    clusters
}

/// Warns on the first source of each cluster that follows a gap.
pub fn warn_of_gaps(clusters: &[Cluster], sources: &mut PlacedSources) {
    for [earlier, later] in clusters.array_windows() {
        let earlier_source = sources[&earlier.sources[0]].source.clone();

        if let Some(placed) = sources.get_mut(&later.sources[0]) {
            placed.placement_warnings.warn(HarmonizeWarning::FarApart {
                gap: later.span.start - earlier.span.end,
                earlier: &earlier_source,
            });
        }
    }
}

/// The bounds of a source's kernels, or else of whatever it has on a GPU, such as copies.
fn bounds_of_gpu_work(source: &Source) -> Option<Span> {
    source.work_bounds().or_else(|| {
        let on_gpu = source.tracks.iter().filter(|track| track.key.gpu.is_some());
        Span::hull_of(on_gpu.filter_map(Track::bounds))
    })
}

/// The position of the first cluster that is near the next one.
fn first_near_pair(clusters: &[Cluster]) -> Option<usize> {
    clusters
        .array_windows()
        .position(|[earlier, later]| is_near(earlier.span, later.span))
}

fn absorb(cluster: &mut Cluster, later: Cluster) {
    cluster.span = match (cluster.has_work, later.has_work) {
        (true, false) => cluster.span,
        (false, true) => later.span,
        _ => cluster.span.hull(later.span),
    };
    cluster.has_work |= later.has_work;
    cluster.sources.extend(later.sources);
}

fn is_near(a: Span, b: Span) -> bool {
    let gap = a.start.max(b.start) - a.end.min(b.end);
    let data = a.duration().saturating_add(b.duration());
    gap <= data.saturating_mul(GAP_RATIO).max(SECOND)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_parts_spans_only_if_it_dwarfs_them() {
        let second_from = |start| Span::new(start * SECOND, (start + 1) * SECOND);

        assert!(is_near(second_from(0), second_from(21)));
        assert!(!is_near(second_from(0), second_from(22)));
    }

    #[test]
    fn a_gap_of_a_second_parts_nothing() {
        assert!(is_near(Span::new(0, 1), Span::new(SECOND, SECOND + 1)));
    }
}
