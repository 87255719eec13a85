//! Runs one piece of work in the background, and reports its panic.

use std::sync::mpsc::{Receiver, Sender, channel};

use egui::Context;

use crate::platform::{self, Job, Outcome};

/// Starts tasks, wakes the window when one ends, and collects their panics.
pub struct Background {
    ctx: Context,
    panic_sender: Sender<String>,
    panics: Receiver<String>,
}

/// The work ended without a result. [`Background::take_panics`] has the message.
#[derive(Debug, PartialEq)]
pub struct Panicked;

/// Work that is under way. Dropping it cancels the work.
pub struct Task<V> {
    result: Receiver<Result<V, Panicked>>,
    interrupts: Vec<Box<dyn FnOnce() + Send>>,
}

type Finish<V> = Box<dyn FnOnce(Outcome<V>) + Send>;

impl Background {
    pub fn new(ctx: &Context) -> Self {
        let (panic_sender, panics) = channel();
        Self {
            ctx: ctx.clone(),
            panic_sender,
            panics,
        }
    }

    /// `activity`, such as "Saving", begins the message that the user sees if the work panics.
    pub fn start<V: Send + 'static>(
        &self,
        activity: &'static str,
        work: impl FnOnce() -> V + Send + 'static,
    ) -> Task<V> {
        let (task, finish) = self.pending_task(activity);
        platform::start_work(work, finish);
        task
    }

    /// Starts work that must not run on a web page's own thread.
    pub fn start_job<J: Job>(&self, job: J) -> Task<J::Output> {
        let (task, finish) = self.pending_task(J::ACTIVITY);
        let stop = platform::start_job(job, finish);
        task.on_cancel(stop)
    }

    /// Gives a task, and the function that ends it.
    pub fn pending_task<V: Send + 'static>(&self, activity: &'static str) -> (Task<V>, Finish<V>) {
        let (result_sender, result) = channel();
        let panic_sender = self.panic_sender.clone();
        let ctx = self.ctx.clone();

        let finish = move |outcome: Outcome<V>| {
            let outcome = outcome.map_err(|cause| {
                report_panic(activity, &cause, &panic_sender);
                Panicked
            });

            if result_sender.send(outcome).is_err() {
                log::debug!("{activity} was cancelled, so its result is dropped");
            }
            ctx.request_repaint();
        };

        let task = Task {
            result,
            interrupts: Vec::new(),
        };
        (task, Box::new(finish))
    }

    /// A message for each panic since the last call, also for those of cancelled tasks.
    pub fn take_panics(&self) -> Vec<String> {
        self.panics.try_iter().collect()
    }
}

fn report_panic(activity: &str, cause: &str, window: &Sender<String>) {
    let message = format!("{activity} failed on a bug in gpulanes: {cause}.");
    log::error!("{message}");

    // Sending fails only when the window has closed, and then the log has to do.
    let _ = window.send(message);
}

impl<V> Task<V> {
    /// Gives the task a way to stop its work early.
    ///
    /// Without one, cancelled work runs to its end and only its result is dropped.
    pub fn on_cancel(mut self, interrupt: impl FnOnce() + Send + 'static) -> Self {
        self.interrupts.push(Box::new(interrupt));
        self
    }

    /// Gives the result once, when the work has ended.
    pub fn poll(&mut self) -> Option<Result<V, Panicked>> {
        let outcome = self.result.try_recv().ok()?;
        self.interrupts.clear();
        Some(outcome)
    }
}

impl<V> Drop for Task<V> {
    fn drop(&mut self) {
        for interrupt in self.interrupts.drain(..) {
            interrupt();
        }
    }
}

/// Empties the slot if its task has ended, and gives the result.
pub fn take_finished<V>(slot: &mut Option<Task<V>>) -> Option<Result<V, Panicked>> {
    let outcome = slot.as_mut()?.poll()?;
    *slot = None;
    Some(outcome)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    #[test]
    fn dropping_a_task_interrupts_its_work() {
        let background = Background::new(&Context::default());
        let (stop, stop_order) = channel();
        let (report, was_interrupted) = channel();

        let task = background
            .start("Waiting", move || {
                report.send(stop_order.recv().is_ok()).unwrap();
            })
            .on_cancel(move || stop.send(()).unwrap());
        drop(task);

        assert_eq!(was_interrupted.recv_timeout(PATIENCE), Ok(true));
    }

    #[test]
    fn a_panic_ends_the_task_and_is_reported_once() {
        let background = Background::new(&Context::default());

        let task: Task<()> = background.start("Counting", || panic!("{} is too many", 3 + 4));

        assert_eq!(task.result.recv_timeout(PATIENCE), Ok(Err(Panicked)));
        assert_eq!(
            background.take_panics(),
            ["Counting failed on a bug in gpulanes: 7 is too many."]
        );
        assert!(background.take_panics().is_empty());
    }
}
