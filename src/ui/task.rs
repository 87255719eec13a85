//! Work done off the UI thread.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use egui::Context;

/// Runs `work` on a thread of its own, and wakes the window when it is done.
pub fn spawn<V: Send + 'static>(
    ctx: &Context,
    work: impl FnOnce() -> V + Send + 'static,
) -> Receiver<V> {
    let (ctx, (sender, receiver)) = (ctx.clone(), channel());
    std::thread::spawn(move || {
        // Nobody may be waiting any more, which is fine.
        let _ = sender.send(work());
        ctx.request_repaint();
    });
    receiver
}

/// A value that follows a key. One computation runs at a time, so while the key keeps changing, as in a drag, the
/// keys in between are skipped and the last value stays on show.
pub struct Task<K, V> {
    requested: Option<K>,
    running: Option<Receiver<V>>,
    done: Option<(K, V)>,
}

impl<K, V> Default for Task<K, V> {
    fn default() -> Self {
        Self {
            requested: None,
            running: None,
            done: None,
        }
    }
}

impl<K: Clone + PartialEq + Send + 'static, V: Send + 'static> Task<K, V> {
    /// Call every frame. `prepare` runs only if a computation starts.
    pub fn follow<W: FnOnce() -> V + Send + 'static>(
        &mut self,
        ctx: &Context,
        key: K,
        prepare: impl FnOnce(K) -> W,
    ) {
        match self.running.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return,
            Some(result) => {
                (self.running, self.done) = (None, self.requested.clone().zip(result.ok()))
            }
            None => {}
        }
        if self.requested.as_ref() != Some(&key) {
            self.running = Some(spawn(ctx, prepare(key.clone())));
            self.requested = Some(key);
        }
    }

    pub fn latest(&self) -> Option<&(K, V)> {
        self.done.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
