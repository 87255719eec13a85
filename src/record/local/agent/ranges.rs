//! What NVTX's calls mean: each range gets an id, and each thread has a stack of those it pushed.
//!
//! Names go straight to the log, so an open range costs only its place on the stack.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::c_int;

use super::range_log;
use super::system;
use super::wire::{NO_RANGE, RangeEvent, RangeEventKind, RangeId, RangeName};

/// The handle of an NVTX domain. A pop ends the last push of its own domain.
pub type Domain = usize;
pub const DEFAULT_DOMAIN: Domain = 0;

/// A program that pushes and never pops must not grow.
const DEEPEST_STACK: usize = 2_048;
/// NVTX's answers in place of a depth.
const NOTHING_TO_POP: c_int = -1;
const NOT_TRACKED: c_int = -2;

thread_local! {
    static THREAD: RefCell<ThreadRanges> = const {
        RefCell::new(ThreadRanges {
            thread_id: None,
            pushed: VecDeque::new(),
        })
    };
}

struct ThreadRanges {
    thread_id: Option<u32>,
    pushed: VecDeque<PushedRange>,
}

struct PushedRange {
    domain: Domain,
    id: RangeId,
}

impl ThreadRanges {
    /// Gives the id that the log chose.
    fn log(&mut self, kind: RangeEventKind, id: RangeId, name: RangeName) -> RangeId {
        range_log::add(RangeEvent {
            kind,
            id,
            time: system::now(),
            thread: *self.thread_id.get_or_insert_with(system::thread_id),
            name,
        })
    }

    fn depth_in(&self, domain: Domain) -> c_int {
        let in_domain = self.pushed.iter().filter(|range| range.domain == domain);
        in_domain.count() as c_int
    }
}

/// Gives nothing in a thread that is ending, or in a signal handler that interrupted the agent.
fn on_this_thread<T>(work: impl FnOnce(&mut ThreadRanges) -> T) -> Option<T> {
    let outcome = THREAD.try_with(|cell| {
        let mut thread = cell.try_borrow_mut().ok()?;
        Some(work(&mut thread))
    });
    outcome.ok()?
}

fn log(kind: RangeEventKind, id: RangeId, name: RangeName) -> RangeId {
    on_this_thread(|thread| thread.log(kind, id, name)).unwrap_or(NO_RANGE)
}

pub fn mark(name: RangeName) {
    log(RangeEventKind::Mark, NO_RANGE, name);
}

pub fn start(name: RangeName) -> RangeId {
    log(RangeEventKind::Start, NO_RANGE, name)
}

/// Any thread may end a range that was started, not pushed.
pub fn end(id: RangeId) {
    log(RangeEventKind::End, id, RangeName::NONE);
}

/// Gives the number by which later events can call this name.
pub fn send_name(text: &[u8]) -> u64 {
    log(RangeEventKind::Name, NO_RANGE, RangeName::Text(text.into()))
}

/// Gives the depth of the new range, from 0.
pub fn push(domain: Domain, name: RangeName) -> c_int {
    let depth = on_this_thread(|thread| {
        if thread.pushed.len() == DEEPEST_STACK {
            thread.pushed.pop_front();
        }

        let depth = thread.depth_in(domain);
        let id = thread.log(RangeEventKind::Start, NO_RANGE, name);
        thread.pushed.push_back(PushedRange { domain, id });
        depth
    });
    depth.unwrap_or(NOT_TRACKED)
}

/// Gives the depth of the range that it ends.
pub fn pop(domain: Domain) -> c_int {
    let depth = on_this_thread(|thread| {
        let pushed = &mut thread.pushed;
        let position = pushed.iter().rposition(|range| range.domain == domain);
        let Some(range) = position.and_then(|position| pushed.remove(position)) else {
            return NOTHING_TO_POP;
        };

        thread.log(RangeEventKind::End, range.id, RangeName::NONE);
        thread.depth_in(domain)
    });
    depth.unwrap_or(NOT_TRACKED)
}

/// The one thread of a forked child has another id than the thread that it was copied from.
pub fn forget_thread_id() {
    on_this_thread(|thread| thread.thread_id = None);
}
