//! Walks through time over the busy intervals of several processes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use crate::model::{Intervals, Ns, Span};

/// Calls `visit` with each stretch of `window` in which the same processes, at least one, are busy.
pub fn sweep(busy: &[Arc<Intervals>], window: Span, mut visit: impl FnMut(Span, &[usize])) {
    let mut remaining: Vec<_> = busy.iter().map(|set| set.clipped(window).filter(|span| span.duration() > 0)).collect();
    // Each process has one edge waiting: a start, which carries its end, or an end.
    let mut edges: BinaryHeap<Reverse<(Ns, usize, Option<Ns>)>> = BinaryHeap::new();
    let mut next_start =
        |process: usize| remaining[process].next().map(|span| Reverse((span.start, process, Some(span.end))));
    edges.extend((0..busy.len()).filter_map(&mut next_start));
    let (mut active, mut since) = (Vec::new(), 0);
    while let Some(Reverse((time, process, end))) = edges.pop() {
        if !active.is_empty() && time > since {
            visit(Span::new(since, time), &active);
        }
        since = time;
        if let Some(end) = end {
            active.push(process);
            edges.push(Reverse((end, process, None)));
        } else {
            active.retain(|&other| other != process);
            edges.extend(next_start(process));
        }
    }
}
