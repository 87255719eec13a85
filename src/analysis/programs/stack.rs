//! The ranges that were open when a thread launched something, from the outermost inwards.
//!
//! The ranges of a row never overlap, so each row has at most one frame of a stack.

use std::cmp::Reverse;

use super::program::{Program, ThreadId};
use crate::analysis::meanings::Roles;
use crate::harmonize::Timeline;
use crate::model::{EventRef, EventTypeId, Ns, RangeKind, Row, Span, TrackRef, search_from};

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub event: EventRef,
    pub type_id: EventTypeId,
    pub span: Span,
    pub kind: RangeKind,
    /// Whether it is the main thread's, and the launch a helper thread's.
    pub is_of_main_thread: bool,
}

/// Searches on from where it last stopped, so it is quickest for times that come in order.
pub struct StackFinder<'a> {
    program: &'a Program,
    roles: &'a Roles,
    offset: Ns,
    rows: Vec<RowCursor<'a>>,
    frames: Vec<Frame>,
}

struct RowCursor<'a> {
    row: &'a Row,
    track: TrackRef,
    row_number: u32,
    kind: RangeKind,
    thread: ThreadId,
    is_of_main_thread: bool,
    /// How many ranges had begun at the last time that was asked for.
    begun_count: usize,
}

impl<'a> StackFinder<'a> {
    pub fn new(
        timeline: &'a Timeline,
        roles: &'a Roles,
        program: &'a Program,
        launching: ThreadId,
    ) -> Self {
        let mut threads = vec![launching];
        if program.threads[launching].is_helper {
            threads.extend(program.main_thread);
        }

        let mut rows = Vec::new();
        for thread in threads {
            for ranges in &program.threads[thread].range_tracks {
                for (row, row_number) in timeline.track(ranges.track).rows().iter().zip(0..) {
                    rows.push(RowCursor {
                        row,
                        track: ranges.track,
                        row_number,
                        kind: ranges.kind,
                        thread,
                        is_of_main_thread: thread != launching,
                        begun_count: 0,
                    });
                }
            }
        }

        Self {
            program,
            roles,
            offset: timeline.offset(program.source),
            rows,
            frames: Vec::new(),
        }
    }

    pub fn at(&mut self, time: Ns) -> &[Frame] {
        self.frames.clear();

        for cursor in &mut self.rows {
            let Some(frame) = cursor.frame_at(time, self.offset) else {
                continue;
            };

            let role = self.roles[frame.type_id];
            if !frame.is_of_main_thread
                || self
                    .program
                    .includes_helpers(cursor.thread, frame.kind, role)
            {
                self.frames.push(frame);
            }
        }

        // Where times are too coarse to tell, Python calls the operator, and not the other way.
        self.frames.sort_by_key(|frame| {
            let is_called = frame.kind != RangeKind::Python;
            let order = (frame.span.start, Reverse(frame.span.end), is_called);
            (!frame.is_of_main_thread, order)
        });
        &self.frames
    }
}

impl RowCursor<'_> {
    #[inline]
    fn frame_at(&mut self, time: Ns, offset: Ns) -> Option<Frame> {
        let spans = self.row.spans();
        let has_begun = |position| spans.start(position) + offset <= time;
        self.begun_count = search_from(self.begun_count, spans.len(), has_begun);

        let position = self.begun_count.checked_sub(1)?;
        let span = spans.get(position).shifted(offset);
        if !span.contains(time) {
            return None;
        }

        Some(Frame {
            event: EventRef {
                track: self.track,
                row: self.row_number,
                index: position as u32,
            },
            type_id: self.row.type_id(position),
            span,
            kind: self.kind,
            is_of_main_thread: self.is_of_main_thread,
        })
    }
}
