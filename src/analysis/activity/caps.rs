//! The caps of one GPU's MPS clients, stacked in their order of arrival.
//!
//! Caps are ceilings, so the stack may pass 100 %. When a client leaves, those above it drop down,
//! and each of them goes on in another block.
//!
//! ```text
//!  80 %        BBBBBBB
//!  40 %    AAAAAAAAAAABBBBBB
//! ```

use crate::harmonize::{Gpu, ProcessId};
use crate::model::{Ns, Span};

#[derive(Debug, Default)]
pub struct CapStack {
    pub blocks: Vec<CapBlock>,
    /// The largest total at any time, in percent.
    pub peak: f64,
}

/// A span in which one client's cap sits at one height.
#[derive(Debug, PartialEq)]
pub struct CapBlock {
    pub span: Span,
    pub process: ProcessId,
    /// The total of the caps below it.
    pub base: f64,
    pub percent: f64,
}

impl CapBlock {
    /// The total of its own cap and those below it.
    pub fn top(&self) -> f64 {
        self.base + self.percent
    }
}

/// A capped client arrives or leaves.
struct CapChange {
    time: Ns,
    process: ProcessId,
    /// Absent where the client leaves.
    percent: Option<f64>,
}

struct StackedClient {
    process: ProcessId,
    percent: f64,
    /// A position in `CapStack::blocks`.
    latest_block: Option<usize>,
}

impl CapStack {
    pub fn new(gpu: &Gpu) -> Self {
        let changes = cap_changes(gpu);
        let mut stack = Self::default();
        let mut clients = Vec::new();

        for (change, next) in changes.iter().zip(changes.iter().skip(1)) {
            match change.percent {
                Some(percent) => clients.push(StackedClient {
                    process: change.process,
                    percent,
                    latest_block: None,
                }),
                None => clients.retain(|client| client.process != change.process),
            }

            if next.time > change.time {
                stack.add(Span::new(change.time, next.time), &mut clients);
            }
        }
        stack
    }

    /// Stacks the clients that are present throughout `span`.
    fn add(&mut self, span: Span, clients: &mut [StackedClient]) {
        let mut base = 0.0;
        for client in clients {
            if let Some(latest) = client.latest_block
                && self.blocks[latest].base == base
            {
                self.blocks[latest].span.end = span.end;
            } else {
                client.latest_block = Some(self.blocks.len());
                self.blocks.push(CapBlock {
                    span,
                    process: client.process,
                    base,
                    percent: client.percent,
                });
            }
            base += client.percent;
        }
        self.peak = self.peak.max(base);
    }
}

/// The arrivals and exits of the capped clients, in the order of time.
fn cap_changes(gpu: &Gpu) -> Vec<CapChange> {
    let mut changes = Vec::new();
    for (id, process) in gpu.processes.iter_enumerated() {
        let Some(client) = process.membership.client() else {
            continue;
        };

        // A client that may have left is not stacked, or jobs in a row would look oversubscribed.
        let connected = client.connection.sure;
        if let Some(cap) = client.cap
            && connected.duration() > 0
        {
            changes.push(CapChange {
                time: connected.start,
                process: id,
                percent: Some(cap.percent),
            });
            changes.push(CapChange {
                time: connected.end,
                process: id,
                percent: None,
            });
        }
    }

    changes.sort_by_key(|change| (change.time, change.process));
    changes
}
