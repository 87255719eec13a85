//! For one event: the ranges that launched it, or the work that it launched.

use crate::analysis::indexes::Analysis;
use crate::analysis::programs::{Frame, StackFinder, WorkTotals};
use crate::model::{EventRef, Span, TrackKind};

/// The ranges that were open when a call began, from the outermost inwards.
pub fn stack_of_call(analysis: &Analysis, call: EventRef) -> Vec<Frame> {
    let timeline = &analysis.timeline;
    let Some(id) = analysis.program_of(call.track) else {
        return Vec::new();
    };
    let program = &analysis.programs[id];
    let Some(thread) = program.thread_of(timeline, call.track) else {
        return Vec::new();
    };

    let roles = analysis.meanings.roles(program.source);
    let mut stacks = StackFinder::new(timeline, roles, program, thread);
    stacks.at(timeline.event(call).span.start).to_vec()
}

/// What one range launched.
#[derive(Debug, Default)]
pub struct LaunchedByRange {
    /// In the order of their starts.
    pub events: Vec<EventRef>,
    pub totals: WorkTotals,
    /// The part of `totals` that helper threads launched.
    pub by_helpers: WorkTotals,
    /// From the first start of that work to its last end.
    pub span: Option<Span>,
}

/// Whether the event is a range on a thread, in a trace that has launch calls.
pub fn may_launch(analysis: &Analysis, event: EventRef) -> bool {
    let timeline = &analysis.timeline;
    let Some(id) = analysis.program_of(event.track) else {
        return false;
    };

    let program = &analysis.programs[id];
    let is_range = matches!(
        timeline.track(event.track).key.kind,
        TrackKind::Ranges { .. }
    );
    is_range && program.has_calls() && program.thread_of(timeline, event.track).is_some()
}

/// Gives nothing unless [`may_launch`] holds.
pub fn launched_by_range(analysis: &Analysis, range: EventRef) -> Option<LaunchedByRange> {
    let timeline = &analysis.timeline;
    let event = timeline.event(range);
    let TrackKind::Ranges { kind, .. } = event.track.key.kind else {
        return None;
    };

    let id = analysis.program_of(range.track)?;
    let program = &analysis.programs[id];
    let own_thread = program.thread_of(timeline, range.track)?;
    if !program.has_calls() {
        return None;
    }

    let role = analysis.meanings.roles(program.source)[event.type_id];
    let includes_helpers = program.includes_helpers(own_thread, kind, role);

    let mut found = LaunchedByRange::default();
    let mut launches = Vec::new();
    for (thread, of_thread) in &analysis.launched_work(id, Span::ALL).by_thread {
        if *thread != own_thread {
            if !includes_helpers || !program.threads[*thread].is_helper {
                continue;
            }
            found.by_helpers.add(of_thread.total_in(event.span));
        }
        found.totals.add(of_thread.total_in(event.span));
        launches.extend_from_slice(of_thread.called_in(event.span));
    }

    launches.sort_by_key(|launch| launch.span.start);
    found.span = Span::hull_of(launches.iter().map(|launch| launch.span));
    found.events = launches.iter().map(|launch| launch.work).collect();
    Some(found)
}
