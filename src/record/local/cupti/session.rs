//! One traced process, from its agent's hello to its disconnection.
//!
//! Besides passing records to the decoder, a session keeps track of the time up to which they are
//! complete. CUPTI holds records back, so a process that is killed loses its last ones, and the
//! recording must say for which time that may be so.

use super::batch::RecordBatch;
use super::decoder::RecordDecoder;
use crate::model::{Ns, SECOND, SourceProcessId, Span};
use crate::record::labels::ProcessLabel;
use crate::record::local::agent::wire::{self, AgentProgress, ReceivedMessage};
use crate::record::local::chunk_builder::ChunkBuilder;
use crate::record::local::identity::ProcessIdentity;
use crate::record::local::processes::{ProcessTable, TrackedProcess};
use crate::record::warnings::RecordWarning;

/// Buffers come in any order, so events can come before the record that describes their device.
const LONGEST_WAIT_FOR_DEVICE: Ns = 2 * SECOND;
const MOST_WAITING_BATCHES: usize = 64;
/// A process that outlasts the recording always lacks a little at its end, which is not warned of.
const LONGEST_USUAL_LAG: Ns = SECOND;

#[derive(Clone, Copy, PartialEq)]
pub enum SessionEnd {
    ProcessGone,
    RecordingEnded,
}

pub struct AgentSession {
    pid: u32,
    /// Absent until the agent has said hello.
    traced: Option<TracedProcess>,
}

impl AgentSession {
    pub fn new(pid: u32) -> Self {
        Self { pid, traced: None }
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    pub fn receive(
        &mut self,
        builder: &mut ChunkBuilder,
        processes: &mut ProcessTable,
        message: ReceivedMessage,
    ) {
        let now = builder.clock.now();

        if let Some(traced) = &mut self.traced {
            traced.receive(builder, processes, message, now);
        } else if let Some(identity) = parse_hello(self.pid, &message) {
            let id = processes.see_traced(identity, now);
            self.traced = Some(TracedProcess {
                id,
                decoder: RecordDecoder::new(id, self.pid, builder.clock),
                waiting: Vec::new(),
                complete_until: now,
                has_sent_all: false,
                is_taken_over: false,
            });
        }
    }

    /// Brings the process up to date, before a chunk is cut.
    pub fn prepare_chunk(&mut self, builder: &mut ChunkBuilder, processes: &mut ProcessTable) {
        let Some(traced) = &mut self.traced else {
            return;
        };

        traced.decode_ready_batches(builder);
        if let Some(process) = processes.get_mut(traced.id) {
            process.seen.incomplete = traced.incomplete_span(builder.clock.now());
        }
    }

    pub fn end(self, builder: &mut ChunkBuilder, processes: &mut ProcessTable, end: SessionEnd) {
        let Some(mut traced) = self.traced else {
            builder.warn(RecordWarning::AgentNeverGreeted { pid: self.pid });
            return;
        };

        traced.decode_all_batches(builder);
        let incomplete = traced.incomplete_span(builder.clock.now());
        traced.decoder.close_ranges(builder);

        let Some(process) = processes.get_mut(traced.id) else {
            return;
        };
        process.seen.incomplete = incomplete;
        process.see_at(builder.clock.now());
        if end == SessionEnd::ProcessGone {
            process.see_gone();
        }

        if let Some(span) = incomplete
            && !traced.is_taken_over
        {
            warn_of_missing_kernels(builder, process.label(), span.duration(), end);
        }
    }
}

fn parse_hello(pid: u32, message: &ReceivedMessage) -> Option<ProcessIdentity> {
    if message.tag != wire::HELLO {
        return None;
    }

    let entries: Vec<&[u8]> = wire::entries(&message.payload)
        .map(|entry| entry.bytes)
        .collect();
    let [stat, command_line, environment] = entries[..] else {
        return None;
    };
    Some(ProcessIdentity::parse(
        pid,
        stat,
        command_line,
        Some(environment),
    ))
}

fn warn_of_missing_kernels(
    builder: &mut ChunkBuilder,
    process: ProcessLabel,
    missing: Ns,
    end: SessionEnd,
) {
    if end == SessionEnd::ProcessGone {
        builder.warn(RecordWarning::EndedWithoutFlush { process, missing });
    } else if missing > LONGEST_USUAL_LAG {
        builder.warn(RecordWarning::StillRunningAtEnd { process, missing });
    }
}

/// A session's state from the hello on.
struct TracedProcess {
    id: SourceProcessId,
    decoder: RecordDecoder,
    /// The batches that wait for the description of a device.
    waiting: Vec<WaitingBatch>,
    /// All that was launched before this time has been decoded or counted as dropped.
    complete_until: Ns,
    has_sent_all: bool,
    /// Whether another profiler holds CUPTI, which has been warned of.
    is_taken_over: bool,
}

struct WaitingBatch {
    arrived_at: Ns,
    batch: RecordBatch,
}

impl TracedProcess {
    fn receive(
        &mut self,
        builder: &mut ChunkBuilder,
        processes: &mut ProcessTable,
        message: ReceivedMessage,
        now: Ns,
    ) {
        let Some(process) = processes.get_mut(self.id) else {
            return;
        };
        process.see_at(now);

        match message.tag {
            wire::BATCH => {
                self.receive_batch(builder, processes, RecordBatch(message.payload), now);
            }
            wire::PROGRESS => {
                if let Some(progress) = AgentProgress::parse(&message.payload) {
                    self.receive_progress(builder, process, &progress, now);
                }
            }
            wire::REFUSAL => {
                process.seen.is_traced = false;
                self.has_sent_all = true;
                builder.warn(RecordWarning::AgentRefused {
                    process: process.label(),
                    reason: String::from_utf8_lossy(&message.payload).into_owned(),
                });
            }
            wire::RANGES => self.decoder.decode_ranges(builder, &message.payload),
            wire::RANGES_DROPPED => {
                if let Ok(count) = message.payload.try_into() {
                    let warning = RecordWarning::RangesDropped(process.label());
                    builder.warn_many(warning, u64::from_ne_bytes(count));
                }
            }
            wire::TAKEN_OVER => {
                self.is_taken_over = true;
                builder.warn(RecordWarning::CuptiTakenOver(process.label()));
            }
            wire::GOODBYE => self.has_sent_all = true,
            _ => {}
        }
    }

    fn receive_batch(
        &mut self,
        builder: &mut ChunkBuilder,
        processes: &mut ProcessTable,
        batch: RecordBatch,
        now: Ns,
    ) {
        self.decoder.devices.learn_from(&batch, builder, processes);
        self.waiting.push(WaitingBatch {
            arrived_at: now,
            batch,
        });

        if self.waiting.len() > MOST_WAITING_BATCHES {
            self.decode_all_batches(builder);
        } else {
            self.decode_ready_batches(builder);
        }
    }

    fn receive_progress(
        &mut self,
        builder: &mut ChunkBuilder,
        process: &mut TrackedProcess,
        progress: &AgentProgress,
        now: Ns,
    ) {
        process.seen.is_traced = true;
        self.is_taken_over = false;

        let has_clock_stepped = self.decoder.clock.compare(progress);
        if has_clock_stepped {
            builder.warn(RecordWarning::ClockWasSet);
        }

        if progress.dropped > 0 {
            builder.note_dropped(self.id, Span::new(self.complete_until, now));
            let warning = RecordWarning::RecordsDropped(process.label());
            builder.warn_many(warning, progress.dropped as u64);
        }

        // What the agent has sent is not complete here while some of it waits to be decoded.
        if self.waiting.is_empty() {
            let sent_until = builder.clock.time_of(progress.complete_until);
            self.complete_until = self.complete_until.max(sent_until).min(now);
        }
    }

    /// Decodes the batches whose devices are known, and those that have waited long enough.
    fn decode_ready_batches(&mut self, builder: &mut ChunkBuilder) {
        let now = builder.clock.now();

        self.waiting.retain(|waiting| {
            let is_overdue = now - waiting.arrived_at > LONGEST_WAIT_FOR_DEVICE;
            let is_ready = is_overdue || self.decoder.devices.knows_all_in(&waiting.batch);
            if is_ready {
                self.decoder.decode(builder, &waiting.batch);
            }
            !is_ready
        });
    }

    fn decode_all_batches(&mut self, builder: &mut ChunkBuilder) {
        for waiting in self.waiting.drain(..) {
            self.decoder.decode(builder, &waiting.batch);
        }
    }

    /// The time from which kernels may be missing.
    fn incomplete_span(&self, now: Ns) -> Option<Span> {
        if self.has_sent_all {
            None
        } else {
            Some(Span::new(self.complete_until, now))
        }
    }
}
