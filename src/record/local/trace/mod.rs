//! One traced process: its agent's messages, turned into events.

mod clock;
mod pairs;
mod records;

use super::agent::wire::{self, Progress};
use super::identity::Identity;
use super::ledger::Ledger;
use super::roster::Roster;
use crate::model::{Ns, SECOND, Span, WarningKind};
use crate::text::duration;
use records::Decoder;

/// Buffers come in any order, so events can come before the record of their device.
const LONGEST_WAIT_FOR_DEVICE: Ns = 2 * SECOND;
const MOST_WAITING_BATCHES: usize = 64;

pub struct Trace {
    pid: u32,
    /// From the agent's greeting on.
    decoder: Option<Decoder>,
    /// With the time at which each came.
    waiting: Vec<(Ns, Vec<u8>)>,
    complete_until: Ns,
    is_finished: bool,
}

impl Trace {
    pub fn new(pid: u32) -> Self {
        Self {
            pid,
            decoder: None,
            waiting: Vec::new(),
            complete_until: 0,
            is_finished: false,
        }
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    pub fn take(&mut self, ledger: &mut Ledger, roster: &mut Roster, tag: u8, payload: Vec<u8>) {
        let now = ledger.epoch.elapsed();
        let Some(decoder) = &mut self.decoder else {
            if let (wire::HELLO, [(_, stat), (_, command), (_, environment)]) =
                (tag, &wire::entries(&payload).collect::<Vec<_>>()[..])
            {
                let process = roster.admit_traced(
                    Identity::parse(self.pid, stat, command, Some(environment)),
                    now,
                );
                (self.decoder, self.complete_until) =
                    (Some(Decoder::new(process, self.pid, ledger.epoch)), now);
            }
            return;
        };
        let Some(member) = roster.member(decoder.process) else {
            return;
        };
        member.see_at(now);
        match tag {
            wire::BATCH => {
                decoder.learn_devices(ledger, roster, &payload);
                self.waiting.push((now, payload));
                self.decode_waiting(ledger, self.waiting.len() > MOST_WAITING_BATCHES);
            }
            wire::PROGRESS if let Some(progress) = Progress::parse(&payload) => {
                member.seen.is_traced = true;
                decoder.clock.compare(ledger, &progress);
                if progress.dropped > 0 {
                    ledger.note_dropped(decoder.process, Span::new(self.complete_until, now));
                }
                if self.waiting.is_empty() {
                    self.complete_until = self
                        .complete_until
                        .max(progress.complete_until - ledger.epoch.boot)
                        .min(now);
                }
                ledger.warn(WarningKind::Dropped, progress.dropped as u64, || {
                    format!("Records of {} were dropped, as they came faster than they could be taken. --no-calls halves their number", member.title())
                });
            }
            wire::REFUSAL => {
                (member.seen.is_traced, self.is_finished) = (false, true);
                let reason = String::from_utf8_lossy(&payload);
                ledger.warn(WarningKind::NotTraced, 1, || {
                    format!("{} runs on without kernel lanes: {reason}", member.title())
                });
            }
            wire::GOODBYE => self.is_finished = true,
            _ => {}
        }
    }

    fn decode_waiting(&mut self, ledger: &mut Ledger, gives_up: bool) {
        let (Some(decoder), now) = (&mut self.decoder, ledger.epoch.elapsed()) else {
            return;
        };
        self.waiting.retain(|(since, batch)| {
            let is_due = gives_up
                || now - since > LONGEST_WAIT_FOR_DEVICE
                || decoder.knows_devices_of(batch);
            if is_due {
                decoder.decode(ledger, batch);
            }
            !is_due
        });
    }

    /// Before each chunk.
    pub fn tidy(&mut self, ledger: &mut Ledger, roster: &mut Roster) {
        self.decode_waiting(ledger, false);
        if let Some(member) = self
            .decoder
            .as_ref()
            .and_then(|decoder| roster.member(decoder.process))
        {
            member.seen.incomplete =
                (!self.is_finished).then(|| Span::new(self.complete_until, ledger.epoch.elapsed()));
        }
    }

    /// Because the process has gone, or else because the recording ends.
    pub fn end(mut self, ledger: &mut Ledger, roster: &mut Roster, has_gone: bool) {
        self.decode_waiting(ledger, true);
        self.tidy(ledger, roster);
        let Some(mut decoder) = self.decoder else {
            return;
        };
        decoder.close_ranges(ledger);
        let Some(member) = roster.member(decoder.process) else {
            return;
        };
        member.see_at(ledger.epoch.elapsed());
        if has_gone {
            member.see_gone();
        }
        if let Some(tail) = member
            .seen
            .incomplete
            .filter(|tail| has_gone || tail.duration() > SECOND)
        {
            let how = if has_gone {
                "was killed, left without its exit handlers or lost CUPTI to another profiler"
            } else {
                "was still running"
            };
            ledger.warn(WarningKind::Incomplete, 1, || {
                format!(
                    "{} {how}, so kernels of its last {} may be missing",
                    member.title(),
                    duration(tail.duration())
                )
            });
        }
    }
}
