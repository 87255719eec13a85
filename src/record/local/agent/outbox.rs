//! Messages on their way to the recorder. Posting never waits: what does not fit is refused.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::system::{self, Socket};
use super::wire::OutgoingMessage;

const CAPACITY_BYTES: usize = 128 << 20;
/// Kept back from batches, for the messages that count what was dropped.
const RESERVE_BYTES: usize = 1 << 20;
const LONGEST_CONNECT: Duration = Duration::from_secs(2);
/// At exit, the agent waits while the recorder makes progress, but never longer than these.
const LONGEST_STALL: Duration = Duration::from_secs(2);
const LONGEST_DRAIN: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Queue {
    messages: VecDeque<Vec<u8>>,
    /// With the one being sent.
    bytes: usize,
    sent_count: u64,
    is_cut_off: bool,
}

pub struct Outbox {
    pub socket: Socket,
    queue: Mutex<Queue>,
    changed: Condvar,
}

/// A panic elsewhere must not spread.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Outbox {
    pub fn connect(path: PathBuf) -> Option<Arc<Self>> {
        let (sender, connected) = mpsc::channel();
        // Even connecting can block, if the recorder is stopped.
        system::spawn(move || {
            let Some(socket) = Socket::connect(&path) else {
                return;
            };
            let outbox = Arc::new(Self {
                socket,
                queue: Mutex::default(),
                changed: Condvar::new(),
            });
            if sender.send(outbox.clone()).is_ok() {
                outbox.deliver();
            }
            socket.close();
        })
        .ok()?;
        connected.recv_timeout(LONGEST_CONNECT).ok()
    }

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
            drop(queue);
            let is_sent = self.socket.send_all(&message);
            queue = lock(&self.queue);
            (queue.bytes, queue.sent_count) =
                (queue.bytes - message.capacity(), queue.sent_count + 1);
            if !is_sent {
                *queue = Queue {
                    is_cut_off: true,
                    ..Queue::default()
                };
            }
            self.changed.notify_all();
        }
    }

    pub fn post(&self, message: OutgoingMessage) -> bool {
        self.post_within(CAPACITY_BYTES, message)
    }

    pub fn post_batch(&self, message: OutgoingMessage) -> bool {
        self.post_within(CAPACITY_BYTES - RESERVE_BYTES, message)
    }

    fn post_within(&self, limit: usize, message: OutgoingMessage) -> bool {
        let (message, mut queue) = (message.into_bytes(), lock(&self.queue));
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

    pub fn drain(&self) {
        let (began, mut queue) = (Instant::now(), lock(&self.queue));
        while queue.bytes > 0 && began.elapsed() < LONGEST_DRAIN {
            let sent_count = queue.sent_count;
            let is_stalled = |queue: &mut Queue| queue.bytes > 0 && queue.sent_count == sent_count;
            match self
                .changed
                .wait_timeout_while(queue, LONGEST_STALL, is_stalled)
            {
                Ok((guard, wait)) if !wait.timed_out() => queue = guard,
                _ => return,
            }
        }
    }
}
