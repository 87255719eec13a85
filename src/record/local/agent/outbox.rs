//! The queue of messages on their way to the recorder, and the thread that sends them.
//!
//! The traced program must not slow down when the recorder does. So posting never waits, and what
//! does not fit is refused.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::guard::lock;
use super::system::{self, RecorderSocket};
use super::wire::OutgoingMessage;

const CAPACITY_BYTES: usize = 128 << 20;
/// Kept back from batches, for the messages that count what was dropped.
const RESERVE_BYTES: usize = 1 << 20;
/// At exit, the agent waits while the recorder makes progress, but never longer than these.
const LONGEST_STALL: Duration = Duration::from_secs(2);
const LONGEST_DRAIN: Duration = Duration::from_secs(5);

#[derive(Default)]
struct OutboxQueue {
    messages: VecDeque<Vec<u8>>,
    /// The memory of all messages, including the one that is being sent.
    bytes: usize,
    sent_count: u64,
    /// Whether the recorder has gone.
    is_cut_off: bool,
}

pub struct Outbox {
    pub socket: RecorderSocket,
    queue: Mutex<OutboxQueue>,
    changed: Condvar,
}

impl Outbox {
    /// Starts the sending thread. Gives nothing if the recorder cannot be reached at once.
    ///
    /// It must not wait for that thread. Where a library starts CUDA as it is loaded, no new thread
    /// runs until the loading has ended.
    pub fn connect(path: &Path) -> Option<Arc<Self>> {
        let socket = RecorderSocket::connect(path)?;
        let outbox = Arc::new(Self {
            socket,
            queue: Mutex::default(),
            changed: Condvar::new(),
        });

        let threads_outbox = outbox.clone();
        let spawned = system::spawn(move || {
            threads_outbox.deliver();
            socket.close();
        });
        if spawned.is_err() {
            socket.close();
            return None;
        }
        Some(outbox)
    }

    /// Sends messages until the recorder has gone.
    fn deliver(&self) {
        let mut queue = lock(&self.queue);
        while !queue.is_cut_off {
            let Some(message) = queue.messages.pop_front() else {
                queue = self
                    .changed
                    .wait(queue)
                    .unwrap_or_else(PoisonError::into_inner);
                continue;
            };

            // Sending can block, so the lock is let go meanwhile.
            drop(queue);
            let is_sent = self.socket.send_all(&message);
            queue = lock(&self.queue);

            queue.bytes -= message.capacity();
            queue.sent_count += 1;
            if !is_sent {
                *queue = OutboxQueue {
                    is_cut_off: true,
                    ..OutboxQueue::default()
                };
            }
            self.changed.notify_all();
        }
    }

    /// Returns whether the message was taken.
    pub fn post(&self, message: OutgoingMessage) -> bool {
        self.post_within(CAPACITY_BYTES, message)
    }

    /// Like `post`, but leaves the reserve free.
    pub fn post_batch(&self, message: OutgoingMessage) -> bool {
        self.post_within(CAPACITY_BYTES - RESERVE_BYTES, message)
    }

    fn post_within(&self, limit: usize, message: OutgoingMessage) -> bool {
        let message = message.into_bytes();
        let mut queue = lock(&self.queue);

        let fits = !queue.is_cut_off && queue.bytes + message.capacity() <= limit;
        if fits {
            queue.bytes += message.capacity();
            queue.messages.push_back(message);
            self.changed.notify_all();
        }
        fits
    }

    pub fn is_cut_off(&self) -> bool {
        lock(&self.queue).is_cut_off
    }

    /// Waits for all to be sent, as the program exits.
    pub fn drain(&self) {
        let began = Instant::now();
        let mut queue = lock(&self.queue);

        while queue.bytes > 0 && began.elapsed() < LONGEST_DRAIN {
            let sent_count = queue.sent_count;
            let is_stalled =
                |queue: &mut OutboxQueue| queue.bytes > 0 && queue.sent_count == sent_count;

            let outcome = self
                .changed
                .wait_timeout_while(queue, LONGEST_STALL, is_stalled);
            match outcome {
                Ok((guard, wait)) if !wait.timed_out() => queue = guard,
                _ => return,
            }
        }
    }
}
