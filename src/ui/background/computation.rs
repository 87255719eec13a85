//! A value that is computed anew in the background whenever its key changes.
//!
//! One task runs at a time. While the key keeps changing, as in a drag, the keys in between are
//! skipped and the last value stays on show.
//!
//! ```text
//! key      A      B  C  D
//! task     [── A ─────────][── D ──────]
//! latest   none            A            D
//! ```

use super::task::{Background, Task, take_finished};

pub struct Computation<K, V> {
    /// The key of the task that is running, or that ran last.
    requested: Option<K>,
    task: Option<Task<V>>,
    latest: Option<(K, V)>,
}

impl<K, V> Default for Computation<K, V> {
    fn default() -> Self {
        Self {
            requested: None,
            task: None,
            latest: None,
        }
    }
}

impl<K: Clone + PartialEq, V: Send + 'static> Computation<K, V> {
    /// Call this in every frame. It calls `prepare` for the work only if a task has to start.
    ///
    /// After a panic there is no value, and the same key is not tried again.
    pub fn follow<Work: FnOnce() -> V + Send + 'static>(
        &mut self,
        background: &Background,
        activity: &'static str,
        key: K,
        prepare: impl FnOnce(K) -> Work,
    ) {
        if let Some(outcome) = take_finished(&mut self.task) {
            self.latest = self.requested.clone().zip(outcome.ok());
        }

        if self.task.is_none() && self.requested.as_ref() != Some(&key) {
            self.task = Some(background.start(activity, prepare(key.clone())));
            self.requested = Some(key);
        }
    }

    /// The last value that was finished, which may be of an earlier key.
    pub fn value(&self) -> Option<&V> {
        self.latest.as_ref().map(|(_, value)| value)
    }

    /// The last value that was finished, with its key.
    pub fn latest(&self) -> Option<&(K, V)> {
        self.latest.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    /// Whether the work for this key has ended, be it in a panic.
    pub fn is_finished_for(&self, key: &K) -> bool {
        self.task.is_none() && self.requested.as_ref() == Some(key)
    }

    /// Cancels the task and forgets the value.
    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use egui::Context;

    use super::*;

    fn finish(computation: &mut Computation<u32, u32>, key: u32, work: fn(u32) -> u32) {
        let background = Background::new(&Context::default());
        while !computation.is_finished_for(&key) {
            computation.follow(&background, "Testing", key, |key| move || work(key));
            std::thread::yield_now();
        }
    }

    #[test]
    fn a_cancelled_task_holds_up_no_other_and_leaves_no_value() {
        let background = Background::new(&Context::default());
        let mut computation = Computation::default();
        let (release, blocked) = channel();
        computation.follow(&background, "Testing", 1, |_| {
            move || blocked.recv().unwrap()
        });

        computation.clear();
        assert!(!computation.is_running());

        finish(&mut computation, 2, |key| 10 * key);
        release.send(99).unwrap();
        assert_eq!(computation.latest(), Some(&(2, 20)));
    }

    #[test]
    fn after_a_panic_there_is_no_value_until_the_key_changes() {
        let mut computation = Computation::default();
        finish(&mut computation, 1, |key| key);

        finish(&mut computation, 2, |_| panic!("on purpose"));
        assert_eq!(computation.value(), None);

        finish(&mut computation, 3, |key| key);
        assert_eq!(computation.value(), Some(&3));
    }
}
